/* Reading serial captures. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "tools/pmutool/log/log_reader.h"

#define BEGIN "# pmutest begin: version=1 format=1\nKTAP version 1\n"
#define ONE_PASS "  # case a.b\n  ok 1 a.b\nok 1 a\n"
#define END "# pmutest end: pass=1 fail=0 known=0 skip=0 error=0 status=0"

/* Returns the status, and describes the events in words such as "a.b=pass end=0". */
static enum status read_bytes(const char *log, size_t size, char **events)
{
    struct log_source source = {"test", .file = fmemopen((void *)log, size, "r")};
    struct log_reader *reader = log_reader_open(&source, 1);
    FILE *out = open_memstream(events, &size);
    enum log_event event;

    while ((event = log_reader_next(reader)) != LOG_DONE) {
        if (event == LOG_CASE)
            fprintf(out, "%s=%s ", reader->result.name, log_verdict_name(reader->result.verdict));
        else
            fprintf(out, "end=%d;", reader->boot.status);
    }
    enum status status = reader->status;

    fclose(out);
    log_reader_close(reader);
    fclose(source.file);
    return status;
}

static void expect_events(const char *log, const char *expected)
{
    char *events;

    read_bytes(log, strlen(log), &events);
    assert_string_equal(events, expected);
    free(events);
}

static void no_prefix_of_a_log_passes(void **state)
{
    static const char log[] = BEGIN ONE_PASS END;

    (void)state;
    for (size_t size = 0; size <= strlen(log); size++) {
        char *events;

        assert_int_equal(read_bytes(log, size, &events),
                         size == strlen(log) ? STATUS_PASS : STATUS_ERROR);
        free(events);
    }
}

static void a_reset_ends_one_boot_and_starts_the_next(void **state)
{
    (void)state;
    expect_events(BEGIN "  # case a.b\n  # measu" BEGIN ONE_PASS END,
                  "a.b=error end=3;a.b=pass end=0;");
}

static void lost_lines_are_noticed(void **state)
{
    (void)state;
    expect_events(BEGIN END, "end=3;");
    expect_events(ONE_PASS END, "end=3;");
    expect_events(BEGIN "  not ok 1 a.b\n" END, "a.b=fail end=3;");
}

static void a_failure_outweighs_the_end_lines_status(void **state)
{
    (void)state;
    expect_events(BEGIN "  not ok 1 a.b # SKIP\n"
                        "# pmutest end: pass=0 fail=1 known=0 skip=0 error=0 status=0",
                  "a.b=fail end=1;");
}

static void chatter_and_quoted_markers_are_not_results(void **state)
{
    (void)state;
    expect_events(BEGIN "link ok 1 eth0.1\n# note '# pmutest begin:' and " END "\n" ONE_PASS END,
                  "a.b=pass end=0;");
}

static void a_broken_escape_code_takes_no_line_along(void **state)
{
    (void)state;
    expect_events(BEGIN "\033]0;title\n\033[1;\n\033\n  \033[32mok\033(B 1 a.b\n" END,
                  "a.b=pass end=0;");
}

static void a_newer_format_is_refused(void **state)
{
    (void)state;
    expect_events("# pmutest begin: version=9 format=3\n" ONE_PASS END, "a.b=pass end=2;");
}

static void only_printable_utf8_survives(void **state)
{
    char text[] =
        "\xc2\xb5 \xf0\x9f\x98\x80 \xc0\xaf \xed\xa0\x80 \xef\xbf\xbf \xc2\x9b \x01 \xe2\x82";

    (void)state;
    make_printable(text);
    assert_string_equal(text, "\xc2\xb5 \xf0\x9f\x98\x80 ?? ??? ??? ?? ? ??");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_prefix_of_a_log_passes),
        cmocka_unit_test(a_reset_ends_one_boot_and_starts_the_next),
        cmocka_unit_test(lost_lines_are_noticed),
        cmocka_unit_test(a_failure_outweighs_the_end_lines_status),
        cmocka_unit_test(chatter_and_quoted_markers_are_not_results),
        cmocka_unit_test(a_broken_escape_code_takes_no_line_along),
        cmocka_unit_test(a_newer_format_is_refused),
        cmocka_unit_test(only_printable_utf8_survives),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
