/* The changes against a baseline, as text. */
#include <inttypes.h>
#include <string.h>

#include "tools/pmutool/report/report.h"

static uint64_t print_changes(const struct log_boot *boot, bool regressions, uint64_t limit,
                              FILE *out)
{
    uint64_t shown = 0;

    for (size_t i = 0; i < boot->changes.count && shown < limit; i++) {
        const struct log_change *change = &boot->changes.items[i];

        if (change->regression != regressions)
            continue;
        fprintf(out, "%c %-12s %s%s%s\n", regressions ? '!' : ' ', change->kind, change->name,
                *change->text ? ": " : "", change->text);
        shown += strcmp(change->kind, LOG_WORD_PLATFORM) != 0;
    }
    return shown;
}

void report_changes(const struct log_boot *boot, uint64_t limit, FILE *out)
{
    uint64_t shown = print_changes(boot, false, limit, out);

    if (shown < boot->other_changes)
        fprintf(out, "  ... and %" PRIu64 " more changes\n", boot->other_changes - shown);
    shown = print_changes(boot, true, limit, out);
    if (shown < boot->regressions)
        fprintf(out, "! ... and %" PRIu64 " more regressions\n", boot->regressions - shown);
}

void report_change_totals(enum status status, uint64_t regressions, uint64_t others, FILE *out)
{
    fprintf(out, "%s: %" PRIu64 " regression%s, %" PRIu64 " other change%s\n",
            status_headline(status), regressions, plural(regressions), others, plural(others));
}

/* Unlike the boot's own status, this is a pass for a failure that the old log has too. */
static enum status print_boot(const struct log_boot *boot, FILE *out)
{
    enum status status = boot->regressions ? STATUS_FAIL : STATUS_PASS;

    if (!boot->baseline) {
        fprintf(out, "! %s, boot %" PRIu64 ": %s\n", boot->log, boot->number,
                boot->problem ? boot->problem : "the image refused its options");
        return boot->status;
    }
    if (boot->number > 1)
        fprintf(out, "Boot %" PRIu64 " against old boot %" PRIu64 ":\n", boot->number,
                boot->baseline_boot);
    report_changes(boot, UINT64_MAX, out);
    for (size_t i = 0; i < boot->changes.count; i++) {
        if (strcmp(boot->changes.items[i].kind, LOG_CHANGE_NEW_ERROR) == 0)
            status = STATUS_ERROR;
    }
    return status;
}

enum status report_diff(struct log_reader *old_log, struct log_reader *new_log, FILE *out)
{
    enum status status = STATUS_PASS;
    uint64_t regressions = 0, others = 0;
    enum log_event event;
    bool compared = true;

    while ((event = log_reader_next(new_log)) != LOG_DONE) {
        if (event != LOG_BOOT_END)
            continue;
        status = graver_status(status, print_boot(&new_log->boot, out));
        regressions += new_log->boot.regressions;
        others += new_log->boot.other_changes;
        compared &= new_log->boot.baseline != NULL;
    }
    while (log_reader_next(old_log) != LOG_DONE)
        continue;
    if (old_log->boots > new_log->boots) {
        fprintf(out, "! %-12s %" PRIu64 " of %" PRIu64 " boots\n", "vanished",
                old_log->boots - new_log->boots, old_log->boots);
        regressions++;
        status = graver_status(status, STATUS_FAIL);
    }
    if (old_log->status == STATUS_USAGE || new_log->status == STATUS_USAGE)
        status = STATUS_USAGE;
    if (compared)
        report_change_totals(status, regressions, others, out);
    else
        fprintf(out, "%s: the logs cannot be compared\n", status_headline(status));
    return status;
}
