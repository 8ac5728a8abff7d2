/* A short summary for a terminal. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "tools/pmutool/report/answers.h"
#include "tools/pmutool/report/broken_rules.h"
#include "tools/pmutool/report/grid.h"
#include "tools/pmutool/report/report.h"

#define BUDGET ((size_t)8 << 20)
#define MAX_CASES_SHOWN 50
#define MAX_LINES_PER_CASE 4
#define MAX_CASES_PER_RULE 3
#define MAX_LINES_PER_BREACH 2
#define MAX_NAMES_PER_RULE 16
#define MAX_SKID_ROWS 40
#define SKID_NAME_WIDTH 44
#define SUBJECT_WIDTH 27
#define MAX_TABLE_LINES 400

static void print_heading(const struct log_reader *reader, const struct log_boot *boot, FILE *out)
{
    const char *cpu = details_find_fact(&boot->details, LOG_KEY_CPU),
               *backend = log_boot_backend(boot);

    fputs("pmutest", out);
    if (boot->version)
        fprintf(out, " %s", boot->version);
    if (cpu)
        fprintf(out, " on %s", cpu);
    if (backend)
        fprintf(out, " (%s)", backend);
    if (boot->label && backend && strcmp(boot->label, backend) != 0)
        fprintf(out, ", %s", boot->label);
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

/* The routes of one event stand together, so that precise skid is beside the interrupt's. */
static void print_skid(const struct whole_boot *whole, FILE *out)
{
    const char *caveat = log_boot_caveat(&whole->boot);
    grid_rows rows = {0};
    size_t count = 0;

    for (size_t i = 0; i < whole->cases.count; i++) {
        const struct log_case *result = &whole->cases.items[i];

        for (size_t j = 0; j < result->details.measures.count; j++) {
            const char *name = result->details.measures.items[j].name;

            if (plain_skid_stem(name) && ++count <= MAX_SKID_ROWS)
                LIST_APPEND(&rows, (struct grid_row){name, .cells[0].owner = result});
        }
    }
    if (!count)
        return;
    grid_group_rows(&rows, skid_event_length);

    int width = fprintf(out, "  Skid in events%s%s", caveat ? ", " : "", caveat ? caveat : "");

    fprintf(out, "%*s     min     p50     p99     max\n", SKID_NAME_WIDTH + 2 - width, "");
    for (size_t i = 0; i < rows.count; i++)
        print_skid_row(&rows.items[i].cells[0].owner->details, rows.items[i].name,
                       plain_skid_stem(rows.items[i].name), out);
    if (count > MAX_SKID_ROWS)
        fprintf(out, "  ... and %zu more\n", count - MAX_SKID_ROWS);
    free(rows.items);
}

static void print_title(const struct log_boot *boot, const char *title, FILE *out)
{
    const char *caveat = log_boot_caveat(boot);

    fprintf(out, "  %s%s%s\n", title, caveat ? ", " : "", caveat ? caveat : "");
}

static void print_answers(const struct whole_boot *whole, FILE *out)
{
    answer_list answers = answers_find(whole);

    for (size_t i = 0; i < answers.count; i++) {
        const struct answer *answer = &answers.items[i];

        if (!i || strcmp(answer->topic, answer[-1].topic) != 0)
            print_title(&whole->boot, answer->topic, out);
        fprintf(out, "    %-*s %s\n", SUBJECT_WIDTH, answer->subject, answer->text);
    }
    answers_free(&answers);
}

static void print_tables(const struct whole_boot *whole, FILE *out)
{
    size_t lines = 0;

    for (size_t i = 0; i < whole->cases.count; i++) {
        const struct log_case *result = &whole->cases.items[i];

        if (!answers_include_tables(result))
            continue;
        if (lines < MAX_TABLE_LINES)
            print_title(&whole->boot, result->name, out);
        for (size_t j = 0; j < result->details.tables.count; j++) {
            if (++lines <= MAX_TABLE_LINES)
                fprintf(out, "    %s\n", result->details.tables.items[j]);
        }
    }
    if (lines > MAX_TABLE_LINES)
        fprintf(out, "    ... and %zu more lines of tables, in the log\n", lines - MAX_TABLE_LINES);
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

static void print_messages(const text_list *messages, size_t limit, const char *indent, FILE *out)
{
    for (size_t i = 0; i < MIN(messages->count, limit); i++)
        fprintf(out, "        %s%s\n", indent, messages->items[i]);
    if (messages->count > limit)
        fprintf(out, "        %s... and %zu more line%s\n", indent, messages->count - limit,
                plural(messages->count - limit));
}

static void print_case(const struct log_case *result, const char *heading, FILE *out)
{
    bool bad = log_verdict_is_bad(result->verdict);

    fprintf(out, "  %-5s %s", heading, result->name);
    if (result->verdict == VERDICT_UNEXPECTED_PASS)
        fputs(": listed as a known failure, but passes", out);
    else if (*result->reason)
        fprintf(out, ": %s", result->reason);
    fputc('\n', out);
    if (bad)
        print_messages(&result->details.messages, MAX_LINES_PER_CASE, "", out);
    if (bad && result->details.rerun.count)
        fprintf(out, "        rerun: %s\n", result->details.rerun.items[0]);
}

static void print_cases(const struct whole_boot *whole, enum verdict verdict, const char *heading,
                        FILE *out)
{
    uint64_t shown = 0, by_rule = 0;

    for (size_t i = 0; i < whole->cases.count; i++) {
        const struct log_case *result = &whole->cases.items[i];

        if (result->verdict == verdict && broken_rules_cover(result)) {
            by_rule++;
        } else if (result->verdict == verdict && shown < MAX_CASES_SHOWN) {
            print_case(result, heading, out);
            shown++;
        }
    }
    if (shown + by_rule < whole->boot.totals[verdict])
        fprintf(out, "  %-5s ... and %" PRIu64 " more\n", heading,
                whole->boot.totals[verdict] - shown - by_rule);
}

static void print_broken_rule(const breach_list *breaches, FILE *out)
{
    const struct log_rule *rule = breaches->items[0].rule;
    const text_list *rerun = &breaches->items[0].result->details.rerun;

    fprintf(out, "  Rule %s: %s\n", rule->id, rule->promise);
    for (size_t i = 0; i < rule->sources.count; i++)
        fprintf(out, "    source: %s\n", rule->sources.items[i]);
    for (size_t i = 0; i < MIN(breaches->count, MAX_CASES_PER_RULE); i++) {
        fprintf(out, "    FAIL  %s\n", breaches->items[i].result->name);
        print_messages(&breaches->items[i].rule->messages, MAX_LINES_PER_BREACH, "  ", out);
    }
    for (size_t i = MAX_CASES_PER_RULE; i < MIN(breaches->count, MAX_NAMES_PER_RULE); i++)
        fprintf(out, "%s %s", i == MAX_CASES_PER_RULE ? "    FAIL " : ",",
                breaches->items[i].result->name);
    if (breaches->count > MAX_NAMES_PER_RULE)
        fprintf(out, " and %zu more", breaches->count - MAX_NAMES_PER_RULE);
    if (breaches->count > MAX_CASES_PER_RULE)
        fputc('\n', out);
    if (rerun->count)
        fprintf(out, "    rerun: %s\n", rerun->items[0]);
}

static void print_broken_rules(const struct whole_boot *whole, FILE *out)
{
    broken_rules rules = broken_rules_gather(whole);

    for (size_t i = 0; i < rules.count; i++)
        print_broken_rule(&rules.items[i], out);
    broken_rules_free(&rules);
}

static void print_cautions(const struct details *details, FILE *out)
{
    for (size_t i = 0; i < MIN(details->untested.count, MAX_CASES_SHOWN); i++)
        fprintf(out, "  Not tested: %s: %s\n", details->untested.items[i].key,
                details->untested.items[i].text);
    for (size_t i = 0; i < details->notes.count; i++) {
        if (after_prefix(details->notes.items[i], LOG_WARNING))
            fprintf(out, "  %s\n", details->notes.items[i]);
    }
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
        print_cautions(&boot->details, out);
        fprintf(out, "%s: %s\n", status_headline(boot->status), why_nothing_ran(whole));
        return;
    }
    print_answers(whole, out);
    print_skid(whole, out);
    print_filters(whole, out);
    print_tables(whole, out);
    print_cautions(&boot->details, out);
    print_cases(whole, VERDICT_KNOWN, "known", out);
    print_cases(whole, VERDICT_UNEXPECTED_PASS, "XPASS", out);
    print_broken_rules(whole, out);
    print_cases(whole, VERDICT_FAIL, "FAIL", out);
    print_cases(whole, VERDICT_ERROR, "ERROR", out);
    for (size_t i = 0; i < boot->details.errors.count; i++)
        fprintf(out, "  error: %s\n", boot->details.errors.items[i]);
    report_changes(boot, MAX_CASES_SHOWN, out);
    if (log_boot_case_count(boot)) {
        fprintf(out, "%s: ", status_headline(boot->status));
        log_boot_print_totals(boot, out);
        fprintf(out, "%s%s\n", boot->problem ? "; " : "", boot->problem ? boot->problem : "");
    } else if (boot->problem) {
        fprintf(out, "%s: %s\n", status_headline(boot->status), boot->problem);
    } else {
        fputs("No case ran.\n", out);
    }
    if (boot->baseline)
        report_change_totals(boot->status, boot->regressions, boot->other_changes, out);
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
