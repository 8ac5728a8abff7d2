#include "tools/pmutool/report/diff.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "tools/pmutool/report/grid.h"

#define BUDGET ((size_t)32 << 20)
/* The chance that sampling noise alone marks any skid of a boot as worse. */
#define FALSE_ALARM_RATE 0.001

enum {
    OLD,
    NEW
};

struct comparison {
    FILE *out;
    struct whole_boot boots[2];
    uint64_t regressions, other_changes;
    enum status status;
};

struct change {
    const char *heading; /* NULL for no change */
    bool regression;
};

static bool passes(const struct log_case *result)
{
    return result->verdict == VERDICT_PASS || result->verdict == VERDICT_UNEXPECTED_PASS;
}

static struct change classify(const struct log_case *before, const struct log_case *after)
{
    bool was_bad = before && log_verdict_is_bad(before->verdict);
    bool ran_before = before && before->verdict != VERDICT_SKIP;

    if (!after)
        return (struct change){"vanished", ran_before};
    if (after->verdict == VERDICT_ERROR && !(before && before->verdict == VERDICT_ERROR))
        return (struct change){"new error", true};
    if (log_verdict_is_bad(after->verdict))
        return (struct change){was_bad ? NULL : "new failure", true};
    if (!before)
        return (struct change){"new case", false};
    if (after->verdict == VERDICT_SKIP)
        return (struct change){ran_before ? "now skipped" : NULL, true};
    if (after->verdict == VERDICT_KNOWN)
        return (struct change){before->verdict == VERDICT_KNOWN ? NULL : "now known",
                               passes(before)};
    if (passes(before))
        return (struct change){NULL, false};
    return (struct change){ran_before ? "fixed" : "now runs", false};
}

static void begin_line(struct comparison *comparison, struct change change, const char *name)
{
    ++*(change.regression ? &comparison->regressions : &comparison->other_changes);
    fprintf(comparison->out, "%c %-12s %s", change.regression ? '!' : ' ', change.heading, name);
}

static void compare_case(struct comparison *comparison, const struct grid_row *row, bool regression)
{
    const struct log_case *after = row->cells[NEW].item;
    struct change change = classify(row->cells[OLD].item, after);

    if (!change.heading || change.regression != regression)
        return;
    begin_line(comparison, change, row->name);
    if (after && !passes(after) && *log_case_summary(after))
        fprintf(comparison->out, ": %s", log_case_summary(after));
    fputc('\n', comparison->out);
    if (after && after->verdict == VERDICT_ERROR)
        comparison->status = graver_status(comparison->status, STATUS_ERROR);
}

static void compare_cases(struct comparison *comparison)
{
    grid_rows rows = grid_build(comparison->boots, 2, GRID_CASES);

    for (size_t i = 0; i < rows.count; i++)
        compare_case(comparison, &rows.items[i], true);
    for (size_t i = 0; i < rows.count; i++)
        compare_case(comparison, &rows.items[i], false);
    free(rows.items);
}

static void print_shift(const struct comparison *comparison, const struct log_histogram *before,
                        const struct log_histogram *after)
{
    static const struct {
        const char *name;
        unsigned percent;
    } figures[] = {{": p50", 50}, {", p99", 99}, {", max", 100}};
    const char *caveat = log_boot_caveat(&comparison->boots[NEW].boot);

    for (size_t i = 0; i < sizeof(figures) / sizeof(*figures); i++)
        fprintf(comparison->out, "%s %" PRId64 " -> %" PRId64, figures[i].name,
                log_histogram_percentile(before, figures[i].percent),
                log_histogram_percentile(after, figures[i].percent));
    if (!caveat)
        caveat = log_boot_caveat(&comparison->boots[OLD].boot);
    if (caveat)
        fprintf(comparison->out, " (%s)", caveat);
    fputc('\n', comparison->out);
}

static void compare_skid(struct comparison *comparison)
{
    grid_rows rows = grid_build(comparison->boots, 2, GRID_HISTOGRAMS);

    for (size_t i = 0; i < rows.count; i++) {
        const struct grid_row *row = &rows.items[i];
        const struct log_histogram *before = row->cells[OLD].item, *after = row->cells[NEW].item;
        double level = FALSE_ALARM_RATE / (double)rows.count;

        if (!before || !after || !after_prefix(without_pmu(row->name), "skid."))
            continue;
        struct shift_chances chances = log_histogram_compare(before, after);
        bool worse = chances.higher < level;

        if (worse || chances.lower < level) {
            begin_line(comparison, (struct change){worse ? "more skid" : "less skid", worse},
                       row->name);
            print_shift(comparison, before, after);
        }
    }
    free(rows.items);
}

static void compare_platforms(const struct comparison *comparison)
{
    grid_rows rows = grid_build(comparison->boots, 2, GRID_FACTS);

    for (size_t i = 0; i < rows.count; i++) {
        const struct log_fact *before = rows.items[i].cells[OLD].item;
        const struct log_fact *after = rows.items[i].cells[NEW].item;

        if (!before || !after || strcmp(before->text, after->text) != 0)
            fprintf(comparison->out, "  %-12s %s: %s -> %s\n", "platform", rows.items[i].name,
                    before ? before->text : "(none)", after ? after->text : "(none)");
    }
    free(rows.items);
}

/* Reads the next boot of one side, and says what stands in the way of trusting it. */
static bool advance(struct comparison *comparison, struct log_reader *log, unsigned side)
{
    struct whole_boot next;

    if (!whole_boot_read(log, BUDGET, &next))
        return false;
    whole_boot_free(&comparison->boots[side]);
    comparison->boots[side] = next;

    const char *problem = next.boot.problem;
    enum status status = next.boot.status;

    if (!problem && status == STATUS_USAGE) {
        problem = "the image refused its options";
    } else if (!problem && next.omitted_cases) {
        problem = "one boot holds too much to compare";
        status = STATUS_USAGE;
    }
    if (problem) {
        fprintf(comparison->out, "! %s, boot %" PRIu64 ": %s\n", next.boot.log, next.boot.number,
                problem);
        comparison->status = graver_status(comparison->status, status);
    }
    return true;
}

static void compare_boots(struct comparison *comparison)
{
    const struct whole_boot *before = &comparison->boots[OLD], *after = &comparison->boots[NEW];

    if (after->boot.number > 1)
        fprintf(comparison->out, "Boot %" PRIu64 " against old boot %" PRIu64 ":\n",
                after->boot.number, before->boot.number);
    if (before->omitted_cases || after->omitted_cases)
        return;
    compare_platforms(comparison);
    compare_cases(comparison);
    compare_skid(comparison);
}

enum status diff_logs(struct log_reader *old_log, struct log_reader *new_log, FILE *out)
{
    struct comparison comparison = {.out = out};

    while (advance(&comparison, new_log, NEW)) {
        advance(&comparison, old_log, OLD);
        compare_boots(&comparison);
    }
    while (advance(&comparison, old_log, OLD))
        continue;
    if (old_log->boots > new_log->boots) {
        begin_line(&comparison, (struct change){"vanished", true}, "");
        fprintf(out, "%" PRIu64 " of %" PRIu64 " boots\n", old_log->boots - new_log->boots,
                old_log->boots);
    }
    if (comparison.regressions)
        comparison.status = graver_status(comparison.status, STATUS_FAIL);
    if (old_log->status == STATUS_USAGE || new_log->status == STATUS_USAGE)
        comparison.status = STATUS_USAGE;
    fprintf(out, "%s: %" PRIu64 " regression%s, %" PRIu64 " other change%s\n",
            status_headline(comparison.status), comparison.regressions,
            comparison.regressions == 1 ? "" : "s", comparison.other_changes,
            comparison.other_changes == 1 ? "" : "s");
    whole_boot_free(&comparison.boots[OLD]);
    whole_boot_free(&comparison.boots[NEW]);
    return comparison.status;
}
