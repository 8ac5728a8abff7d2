#include "tests/runner/soak.h"

#include "arch/cpu.h"
#include "lib/glob.h"
#include "lib/string.h"
#include "tests/framework/results.h"
#include "tests/framework/settings.h"

#define MOST_FAILURES 128
/* Often enough that nobody takes the silence for a hang. */
#define PROGRESS_MICROSECONDS 20000000

/* One rule that failed in one case, or the case's ERROR. */
struct failure {
    struct phrase test;
    const struct rule *rule;
    enum verdict verdict;
    uint64_t rounds, last_round, first_round;
    char source[200], text[400];
};

static struct {
    uint64_t seed, round, rounds, next_progress;
    struct phrase test;
    char source[200];
    bool suite_failed;
    struct failure failures[MOST_FAILURES];
    uint32_t failure_count;
    uint64_t failures_not_kept;
    struct phrase skid_name; /* the first series of skid, which is the one kept */
    struct histogram *skid;
} soak;

static struct failure *failure_of(const struct rule *rule)
{
    for (struct failure *at = soak.failures; at < soak.failures + soak.failure_count; at++) {
        if (at->rule == rule && !strcmp(at->test.text, soak.test.text))
            return at;
    }
    return NULL;
}

static void keep_failure(const struct result *result)
{
    struct failure *failure = failure_of(result->rule);

    if (!failure && soak.failure_count == MOST_FAILURES) {
        soak.failures_not_kept += result->verdict != VERDICT_KNOWN;
        return;
    }
    if (!failure) {
        failure = &soak.failures[soak.failure_count++];
        *failure =
            (struct failure){.test = soak.test, .rule = result->rule, .verdict = VERDICT_KNOWN};
    }
    if (!failure->rounds ||
        (failure->verdict == VERDICT_KNOWN && result->verdict != VERDICT_KNOWN)) {
        failure->verdict = result->verdict;
        failure->first_round = soak.round;
        format(failure->source, sizeof(failure->source), "%s", soak.source);
        format(failure->text, sizeof(failure->text), "%s", result->text);
        /* At once, in case the machine does not last to the end. */
        if (result->verdict != VERDICT_KNOWN)
            run_note("soak: %s failed with seed=%lu", soak.test.text, settings.seed);
    }
    failure->rounds += failure->last_round != soak.round;
    failure->last_round = soak.round;
}

static void keep_skid(const struct result *result)
{
    if (!soak.skid_name.text[0] && glob_match("*skid.*", result->name)) {
        soak.skid_name = phrase("%s", result->name);
        soak.skid = pool_take_raw(&machine.pool, sizeof(*soak.skid), 8);
        if (soak.skid)
            histogram_clear(soak.skid);
    }
    if (!soak.skid || strcmp(result->name, soak.skid_name.text) != 0)
        return;
    for (struct histogram_bin bin = {0}; histogram_next(result->histogram, &bin);) {
        for (uint32_t count = 0; count < bin.count; count++)
            histogram_add(soak.skid, bin.value);
    }
}

static void keep(const struct result *result)
{
    if (result->kind == RESULT_CASE_BEGIN)
        soak.test = phrase("%s", result->name);
    else if (result->kind == RESULT_SOURCE)
        format(soak.source, sizeof(soak.source), "%s", result->text);
    else if (result->kind == RESULT_HISTOGRAM)
        keep_skid(result);
    else if (result->kind == RESULT_FAILURE ||
             (result->kind == RESULT_CASE_END && result->verdict == VERDICT_ERROR))
        keep_failure(result);
}

static bool hide_round(struct result *result)
{
    keep(result);
    if (clock_now() >= soak.next_progress) {
        publish(RESULT_PROGRESS, .name = "soak", .value = (int64_t)soak.round,
                .total = MAX(settings.repeat, soak.round));
        soak.next_progress = clock_after(PROGRESS_MICROSECONDS);
    }
    /* An untested feature is published only the first time. */
    return result->kind == RESULT_ERROR || result->kind == RESULT_UNTESTED;
}

static void publish_skid(void)
{
    const struct histogram *skid = soak.skid;
    const struct {
        const char *name, *unit;
        uint64_t value;
    } figures[] = {{"min", "events", skid->min},
                   {"p50", "events", histogram_percentile(skid, 50)},
                   {"p99", "events", histogram_percentile(skid, 99)},
                   {"max", "events", skid->max},
                   {"samples", "samples", skid->samples}};
    struct phrase name = phrase("%.120s_soak", soak.skid_name.text);

    for (size_t at = 0; at < ARRAY_SIZE(figures); at++)
        publish(RESULT_MEASURE, .name = phrase("%s.%s", name.text, figures[at].name).text,
                .value = (int64_t)figures[at].value, .text = figures[at].unit);
    publish(RESULT_HISTOGRAM, .name = name.text, .histogram = skid);
}

static void publish_failure(const struct failure *failure, struct result *end)
{
    static char reason[480];
    const char *id = failure->rule ? failure->rule->id : "error";
    uint64_t seed = soak.seed + failure->first_round % soak.rounds;

    format(reason, sizeof(reason), "in %lu of %lu rounds, first with seed=%lu: %s", failure->rounds,
           soak.rounds, seed, failure->text);
    publish(RESULT_MEASURE, .name = phrase("%s.soak.%s.failure_rate", end->name, id).text,
            .value = (int64_t)(failure->rounds * 10000 / soak.rounds), .hundredths = true,
            .text = "percent");
    if (failure->rule) {
        publish(RESULT_RULE, .rule = failure->rule);
        publish(RESULT_SOURCE, .text = failure->source);
        publish(RESULT_FAILURE, .rule = failure->rule, .verdict = failure->verdict, .text = reason);
    }
    if (end->verdict == VERDICT_ERROR || (end->verdict == VERDICT_FAIL && failure->rule) ||
        end->verdict == failure->verdict)
        return;
    end->verdict = failure->verdict;
    end->text = failure->rule ? "known in an earlier round" : reason;
    if (failure->verdict != VERDICT_KNOWN)
        publish_text(RESULT_RERUN, NULL, "run=%s%s seed=%lu", end->name, settings_for_rerun, seed);
}

static bool add_earlier_rounds(struct result *result)
{
    keep(result);
    if (result->kind == RESULT_HISTOGRAM && soak.skid && !strcmp(result->name, soak.skid_name.text))
        publish_skid();
    for (uint32_t at = 0; at < soak.failure_count && result->kind == RESULT_CASE_END; at++) {
        if (!strcmp(soak.failures[at].test.text, result->name)) {
            publish_failure(&soak.failures[at], result);
            soak.suite_failed |= result->verdict != VERDICT_KNOWN;
        }
    }
    if (result->kind == RESULT_SUITE_END && soak.suite_failed) {
        result->verdict = VERDICT_FAIL;
        soak.suite_failed = false;
    }
    return true;
}

void soak_run(void (*round)(void))
{
    uint64_t start = clock_now();
    uint64_t most = settings.repeat ? settings.repeat : settings.duration ? UINT64_MAX : 1;

    if (most == 1) {
        round();
        return;
    }
    soak.seed = settings.seed;
    soak.next_progress = clock_after(PROGRESS_MICROSECONDS);
    results_filter = hide_round;
    for (soak.round = 1; soak.round < most; soak.round++) {
        if (settings.duration && (clock_now() - start) / machine.clock_hz >= settings.duration)
            break;
        settings.seed = soak.seed + soak.round;
        round();
    }
    soak.rounds = soak.round;
    settings.seed = soak.seed;
    results_filter = add_earlier_rounds;
    round();
    results_filter = NULL;
    run_note(LOG_ANSWER "soak: %lu rounds in %lu s, with seeds %lu to %lu", soak.rounds,
             (clock_now() - start) / machine.clock_hz, soak.seed, soak.seed + soak.rounds - 1);
    if (soak.failures_not_kept)
        run_crash("soak: %lu failures beyond the first %u kinds were not kept",
                  soak.failures_not_kept, MOST_FAILURES);
}
