#include "tools/pmutool/log/results.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "lib/glob.h"
#include "tools/pmutool/util/printable.h"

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

    for (size_t i = 0; result->verdict == VERDICT_FAIL && i < result->details.rules.count; i++) {
        const struct log_rule *rule = &result->details.rules.items[i];

        if (!rule->known && rule->messages.count)
            return rule->messages.items[0];
    }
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

bool log_case_matches(const char *glob, const char *name)
{
    const char *bare = without_pmu(name);
    size_t suite_length = strcspn(bare, ".");
    char *prefix = must_exist(strndup(name, (size_t)(bare - name)));
    char *suite = must_exist(strndup(bare, suite_length));
    bool matches = glob_match_case(glob, prefix, suite, bare + suite_length + !!bare[suite_length]);

    free(prefix);
    free(suite);
    return matches;
}

void log_boot_note_problem(struct log_boot *boot, enum status status, char *text)
{
    boot->status = graver_status(boot->status, status);
    make_printable(text);
    if (boot->problem)
        free(text);
    else
        boot->problem = text;
}

/* Log format 1 has only the label for this. */
const char *log_boot_backend(const struct log_boot *boot)
{
    const char *backend = details_find_fact(&boot->details, LOG_KEY_BACKEND);

    return backend ? backend : boot->label;
}

static bool backend_mentions(const struct log_boot *boot, const char *word)
{
    const char *backend = log_boot_backend(boot);

    return backend && strstr(backend, word);
}

bool log_boot_is_modelled(const struct log_boot *boot)
{
    return backend_mentions(boot, "modelled");
}

const char *log_boot_caveat(const struct log_boot *boot)
{
    if (log_boot_is_modelled(boot))
        return "modelled";
    return backend_mentions(boot, "qemu-tcg") || backend_mentions(boot, "emulated") ? "emulated"
                                                                                    : NULL;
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

void log_boot_drop_changes(struct log_boot *boot)
{
    for (size_t i = 0; i < boot->changes.count; i++) {
        free(boot->changes.items[i].name);
        free(boot->changes.items[i].text);
    }
    free(boot->changes.items);
    boot->changes.items = NULL;
    boot->changes.count = boot->regressions = boot->other_changes = 0;
}

void log_boot_free(struct log_boot *boot)
{
    free(boot->log);
    free(boot->version);
    free(boot->label);
    free(boot->problem);
    details_free(&boot->details);
    texts_free(&boot->run);
    texts_free(&boot->skip);
    free(boot->baseline);
    log_boot_drop_changes(boot);
    *boot = (struct log_boot){0};
}
