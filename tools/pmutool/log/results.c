#include "tools/pmutool/log/results.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

const char *log_verdict_name(enum verdict verdict)
{
    static const char *const names[VERDICT_COUNT] = {
        [VERDICT_PASS] = "pass",     [VERDICT_FAIL] = "fail",   [VERDICT_KNOWN] = "known",
        [VERDICT_SKIP] = "skip",     [VERDICT_ERROR] = "error", [VERDICT_UNEXPECTED_PASS] = "xpass",
        [VERDICT_REPORT] = "report",
    };

    return names[verdict];
}

const char *log_case_summary(const struct log_case *result)
{
    bool failed = result->verdict == VERDICT_FAIL || result->verdict == VERDICT_KNOWN;

    if (result->details.messages.count && (failed || !*result->reason))
        return result->details.messages.items[0];
    return result->reason;
}

size_t log_case_suite_length(const struct log_case *result)
{
    const char *name = without_pmu(result->name);

    return (size_t)(name - result->name) + strcspn(name, ".");
}

void log_case_free(struct log_case *result)
{
    free(result->name);
    free(result->reason);
    details_free(&result->details);
    *result = (struct log_case){0};
}

bool log_boot_is_modelled(const struct log_boot *boot)
{
    return boot->label && after_prefix(boot->label, "modelled");
}

const char *log_boot_caveat(const struct log_boot *boot)
{
    if (log_boot_is_modelled(boot))
        return "modelled";
    return boot->label && after_prefix(boot->label, "qemu-tcg") ? "emulated" : NULL;
}

uint64_t log_boot_case_count(const struct log_boot *boot)
{
    uint64_t count = 0;

    for (unsigned verdict = 0; verdict < VERDICT_COUNT; verdict++)
        count += boot->totals[verdict];
    return count;
}

void log_boot_print_totals(const struct log_boot *boot, FILE *out)
{
    static const char *const words[VERDICT_COUNT] = {
        [VERDICT_KNOWN] = "known to fail",  [VERDICT_SKIP] = "skipped",
        [VERDICT_ERROR] = "did not finish", [VERDICT_UNEXPECTED_PASS] = "no longer failing",
        [VERDICT_REPORT] = "reported",
    };

    fprintf(out, "%" PRIu64 " passed, %" PRIu64 " failed",
            boot->totals[VERDICT_PASS] + boot->totals[VERDICT_UNEXPECTED_PASS],
            boot->totals[VERDICT_FAIL]);
    for (unsigned verdict = 0; verdict < VERDICT_COUNT; verdict++) {
        if (words[verdict] && boot->totals[verdict])
            fprintf(out, ", %" PRIu64 " %s", boot->totals[verdict], words[verdict]);
    }
}

void log_boot_free(struct log_boot *boot)
{
    free(boot->log);
    free(boot->version);
    free(boot->label);
    free(boot->problem);
    details_free(&boot->details);
    *boot = (struct log_boot){0};
}
