/* Histograms from logs, and the test that `pmutool diff` applies to them. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#include <cmocka.h>

#include "tools/pmutool/log/log_histogram.h"

static struct log_histogram parse(const char *words)
{
    struct log_histogram distribution = {0};

    assert_true(log_histogram_add_bins(&distribution, words));
    log_histogram_sort(&distribution);
    return distribution;
}

static double compare_and_free(struct log_histogram before, struct log_histogram after)
{
    double chance = log_histogram_chance_of_rise(&before, &after);

    free(before.bins.items);
    free(after.bins.items);
    return chance;
}

static double compare(const char *before, const char *after)
{
    return compare_and_free(parse(before), parse(after));
}

static void bins_are_sorted_and_joined(void **state)
{
    struct log_histogram distribution = parse("16-31:2 7:40 -5--2:1 7:57 9:0");

    (void)state;
    assert_int_equal(distribution.bins.count, 3);
    assert_int_equal(distribution.samples, 100);
    assert_int_equal(log_histogram_percentile(&distribution, 0), -5);
    assert_int_equal(log_histogram_percentile(&distribution, 98), 7);
    assert_int_equal(log_histogram_percentile(&distribution, 99), 31);
    free(distribution.bins.items);
}

static void malformed_bins_are_refused(void **state)
{
    static const char *const malformed[] = {
        "7",
        "7:",
        ":3",
        "7:-1",
        "9-3:1",
        "7:3x",
        "7-:1",
        "1:9223372036854775807",
        "99999999999999999999:1",
    };

    (void)state;
    for (size_t i = 0; i < sizeof(malformed) / sizeof(*malformed); i++) {
        struct log_histogram distribution = {0};

        assert_false(log_histogram_add_bins(&distribution, malformed[i]));
        assert_int_equal(distribution.samples, 0);
    }
}

static void chances_bound_fishers_exact_test(void **state)
{
    /* Four against four, wholly apart: 1 in 70. With one of each crossing over: 17 in 70. */
    double apart = compare("1:4", "2:4"), mixed = compare("1:3 2:1", "1:1 2:3");

    (void)state;
    assert_float_equal(apart, 1.0 / 70, 1e-6);
    assert_float_equal(compare("2:4", "1:4"), 1, 1e-6);
    assert_true(mixed >= 17.0 / 70 && mixed < 17.1 / 70);
}

static void a_change_in_the_tail_alone_is_seen(void **state)
{
    (void)state;
    assert_true(compare("7:500", "7:475 9000:25") < 1e-6);
    assert_true(compare("7:475 9000:25", "7:500") > 0.5);
    assert_true(compare("7:500", "7:498 9000:2") > 0.1);
}

static void other_bin_widths_are_no_change(void **state)
{
    (void)state;
    assert_float_equal(compare("0-15:500", "12:250 13:250"), 1, 1e-6);
    assert_float_equal(compare("12:250 13:250", "0-15:500"), 1, 1e-6);
}

/* 500 draws from a geometric distribution with a mean of about 20. */
static struct log_histogram draw(unsigned short seed[3], int64_t offset)
{
    struct log_histogram distribution = {0};

    for (; distribution.samples < 500; distribution.samples++) {
        int64_t value = offset;

        while (erand48(seed) > 0.05)
            value++;
        LIST_APPEND(&distribution.bins, (struct distribution_bin){value, value, 1});
    }
    log_histogram_sort(&distribution);
    return distribution;
}

static void noise_passes_and_a_small_shift_does_not(void **state)
{
    unsigned short seed[3] = {1, 2, 3};
    unsigned false_alarms = 0, noticed = 0;

    (void)state;
    for (unsigned trial = 0; trial < 500; trial++) {
        struct log_histogram before = draw(seed, 0);

        false_alarms += compare_and_free(before, draw(seed, 0)) < 0.02;
        before = draw(seed, 0);
        noticed += compare_and_free(before, draw(seed, 3)) < 1e-5;
    }
    assert_in_range(false_alarms, 0, 10);
    assert_int_equal(noticed, 500);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bins_are_sorted_and_joined),
        cmocka_unit_test(malformed_bins_are_refused),
        cmocka_unit_test(chances_bound_fishers_exact_test),
        cmocka_unit_test(a_change_in_the_tail_alone_is_seen),
        cmocka_unit_test(other_bin_widths_are_no_change),
        cmocka_unit_test(noise_passes_and_a_small_shift_does_not),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
