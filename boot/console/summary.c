#include "boot/console/summary.h"

#include "boot/console/screen.h"
#include "lib/glob.h"
#include "lib/string.h"
#include "tests/framework/results.h"
#include "tests/framework/settings.h"

#define LINE_SIZE 240
/* Kept free for the line that says where the log was saved. */
#define SPARE_ROWS 2

struct section {
    char lines[48][LINE_SIZE];
    uint32_t count; /* may exceed what is kept */
};

static struct section platform, failures, skids;
static char suites[2][LINE_SIZE * 2];
static char first_diagnostic[LINE_SIZE];

static char *add_line(struct section *section)
{
    static char discarded[LINE_SIZE];
    uint32_t at = section->count++;

    return at < ARRAY_SIZE(section->lines) ? section->lines[at] : discarded;
}

/* Only the plain measurements, whose names end in a route and a statistic. */
static void note_skid(const struct result *measure)
{
    static const char *const statistics[] = {"*.min", "*.p50", "*.p99", "*.max"};
    static char *line;
    const char *name = measure->name;

    if (!glob_match("*skid.*", name) || glob_match("*skid.*.*.*.*", name))
        return;
    for (size_t at = 0; at < ARRAY_SIZE(statistics); at++) {
        if (!glob_match(statistics[at], name))
            continue;
        if (!at) {
            line = add_line(&skids);
            format(line, LINE_SIZE, "  %-48.*s", (int)strlen(name) - 4, name);
        }
        if (line)
            format_append(line, LINE_SIZE, " %8s", measure_text(measure).text);
    }
}

static void note_result(const struct result *result)
{
    static bool in_case;
    bool failed = result->verdict == VERDICT_FAIL || result->verdict == VERDICT_ERROR;

    if (result->kind == RESULT_PLATFORM) {
        format(add_line(&platform), LINE_SIZE, "  %s %s", result->name, result->text);
    } else if (result->kind == RESULT_NOTE && !in_case) {
        format(add_line(&platform), LINE_SIZE, "  %s", result->text);
    } else if (result->kind == RESULT_ERROR) {
        format(add_line(&failures), LINE_SIZE, "  %s", result->text);
    } else if (result->kind == RESULT_MEASURE) {
        note_skid(result);
    } else if (result->kind == RESULT_CASE_BEGIN) {
        in_case = true;
        first_diagnostic[0] = '\0';
    } else if (result->kind == RESULT_FAILURE && failed && !*first_diagnostic) {
        format(first_diagnostic, LINE_SIZE, "%s", result->text);
    } else if (result->kind == RESULT_CASE_END) {
        in_case = false;
        if (failed)
            format(add_line(&failures), LINE_SIZE, "  %s: %s", result->name,
                   result->verdict == VERDICT_ERROR ? result->text : first_diagnostic);
    } else if (result->kind == RESULT_SUITE_END && result->verdict != VERDICT_SKIP) {
        format_append(suites[failed], sizeof(suites[0]), " %s", result->name);
    }
}

RESULT_LISTENER(note_result);

static uint32_t rows_of(const char *line)
{
    return (uint32_t)((strlen(line) + screen_columns() - 1) / screen_columns());
}

/* As much as fits, leaving `reserved` rows for what follows. */
static void show_section(const struct section *section, const char *title, enum ink ink,
                         uint32_t reserved)
{
    uint32_t shown = 0;

    if (!section->count || screen_rows_left() < reserved + 4)
        return;
    screen_write_line("", INK_PLAIN);
    screen_write_line(title, INK_PLAIN);
    for (; shown < MIN(section->count, ARRAY_SIZE(section->lines)); shown++) {
        if (screen_rows_left() < reserved + rows_of(section->lines[shown]) + 1)
            break;
        screen_write_line(section->lines[shown], ink);
    }
    if (shown < section->count)
        screen_write_line(phrase("  and %u more", section->count - shown).text, ink);
}

static void show_suites(const char *title, const char *names, enum ink ink)
{
    char line[sizeof(suites[0]) + 16];

    format(line, sizeof(line), "%s:%s", title, names);
    if (*names)
        screen_write_line(line, ink);
}

void summary_show(uint32_t status)
{
    static const char *const outcomes[] = {[STATUS_PASS] = "PASS",
                                           [STATUS_FAIL] = "FAIL",
                                           [STATUS_USAGE] = "WRONG OPTION OR SET-UP",
                                           [STATUS_ERROR] = "ERROR",
                                           [STATUS_NOTHING_RAN] = "NOTHING TESTED"};
    const uint32_t *totals = run_totals.verdicts;

    if (!screen_exists())
        return;
    screen_clear();
    screen_write_line(
        phrase("pmutest %s: %s (status %u)", PMUTEST_VERSION, outcomes[status], status).text,
        status == STATUS_PASS          ? INK_GOOD
        : status == STATUS_NOTHING_RAN ? INK_WARNING
                                       : INK_BAD);
    screen_write_line(phrase("%u passed, %u failed, %u known, %u skipped, %u errors",
                             totals[VERDICT_PASS] + totals[VERDICT_UNEXPECTED_PASS],
                             totals[VERDICT_FAIL], totals[VERDICT_KNOWN], totals[VERDICT_SKIP],
                             totals[VERDICT_ERROR])
                          .text,
                      INK_PLAIN);
    show_suites("Failed", suites[true], INK_BAD);
    show_suites("Passed", suites[false], INK_GOOD);
    show_section(&platform, "Platform", INK_DIM, screen_rows_left() / 2);
    show_section(&failures, "Failures", INK_BAD, SPARE_ROWS);
    show_section(
        &skids, phrase("%-50s %8s %8s %8s %8s", "Skid, in events", "min", "p50", "p99", "max").text,
        INK_DIM, SPARE_ROWS);
    screen_write_line("", INK_PLAIN);
}
