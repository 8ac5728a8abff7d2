#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "lib/glob.h"
#include "lib/ktap.h"
#include "lib/pool.h"

static struct histogram histogram;
static char output[65536];

static void collect(const char *line)
{
    format_append(output, sizeof(output), "%s\n", line);
}

static struct ktap fresh_writer(void)
{
    output[0] = '\0';
    return (struct ktap){.write_line = collect};
}

static void blocks_nest_and_number_themselves(void **state)
{
    struct ktap ktap = fresh_writer();

    (void)state;
    ktap_open(&ktap, NULL, 1);
    ktap_open(&ktap, "a", 3);
    ktap_result(&ktap, VERDICT_PASS, "a.b", "unused");
    ktap_result(&ktap, VERDICT_KNOWN, "a.c", "erratum");
    ktap_result(&ktap, VERDICT_UNEXPECTED_PASS, "a.d", "");
    ktap_close(&ktap, VERDICT_FAIL, "a", "");
    assert_string_equal(output, "KTAP version 1\n1..1\n  KTAP version 1\n  # Subtest: a\n  1..3\n"
                                "  ok 1 a.b\n  ok 2 a.c # XFAIL erratum\n  ok 3 a.d # XPASS\n"
                                "# checksum 5 60584c6d\nnot ok 1 a\n");
}

static void a_message_cannot_pass_for_another_kind_of_line(void **state)
{
    struct ktap ktap = fresh_writer();

    (void)state;
    ktap_failure(&ktap, "case 3 differs", false);
    ktap_failure(&ktap, "cases differ", false);
    ktap_failure(&ktap, "measure 1", true);
    assert_string_equal(output, "# failed: case 3 differs\n# cases differ\n# known: measure 1\n");
}

static void text_cannot_start_a_line(void **state)
{
    struct ktap ktap = fresh_writer();

    (void)state;
    ktap_comment(&ktap, "%s", "x\nok 1 forged\r\x1b[2J%n");
    assert_string_equal(output, "# x?ok 1 forged??[2J%n\n");
}

static void percentiles_are_nearest_rank(void **state)
{
    (void)state;
    memset(&histogram, 0xa5, sizeof(histogram));
    histogram_clear(&histogram);
    for (uint64_t value = 200; value >= 1; value--)
        histogram_add(&histogram, value * 100);
    assert_int_equal(histogram.min, 100);
    assert_int_equal(histogram_percentile(&histogram, 50), 10000);
    assert_int_equal(histogram_percentile(&histogram, 99), 19800);
    assert_int_equal(histogram.max, 20000);
}

static void the_last_bin_is_a_range(void **state)
{
    struct ktap ktap = fresh_writer();

    (void)state;
    histogram_clear(&histogram);
    histogram_add(&histogram, 0);
    histogram_add(&histogram, 0);
    histogram_add(&histogram, 2000000);
    histogram_add(&histogram, 5000000);
    ktap_histogram(&ktap, "h", &histogram);
    assert_string_equal(output, "# histogram h 0:2 1048575-5000000:2\n");
}

static void a_long_histogram_loses_no_bin(void **state)
{
    struct ktap ktap = fresh_writer();
    size_t bins = 0;

    (void)state;
    histogram_clear(&histogram);
    for (uint64_t value = 0; value < 1000; value++)
        histogram_add(&histogram, value * 997);
    ktap_histogram(&ktap, "h", &histogram);
    for (const char *at = output; (at = strstr(at, ":1")); at++)
        bins++;
    assert_int_equal(bins, 1000);
}

static void the_chart_gives_the_tail_one_row(void **state)
{
    struct ktap ktap = fresh_writer();

    (void)state;
    histogram_clear(&histogram);
    for (uint32_t sample = 0; sample < 200; sample++)
        histogram_add(&histogram, 7);
    histogram_add(&histogram, 9000);
    ktap_chart(&ktap, &histogram);
    assert_string_equal(output,
                        "# |               7     200 ****************************************\n"
                        "# |          8-9000       1 *\n");
}

static void globs_choose_cases(void **state)
{
    (void)state;
    assert_true(glob_match_case("skid", "cpu_atom/", "skid", "cycles"));
    assert_true(glob_match_case("CPU_ATOM/skid", "cpu_atom/", "skid", "cycles"));
    assert_true(glob_match_case("*.cy?les", "", "skid", "cycles"));
    assert_true(glob_match_case("s*d.*s", "", "skid", "cycles"));
    assert_false(glob_match_case("cpu_core/skid", "cpu_atom/", "skid", "cycles"));
    assert_false(glob_match_case("skid.cycle", "", "skid", "cycles"));
    assert_false(glob_match_case("ski", "", "skid", "cycles"));
}

static void a_pool_runs_out_cleanly(void **state)
{
    static _Alignas(64) uint8_t memory[128];
    struct pool pool = {memory, sizeof(memory), 0};

    (void)state;
    assert_ptr_equal(pool_take(&pool, 1, 1), memory);
    assert_null(pool_take(&pool, SIZE_MAX, 1));
    assert_ptr_equal(pool_take(&pool, 64, 64), memory + 64);
    assert_null(pool_take(&pool, 1, 1));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_nest_and_number_themselves),
        cmocka_unit_test(a_message_cannot_pass_for_another_kind_of_line),
        cmocka_unit_test(text_cannot_start_a_line),
        cmocka_unit_test(percentiles_are_nearest_rank),
        cmocka_unit_test(the_last_bin_is_a_range),
        cmocka_unit_test(a_long_histogram_loses_no_bin),
        cmocka_unit_test(the_chart_gives_the_tail_one_row),
        cmocka_unit_test(globs_choose_cases),
        cmocka_unit_test(a_pool_runs_out_cleanly),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
