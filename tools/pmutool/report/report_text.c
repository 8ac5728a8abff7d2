/* A short summary for a terminal. */
#include <inttypes.h>
#include <string.h>

#include "tools/pmutool/log/whole_boot.h"
#include "tools/pmutool/report/report.h"

#define BUDGET ((size_t)8 << 20)
#define MAX_CASES_SHOWN 50
#define MAX_LINES_PER_CASE 4
#define MAX_SKID_ROWS 40
#define SKID_NAME_WIDTH 44

static void print_heading(const struct log_reader *reader, const struct log_boot *boot, FILE *out)
{
    fputs("pmutest", out);
    if (boot->version)
        fprintf(out, " %s", boot->version);
    for (size_t i = 0; i < boot->details.facts.count; i++) {
        if (strcmp(boot->details.facts.items[i].key, "cpu") == 0) {
            fprintf(out, " on %s", boot->details.facts.items[i].text);
            break;
        }
    }
    if (boot->label)
        fprintf(out, " (%s)", boot->label);
    if (reader->boots > 1 || reader->sources_left > 1 || boot->problem)
        fprintf(out, ": %s, boot %" PRIu64, boot->log, boot->number);
    fputc('\n', out);
}

/* skid.EVENT.ROUTE, with no variant. Returns the length of that much of the name, or 0. */
static size_t plain_skid_stem(const char *name)
{
    const char *event = after_prefix(without_pmu(name), "skid.");
    const char *route = event ? strchr(event, '.') : NULL;
    const char *figure = route ? strchr(route + 1, '.') : NULL;

    return figure && strcmp(figure, ".p50") == 0 ? (size_t)(figure - name) : 0;
}

static void print_skid_row(const struct details *details, const char *name, size_t stem, FILE *out)
{
    static const char *const figures[] = {".min", ".p50", ".p99", ".max"};

    fprintf(out, "  %-*.*s", SKID_NAME_WIDTH, (int)stem, name);
    for (size_t i = 0; i < sizeof(figures) / sizeof(*figures); i++) {
        const struct log_measure *measure = details_find_measure(details, name, stem, figures[i]);

        fprintf(out, " %7s", measure ? measure->value : "-");
    }
    fputc('\n', out);
}

static void print_skid(const struct whole_boot *whole, FILE *out)
{
    const char *caveat = log_boot_caveat(&whole->boot);
    unsigned rows = 0;

    for (size_t i = 0; i < whole->cases.count; i++) {
        const struct details *details = &whole->cases.items[i].details;

        for (size_t j = 0; j < details->measures.count; j++) {
            size_t stem = plain_skid_stem(details->measures.items[j].name);

            if (!stem || ++rows > MAX_SKID_ROWS)
                continue;
            if (rows == 1) {
                int width =
                    fprintf(out, "  Skid in events%s%s", caveat ? ", " : "", caveat ? caveat : "");

                fprintf(out, "%*s     min     p50     p99     max\n", SKID_NAME_WIDTH + 2 - width,
                        "");
            }
            print_skid_row(details, details->measures.items[j].name, stem, out);
        }
    }
    if (rows > MAX_SKID_ROWS)
        fprintf(out, "  ... and %u more\n", rows - MAX_SKID_ROWS);
}

static void print_filters(const struct whole_boot *whole, FILE *out)
{
    unsigned counts = 0, exact = 0;

    for (size_t i = 0; i < whole->cases.count; i++) {
        const struct details *details = &whole->cases.items[i].details;

        for (size_t j = 0; j < details->measures.count; j++) {
            const struct log_measure *counted = &details->measures.items[j];
            const struct log_measure *expected = details_expected_filter(details, counted);

            counts += expected != NULL;
            exact += expected && strcmp(expected->value, counted->value) == 0;
        }
    }
    if (counts)
        fprintf(out, "  Privilege filters: %u of %u counts are exact\n", exact, counts);
}

static void print_case(const struct log_case *result, const char *heading, FILE *out)
{
    const text_list *messages = &result->details.messages;
    bool bad = log_verdict_is_bad(result->verdict);

    fprintf(out, "  %-5s %s", heading, result->name);
    if (result->verdict == VERDICT_UNEXPECTED_PASS)
        fputs(": listed as a known failure, but passes", out);
    else if (*result->reason && result->verdict != VERDICT_KNOWN)
        fprintf(out, ": %s", result->reason);
    fputc('\n', out);
    for (size_t i = 0; bad && i < messages->count && i < MAX_LINES_PER_CASE; i++)
        fprintf(out, "        %s\n", messages->items[i]);
    if (bad && messages->count > MAX_LINES_PER_CASE)
        fprintf(out, "        ... and %zu more lines\n", messages->count - MAX_LINES_PER_CASE);
}

static void print_cases(const struct whole_boot *whole, enum verdict verdict, const char *heading,
                        FILE *out)
{
    uint64_t shown = 0;

    for (size_t i = 0; i < whole->cases.count && shown < MAX_CASES_SHOWN; i++) {
        if (whole->cases.items[i].verdict == verdict) {
            print_case(&whole->cases.items[i], heading, out);
            shown++;
        }
    }
    if (shown < whole->boot.totals[verdict])
        fprintf(out, "  %-5s ... and %" PRIu64 " more\n", heading,
                whole->boot.totals[verdict] - shown);
}

static const char *why_nothing_ran(const struct whole_boot *whole)
{
    const struct details *details = &whole->boot.details;

    for (size_t i = 0; i < whole->cases.count; i++) {
        if (whole->cases.items[i].verdict == VERDICT_SKIP)
            return log_case_summary(&whole->cases.items[i]);
    }
    if (details->errors.count)
        return details->errors.items[0];
    if (details->messages.count)
        return details->messages.items[0];
    return details->notes.count ? details->notes.items[details->notes.count - 1] : "no case ran";
}

static void print_boot(const struct log_reader *reader, const struct whole_boot *whole, FILE *out)
{
    const struct log_boot *boot = &whole->boot;

    print_heading(reader, boot, out);
    if (boot->status == STATUS_NOTHING_RAN) {
        fprintf(out, "%s: %s\n", status_headline(boot->status), why_nothing_ran(whole));
        return;
    }
    print_skid(whole, out);
    print_filters(whole, out);
    print_cases(whole, VERDICT_KNOWN, "known", out);
    print_cases(whole, VERDICT_UNEXPECTED_PASS, "XPASS", out);
    print_cases(whole, VERDICT_FAIL, "FAIL", out);
    print_cases(whole, VERDICT_ERROR, "ERROR", out);
    for (size_t i = 0; i < boot->details.errors.count; i++)
        fprintf(out, "  error: %s\n", boot->details.errors.items[i]);
    if (!log_boot_case_count(boot)) {
        fprintf(out, "%s\n", boot->problem ? boot->problem : "No case ran.");
        return;
    }
    fprintf(out, "%s: ", status_headline(boot->status));
    log_boot_print_totals(boot, out);
    fprintf(out, "%s%s\n", boot->problem ? "; " : "", boot->problem ? boot->problem : "");
}

void report_text(struct log_reader *reader, FILE *out)
{
    struct whole_boot whole;
    uint64_t passed = 0;

    while (whole_boot_read(reader, BUDGET, &whole)) {
        if (reader->boots > 1)
            fputc('\n', out);
        print_boot(reader, &whole, out);
        passed += whole.boot.status == STATUS_PASS;
        whole_boot_free(&whole);
    }
    if (reader->boots > 1)
        fprintf(out, "\n%s: %" PRIu64 " of %" PRIu64 " boots passed\n",
                status_headline(reader->status), passed, reader->boots);
}
