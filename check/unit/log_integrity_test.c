/* Whatever happens to one line of a real log, its results are the same or its status is 3. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "tools/pmutool/report/report.h"

/* PMUTEST_SAMPLE names another log to try. */
#define SAMPLE "check/data/format2.log"
#define CUTS_PER_LINE 4

static char *sample, *sample_json;
static size_t sample_size, noticed;
static enum status sample_status;

static enum status judge(const char *log, size_t size, char **json)
{
    struct log_source source = {"log", .file = fmemopen((void *)log, size, "r")};
    struct log_reader *reader = log_reader_open(&source, 1);
    FILE *out = open_memstream(json, &size);

    report_json(reader, out);

    enum status status = reader->status;

    fclose(out);
    log_reader_close(reader);
    fclose(source.file);
    return status;
}

static int load_sample(void **state)
{
    const char *other = getenv("PMUTEST_SAMPLE");
    FILE *file = fopen(other ? other : SAMPLE, "r");

    (void)state;
    if (!file || getdelim(&sample, &sample_size, '\0', file) <= 0)
        return 1;
    fclose(file);
    sample_size = strlen(sample);
    sample_status = judge(sample, sample_size, &sample_json);
    return sample_status == STATUS_ERROR;
}

/* Puts the text in place of the bytes from `start` up to `end`. Returns whether that was noticed.
 */
static bool replace(size_t start, size_t end, const char *text, size_t length)
{
    char *log = format_text("%.*s%.*s%s", (int)start, sample, (int)length, text, sample + end),
         *json;
    enum status status = judge(log, strlen(log), &json);
    /* A changed digit can make the begin line name a format of the future. */
    bool refused = status == STATUS_ERROR || strstr(json, "this pmutool reads formats");

    if (!refused && (status != sample_status || strcmp(json, sample_json) != 0))
        fail_msg("other results with '%.*s' for '%.*s' at byte %zu", (int)length, text,
                 (int)(end - start), sample + start, start);
    noticed += refused;
    free(json);
    free(log);
    return refused;
}

static void for_every_line(void (*damage)(size_t start, size_t length))
{
    size_t lines = 0;

    noticed = 0;
    for (size_t start = 0, length; start < sample_size; start += length + 1, lines++) {
        length = strcspn(sample + start, "\n");
        if (length && start + length < sample_size)
            damage(start, length);
    }
    print_message("%zu lines, %zu variants refused\n", lines, noticed);
}

static void drop(size_t start, size_t length)
{
    replace(start, start + length + 1, "", 0);
}

static void repeat(size_t start, size_t length)
{
    replace(start, start, sample + start, length + 1);
}

static void cut_wrap_and_alter(size_t start, size_t length)
{
    for (size_t cut = 1; cut <= CUTS_PER_LINE; cut++) {
        size_t at = start + (length - 1) * cut / CUTS_PER_LINE;
        char flipped = (char)(sample[at] ^ 1);

        replace(at, start + length, "", 0);
        replace(at, at, "\n", 1);
        replace(at, at + 1, &flipped, 1);
    }
    replace(start, start + length / 2, "", 0);
    replace(start + length, start + length + 1, "", 0);
}

static void add_chatter(size_t start, size_t length)
{
    static const char chatter[] = "[   12.5] usb 1-1: ok 3 reset\n";

    (void)length;
    assert_false(replace(start, start, chatter, strlen(chatter)));
}

static void a_lost_or_repeated_line_is_noticed(void **state)
{
    (void)state;
    for_every_line(drop);
    assert_true(noticed > 0);
    for_every_line(repeat);
}

static void a_cut_wrapped_or_altered_line_is_noticed(void **state)
{
    (void)state;
    for_every_line(cut_wrap_and_alter);
    assert_true(noticed > 0);
}

static void chatter_changes_nothing(void **state)
{
    (void)state;
    for_every_line(add_chatter);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_lost_or_repeated_line_is_noticed),
        cmocka_unit_test(a_cut_wrapped_or_altered_line_is_noticed),
        cmocka_unit_test(chatter_changes_nothing),
    };

    return cmocka_run_group_tests(tests, load_sample, NULL);
}
