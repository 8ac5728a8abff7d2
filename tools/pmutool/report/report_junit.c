/* JUnit XML: a testsuite per boot. Totals precede their cases, which wait in temporary files. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "tools/pmutool/report/markup.h"
#include "tools/pmutool/report/report.h"

struct tally {
    uint64_t tests, failures, errors, skipped;
};

struct spool {
    FILE *file;
    struct tally tally;
};

static void print_tally(const struct tally *tally, FILE *out)
{
    fprintf(out,
            " tests=\"%" PRIu64 "\" failures=\"%" PRIu64 "\" errors=\"%" PRIu64
            "\" skipped=\"%" PRIu64 "\">\n",
            tally->tests, tally->failures, tally->errors, tally->skipped);
}

static void drain(struct spool *spool, FILE *out)
{
    char block[BUFSIZ];
    size_t left = (size_t)ftello(spool->file), length;

    if (fflush(spool->file) != 0 || ferror(spool->file))
        exit((int)complain("cannot write a temporary file"));
    rewind(spool->file);
    while ((length = fread(block, 1, left < sizeof(block) ? left : sizeof(block), spool->file))) {
        fwrite(block, 1, length, out);
        left -= length;
    }
    rewind(spool->file);
    spool->tally = (struct tally){0};
}

static void print_output(const struct log_boot *boot, const struct log_case *result, FILE *out)
{
    const struct details *details = &result->details;
    const char *caveat = log_boot_caveat(boot);

    if (!details->notes.count && !details->measures.count &&
        result->verdict != VERDICT_UNEXPECTED_PASS)
        return;
    fputs("<system-out>", out);
    if (result->verdict == VERDICT_UNEXPECTED_PASS)
        fputs("listed as a known failure, but passes\n", out);
    markup_lines(out, "note: ", &details->notes);
    for (size_t i = 0; i < details->measures.count; i++) {
        const struct log_measure *measure = &details->measures.items[i];

        markup_print(out, "%s %s %s", measure->name, measure->value, measure->unit);
        if (caveat)
            fprintf(out, " (%s)", caveat);
        fputc('\n', out);
    }
    fputs("</system-out>", out);
}

static void print_case(const struct log_reader *reader, const struct log_case *result,
                       struct spool *spool)
{
    static const char *const elements[VERDICT_COUNT] = {
        [VERDICT_FAIL] = "failure",
        [VERDICT_ERROR] = "error",
        [VERDICT_SKIP] = "skipped",
        [VERDICT_KNOWN] = "skipped",
    };
    const char *element = elements[result->verdict];
    FILE *out = spool->file;

    markup_print(out, "    <testcase name=\"%s\" classname=\"", result->name);
    /* Readers keep only the first of two equal names. */
    if (reader->boots > 1)
        fprintf(out, "boot%" PRIu64 ".", reader->boots);
    markup_escape(out, result->name, log_case_suite_length(result));
    fputs("\">", out);
    if (element) {
        markup_print(out, "<%s message=\"%s%s", element,
                     result->verdict == VERDICT_KNOWN ? "known failure: " : "",
                     log_case_summary(result));
        if (result->verdict == VERDICT_KNOWN &&
            strcmp(log_case_summary(result), result->reason) != 0)
            markup_print(out, " (%s)", result->reason);
        fputs("\">", out);
        markup_failures(out, &result->details);
        fprintf(out, "</%s>", element);
    }
    print_output(&reader->boot, result, out);
    fputs("</testcase>\n", out);

    spool->tally.tests++;
    spool->tally.failures += result->verdict == VERDICT_FAIL;
    spool->tally.errors += result->verdict == VERDICT_ERROR;
    spool->tally.skipped += result->verdict == VERDICT_SKIP || result->verdict == VERDICT_KNOWN;
}

/* A regression is a failed test case of its own, unless its case has failed already. */
static void print_regressions(const struct log_reader *reader, struct spool *cases)
{
    for (size_t i = 0; i < reader->boot.changes.count; i++) {
        const struct log_change *change = &reader->boot.changes.items[i];

        if (!change->regression || change->case_shows_it)
            continue;
        struct log_case stand_in = {
            format_text("baseline.%s", change->name),
            format_text("%s%s%s", change->kind, *change->text ? ": " : "", change->text),
            .verdict = VERDICT_FAIL};

        print_case(reader, &stand_in, cases);
        log_case_free(&stand_in);
    }
}

/* A boot that did not pass must not look green, even if none of its cases shows why. */
static void print_boot_verdict(const struct log_reader *reader, struct spool *cases)
{
    const struct log_boot *boot = &reader->boot;
    char name[] = "pmutest.boot", untested[] = "no PMU, or every chosen case skipped", none[] = "";
    struct log_case stand_in = {name,
                                boot->problem ? boot->problem : none,
                                VERDICT_ERROR,
                                {.messages = boot->details.errors}};
    bool shown = !boot->problem &&
                 (cases->tally.errors || (boot->status == STATUS_FAIL && cases->tally.failures));

    if (boot->status == STATUS_NOTHING_RAN)
        stand_in.reason = untested;
    if (boot->status != STATUS_PASS && !shown)
        print_case(reader, &stand_in, cases);
}

static void print_suite(const struct log_reader *reader, struct spool *cases, struct spool *suites)
{
    const struct log_boot *boot = &reader->boot;
    FILE *out = suites->file;

    print_regressions(reader, cases);
    print_boot_verdict(reader, cases);
    markup_print(out, "  <testsuite name=\"pmutest%s%s\" file=\"%s\"", boot->label ? " " : "",
                 boot->label ? boot->label : "", boot->log);
    print_tally(&cases->tally, out);
    fprintf(out, "    <properties>\n      <property name=\"modelled\" value=\"%s\"/>\n",
            log_boot_is_modelled(boot) ? "true" : "false");
    for (size_t i = 0; i < boot->details.facts.count; i++)
        markup_print(out, "      <property name=\"%s\" value=\"%s\"/>\n",
                     boot->details.facts.items[i].key, boot->details.facts.items[i].text);
    for (size_t i = 0; i < boot->details.untested.count; i++)
        markup_print(out, "      <property name=\"untested\" value=\"%s: %s\"/>\n",
                     boot->details.untested.items[i].key, boot->details.untested.items[i].text);
    fputs("    </properties>\n", out);
    suites->tally.tests += cases->tally.tests;
    suites->tally.failures += cases->tally.failures;
    suites->tally.errors += cases->tally.errors;
    suites->tally.skipped += cases->tally.skipped;
    drain(cases, out);
    fputs("  </testsuite>\n", out);
}

void report_junit(struct log_reader *reader, FILE *out)
{
    struct spool cases = {.file = must_exist(tmpfile())}, suites = {.file = must_exist(tmpfile())};
    enum log_event event;

    while ((event = log_reader_next(reader)) != LOG_DONE) {
        if (event == LOG_CASE)
            print_case(reader, &reader->result, &cases);
        else
            print_suite(reader, &cases, &suites);
    }
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"pmutest\"", out);
    print_tally(&suites.tally, out);
    drain(&suites, out);
    fputs("</testsuites>\n", out);
    fclose(cases.file);
    fclose(suites.file);
}
