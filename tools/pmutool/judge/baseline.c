#include "tools/pmutool/judge/baseline.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tools/pmutool/judge/measures.h"

#define BUDGET ((size_t)1 << 30)
#define MAX_CHANGES_KEPT 20000
/* The chance that sampling noise alone marks any skid of a boot as worse. */
#define FALSE_ALARM_RATE 0.001

struct verdict_change {
    const char *kind; /* NULL for no change */
    bool regression;
};

/* Takes over the text. */
static void add_change(struct log_boot *boot, struct log_change change, const char *name,
                       char *text)
{
    if (++*(change.regression ? &boot->regressions : &boot->other_changes) > MAX_CHANGES_KEPT) {
        free(text);
        return;
    }
    change.name = copy_text(name);
    change.text = text;
    LIST_APPEND(&boot->changes, change);
}

static bool is_skid(const struct log_histogram *histogram)
{
    return histogram->samples && after_prefix(without_pmu(histogram->name), "skid.");
}

static void index_case(struct baseline *baseline, const struct log_case *result)
{
    const struct details *details = &result->details;

    index_add(&baseline->cases, result->name, result, result);
    for (size_t i = 0; i < details->measures.count; i++) {
        const struct log_measure *measure = &details->measures.items[i];
        double *tail = &baseline->tails[counts_cycles(measure->name)];

        if (measure_shows_tail(measure))
            *tail = fmax(*tail, strtod(measure->value, NULL));
        if (measure_kind(measure) != MEASURE_INFORMATION)
            index_add(&baseline->measures, measure->name, measure, result);
    }
    for (size_t i = 0; i < details->histograms.count; i++) {
        const struct log_histogram *histogram = &details->histograms.items[i];

        if (is_skid(histogram))
            index_add(&baseline->histograms, histogram->name, histogram, result);
    }
}

static void drop_old_boot(struct baseline *baseline)
{
    free(baseline->cases.items);
    free(baseline->measures.items);
    free(baseline->histograms.items);
    whole_boot_free(&baseline->old);
    *baseline = (struct baseline){.reader = baseline->reader, .every_case = baseline->every_case};
}

static void find_partner(struct baseline *baseline)
{
    struct whole_boot next;

    if (baseline->comparing)
        return;
    if (whole_boot_read(baseline->reader, BUDGET, &next)) {
        drop_old_boot(baseline);
        baseline->old = next;
        for (size_t i = 0; i < next.cases.count; i++)
            index_case(baseline, &next.cases.items[i]);
        index_sort(&baseline->cases);
        index_sort(&baseline->measures);
        index_sort(&baseline->histograms);
    }
    index_untake_all(&baseline->cases);
    index_untake_all(&baseline->measures);
    index_untake_all(&baseline->histograms);
    baseline->comparing = true;
}

static bool passes(const struct log_case *result)
{
    return result->verdict == VERDICT_PASS || result->verdict == VERDICT_UNEXPECTED_PASS ||
           result->verdict == VERDICT_REPORT;
}

static struct verdict_change classify(const struct log_case *before, const struct log_case *after)
{
    bool was_bad = before && log_verdict_is_bad(before->verdict);
    bool ran_before = before && before->verdict != VERDICT_SKIP;

    if (after->verdict == VERDICT_ERROR && !(before && before->verdict == VERDICT_ERROR))
        return (struct verdict_change){LOG_CHANGE_NEW_ERROR, true};
    if (log_verdict_is_bad(after->verdict))
        return (struct verdict_change){was_bad ? NULL : "new failure", true};
    if (!before)
        return (struct verdict_change){"new case", false};
    if (after->verdict == VERDICT_SKIP)
        return (struct verdict_change){ran_before ? "now skipped" : NULL, true};
    if (after->verdict == VERDICT_KNOWN)
        return (struct verdict_change){before->verdict == VERDICT_KNOWN ? NULL : "now known",
                                       passes(before)};
    if (passes(before))
        return (struct verdict_change){NULL, false};
    return (struct verdict_change){ran_before ? "fixed" : "now runs", false};
}

static bool has_text(const text_list *texts, const char *text)
{
    for (size_t i = 0; i < texts->count; i++) {
        if (strcmp(texts->items[i], text) == 0)
            return true;
    }
    return false;
}

static bool broke_rule(const struct details *details, const char *id)
{
    for (size_t i = 0; i < details->rules.count; i++) {
        if (strcmp(details->rules.items[i].id, id) == 0)
            return true;
    }
    return false;
}

/*
 * For a case that fails in both logs. Noise changes the numbers in its messages, so those are only
 * shown. Where just one log names rules, the two images differ too much for a count of checks.
 */
static void compare_failures(struct log_boot *boot, const struct log_case *before,
                             const struct log_case *after)
{
    const struct details *old = &before->details, *new = &after->details;

    for (size_t i = 0; old->rules.count && i < new->rules.count; i++) {
        if (!broke_rule(old, new->rules.items[i].id)) {
            add_change(boot, (struct log_change){"fails worse", .regression = true}, after->name,
                       format_text("now also breaks the rule %s", new->rules.items[i].id));
            return;
        }
    }
    if (!old->rules.count ==
        !new->rules.count &&new->messages.count > 2 * old->messages.count + 1) {
        add_change(boot, (struct log_change){"fails worse", .regression = true}, after->name,
                   format_text("%zu -> %zu failed checks; %s", old->messages.count,
                               new->messages.count, new->messages.items[0]));
    } else if (old->messages.count && new->messages.count &&
               !has_text(&old->messages, new->messages.items[0])) {
        add_change(boot, (struct log_change){.kind = "changed"}, after->name,
                   format_text("%s -> %s", old->messages.items[0], new->messages.items[0]));
    }
}

/* Takes over the text. */
static char *with_caveat(const struct baseline *baseline, const struct log_boot *boot, char *text)
{
    const char *caveat = log_boot_caveat(boot);

    if (!caveat)
        caveat = log_boot_caveat(&baseline->old.boot);
    if (!caveat)
        return text;
    char *marked = format_text("%s (%s)", text, caveat);

    free(text);
    return marked;
}

static void compare_measure(struct baseline *baseline, struct log_boot *boot,
                            const struct log_measure *after)
{
    const struct log_measure *before = index_take(&baseline->measures, after->name);

    if (!before)
        return;
    double from = strtod(before->value, NULL), to = strtod(after->value, NULL);
    bool worse = measure_is_worse(before, from, to, baseline->tails[counts_cycles(after->name)]);

    if (worse || measure_is_worse(before, to, from, 0))
        add_change(
            boot, (struct log_change){worse ? "worse" : "better", .regression = worse}, after->name,
            with_caveat(baseline, boot,
                        format_text("%s -> %s %s", before->value, after->value, after->unit)));
}

static void compare_skid(struct baseline *baseline, struct log_boot *boot,
                         const struct log_histogram *after)
{
    const struct log_histogram *before =
        is_skid(after) ? index_take(&baseline->histograms, after->name) : NULL;

    if (!before)
        return;
    double level = FALSE_ALARM_RATE / (double)baseline->histograms.count;
    bool worse = histogram_chance_of_rise(before, after) < level;

    if (!worse && histogram_chance_of_rise(after, before) >= level)
        return;
    char *text =
        format_text("p50 %" PRId64 " -> %" PRId64 ", p99 %" PRId64 " -> %" PRId64 ", max %" PRId64
                    " -> %" PRId64,
                    log_histogram_percentile(before, 50), log_histogram_percentile(after, 50),
                    log_histogram_percentile(before, 99), log_histogram_percentile(after, 99),
                    log_histogram_percentile(before, 100), log_histogram_percentile(after, 100));

    add_change(boot, (struct log_change){worse ? "more skid" : "less skid", .regression = worse},
               after->name, with_caveat(baseline, boot, text));
}

void baseline_compare_case(struct baseline *baseline, struct log_boot *boot,
                           const struct log_case *result)
{
    find_partner(baseline);

    const struct log_case *before = index_take(&baseline->cases, result->name);
    struct verdict_change change = classify(before, result);

    if (change.kind)
        add_change(boot,
                   (struct log_change){change.kind, .regression = change.regression,
                                       .case_shows_it = log_verdict_is_bad(result->verdict)},
                   result->name, copy_text(passes(result) ? "" : log_case_summary(result)));
    else if (before && (result->verdict == VERDICT_FAIL || result->verdict == VERDICT_KNOWN))
        compare_failures(boot, before, result);
    for (size_t i = 0; i < result->details.measures.count; i++)
        compare_measure(baseline, boot, &result->details.measures.items[i]);
    for (size_t i = 0; i < result->details.histograms.count; i++)
        compare_skid(baseline, boot, &result->details.histograms.items[i]);
}

/* A log of one CPU has no prefixes, although its run= may. */
static bool was_chosen(const struct log_boot *boot, const char *name)
{
    bool chosen = !boot->run.count, prefixed = without_pmu(name) != name;

    for (size_t i = 0; i < boot->run.count; i++)
        chosen |=
            log_case_matches(prefixed ? boot->run.items[i] : without_pmu(boot->run.items[i]), name);
    for (size_t i = 0; i < boot->skip.count; i++)
        chosen &= !log_case_matches(boot->skip.items[i], name);
    return chosen;
}

static void note_what_vanished(const struct baseline *baseline, struct log_boot *boot)
{
    for (size_t i = 0; i < baseline->cases.count; i++) {
        const struct indexed *entry = &baseline->cases.items[i];

        if (!entry->taken && (baseline->every_case || was_chosen(boot, entry->name)))
            add_change(boot,
                       (struct log_change){"vanished",
                                           .regression = entry->owner->verdict != VERDICT_SKIP},
                       entry->name, copy_text(""));
    }
    for (size_t i = 0; i < baseline->measures.count; i++) {
        const struct indexed *entry = &baseline->measures.items[i];
        const struct log_measure *measure = entry->item;

        if (!entry->taken && measure_kind(measure) == MEASURE_CAPABILITY &&
            strtod(measure->value, NULL) > 0 &&
            index_find(&baseline->cases, entry->owner->name)->taken)
            add_change(boot, (struct log_change){"vanished", .regression = true}, entry->name,
                       with_caveat(baseline, boot,
                                   format_text("was %s %s", measure->value, measure->unit)));
    }
}

/* These are shown, to explain the other changes, but not counted. */
static void compare_platforms(const struct details *old, struct log_boot *boot)
{
    name_index facts = {0};
    uint64_t counted = boot->other_changes;

    for (size_t i = 0; i < old->facts.count; i++)
        index_add(&facts, old->facts.items[i].key, old->facts.items[i].text, NULL);
    index_sort(&facts);
    for (size_t i = 0; i < boot->details.facts.count; i++) {
        const struct log_fact *fact = &boot->details.facts.items[i];
        const char *before = index_take(&facts, fact->key);

        if (!before || strcmp(before, fact->text) != 0)
            add_change(boot, (struct log_change){.kind = LOG_WORD_PLATFORM}, fact->key,
                       format_text("%s -> %s", before ? before : "(none)", fact->text));
    }
    for (size_t i = 0; i < facts.count; i++) {
        if (!facts.items[i].taken)
            add_change(boot, (struct log_change){.kind = LOG_WORD_PLATFORM}, facts.items[i].name,
                       format_text("%s -> (none)", (const char *)facts.items[i].item));
    }
    boot->other_changes = counted;
    free(facts.items);
}

static void check_partner(const struct whole_boot *old, struct log_boot *boot)
{
    const char *problem = old->boot.problem;
    enum status status = old->boot.status;

    if (!problem && status == STATUS_USAGE) {
        problem = "the image refused its options";
    } else if (!problem && old->omitted_cases) {
        problem = "it holds more than 1 GiB of results";
        status = STATUS_USAGE;
    }
    if (problem)
        log_boot_note_problem(boot, status,
                              format_text("the baseline %s, boot %" PRIu64 ": %s", old->boot.log,
                                          old->boot.number, problem));
}

void baseline_compare_boot(struct baseline *baseline, struct log_boot *boot)
{
    find_partner(baseline);
    baseline->comparing = false;
    check_partner(&baseline->old, boot);
    /* What a damaged log seems to show would mislead. */
    if (boot->problem || boot->status == STATUS_USAGE) {
        log_boot_drop_changes(boot);
        return;
    }
    boot->baseline = copy_text(baseline->old.boot.log);
    boot->baseline_boot = baseline->old.boot.number;
    note_what_vanished(baseline, boot);
    compare_platforms(&baseline->old.boot.details, boot);
    if (boot->regressions)
        boot->status = graver_status(boot->status, STATUS_FAIL);
}

void baseline_free(struct baseline *baseline)
{
    drop_old_boot(baseline);
    if (baseline->reader)
        log_reader_close(baseline->reader);
    baseline->reader = NULL;
}
