/*
 * With more events than counters, a count is scaled by time_enabled / time_running. A host-only
 * event keeps that honest only if its time_running goes on while a guest runs.
 */
#include "tests/support/counting.h"
#include "tests/support/guests.h"
#include "tests/support/retry.h"
#include "tests/support/scheduler.h"

SUITE(multiplex, 120);

#define SLICE_ITERATIONS 8000
/* Twice the events that there are counters for, and this many turns for each. */
#define OVERCOMMIT 2
#define TURNS 2
#define BALANCING_ROUNDS 8

/* In hundredths of a percent. A slice's count includes the way in and out of it. */
#define COUNT_TOLERANCE 300
#define BALANCE_TOLERANCE 50

struct experiment {
    struct pmu *pmu;
    struct user_event wanted;
    uint32_t events, slices;
    struct work host, guest; /* the guest's has no entry when there is no guest */
    enum guest_policy policy;
};

/* What one slice adds to the first event. */
struct slice {
    uint64_t count, enabled, running, guest;
};

struct outcome {
    struct scheduled_event event; /* the first */
    uint64_t time_guest;
    uint64_t turns; /* slices in which it had a counter */
};

static int64_t error_of(uint64_t value, uint64_t truth)
{
    return truth ? ((int64_t)value - (int64_t)truth) * 10000 / (int64_t)truth : 0;
}

static int64_t magnitude(int64_t value)
{
    return value < 0 ? -value : value;
}

/* Slices of one kind do the same work, so the quickest is the one that nothing disturbed. */
static void keep_least(struct slice *least, const struct scheduled_event *before,
                       const struct scheduled_event *after, uint64_t guest)
{
    least->count = MIN(least->count, after->count - before->count);
    if (after->time_enabled - before->time_enabled < least->enabled)
        *least = (struct slice){least->count, after->time_enabled - before->time_enabled,
                                after->time_running - before->time_running, guest};
}

/* The kinds of slice are by side, host first, and by whether the event had a counter. */
static struct outcome run_once(const struct experiment *experiment, struct slice least[2][2])
{
    static struct scheduled_event events[OVERCOMMIT * PMU_MAX_COUNTERS];
    struct outcome outcome = {0};
    struct scheduler scheduler;

    for (uint32_t at = 0; at < experiment->events; at++)
        events[at].wanted = experiment->wanted;
    scheduler = scheduler_start(experiment->pmu, events, experiment->events);
    for (uint32_t slice = 0; slice < experiment->slices; slice++) {
        uint64_t guest_before = scheduler.time_guest;
        struct scheduled_event before;

        scheduler_rotate(&scheduler);
        outcome.turns += events[0].on_counter;
        before = events[0];
        scheduler_run(&scheduler, &experiment->host);
        keep_least(&least[0][before.on_counter], &before, events, 0);
        if (!experiment->guest.entry)
            continue;
        before = events[0];
        scheduler_run_guest(&scheduler, &experiment->guest, experiment->policy);
        keep_least(&least[1][before.on_counter], &before, events,
                   scheduler.time_guest - guest_before);
    }
    outcome.event.counter = events[0].counter;
    return outcome;
}

/*
 * Scaling assumes steady work, and on a busy machine any slice may take many times as long. So the
 * totals are those of a run in which each slice is the quickest of its kind.
 */
static struct outcome run_steadily(const struct experiment *experiment)
{
    const struct slice none = {.count = UINT64_MAX, .enabled = UINT64_MAX};
    struct slice least[2][2] = {{none, none}, {none, none}};
    struct outcome outcome = {0};

    retry_while(run, run < ATTEMPTS_AT_LEAST || run * experiment->slices < ATTEMPTS_AT_MOST)
        outcome = run_once(experiment, least);
    for (uint32_t side = 0; side < 2; side++) {
        for (uint32_t counted = 0; counted < 2; counted++) {
            const struct slice *slice = &least[side][counted];
            uint64_t slices = counted ? outcome.turns : experiment->slices - outcome.turns;

            if (slice->enabled == UINT64_MAX)
                continue;
            outcome.event.count += slices * slice->count;
            outcome.event.time_enabled += slices * slice->enabled;
            outcome.event.time_running += slices * slice->running;
            outcome.time_guest += slices * slice->guest;
        }
    }
    return outcome;
}

/*
 * Entering a guest takes time too, so its work is sized until both sides take as long. However slow
 * the entry, enough work is left to show in the count if the filter lets it through.
 */
static struct outcome run_balanced(struct experiment *experiment)
{
    struct outcome best = {0};
    int64_t least_imbalance = INT64_MAX;

    for (uint32_t round = 0; round < BALANCING_ROUNDS && least_imbalance > BALANCE_TOLERANCE;
         round++) {
        struct outcome outcome = run_steadily(experiment);
        uint64_t host = outcome.event.time_enabled - outcome.time_guest;
        int64_t imbalance = magnitude(error_of(outcome.time_guest, host));
        uint64_t iterations = experiment->guest.argument * host / MAX(outcome.time_guest, 1);

        if (imbalance < least_imbalance) {
            least_imbalance = imbalance;
            best = outcome;
        }
        iterations = MIN(MAX(iterations, SLICE_ITERATIONS / 4), UINT64_C(8) * SLICE_ITERATIONS);
        if (iterations == experiment->guest.argument)
            break;
        experiment->guest.argument = iterations;
    }
    return best;
}

static int64_t microseconds(uint64_t ticks)
{
    return (int64_t)(ticks * 1000000 / machine.clock_hz);
}

static void measure(struct experiment *experiment, const char *name)
{
    const struct pmu_event *event = &experiment->wanted.event;
    uint64_t per_slice = events_in(event, &workload_plain, SLICE_ITERATIONS);
    struct outcome outcome =
        experiment->guest.entry ? run_balanced(experiment) : run_steadily(experiment);
    int64_t error = error_of(scheduler_estimate(&outcome.event), per_slice * experiment->slices);
    int64_t count_error = error_of(outcome.event.count, per_slice * outcome.turns);

    case_measure((int64_t)outcome.event.count, "events", "%s.count", name);
    case_measure((int64_t)(per_slice * experiment->slices), "events", "%s.truth", name);
    case_measure(microseconds(outcome.event.time_enabled), "us", "%s.enabled", name);
    case_measure(microseconds(outcome.event.time_running), "us", "%s.running", name);
    if (experiment->guest.entry)
        case_measure(microseconds(outcome.time_guest), "us", "%s.guest_time", name);
    case_measure_hundredths(error, "percent", "%s.error", name);

    /* The error depends on time, which nothing promises. The count under it does not. */
    expect_unless_erratum(
        miscount_erratum(experiment->pmu, outcome.event.counter, event, per_slice * outcome.turns,
                         (int64_t)outcome.event.count),
        outcome.turns && magnitude(count_error) <= COUNT_TOLERANCE,
        "%s: expected about %lu %s in the %lu slices on a counter, read %lu, last from %s", name,
        per_slice * outcome.turns, event->name, outcome.turns, outcome.event.count,
        experiment->pmu->counters[outcome.event.counter].name);
}

static struct experiment experiment_on(struct pmu *pmu, bool shared)
{
    struct experiment experiment = {
        .pmu = pmu,
        .wanted = {.event = *need_event(pmu, EVENT_INSTRUCTIONS), .levels = ALL_LEVELS},
        .host = work_at(cpu_level(), workload_plain.run, SLICE_ITERATIONS)};
    uint64_t general =
        experiment.wanted.event.counters & pmu_counters_of_kind(pmu, COUNTER_GENERAL);

    if (general)
        experiment.wanted.event.counters = general;
    experiment.events = OVERCOMMIT * count_bits(experiment.wanted.event.counters);
    experiment.slices = experiment.events * TURNS / OVERCOMMIT;
    if (!shared)
        experiment.events = 1;
    return experiment;
}

CASE(multiplex, host, "an event that has a counter half of the time scales to the true count")
{
    struct experiment experiment = experiment_on(pmu, true);

    case_rule(instructions_exact);
    measure(&experiment, "multiplex.host");
}

static void measure_policies(struct pmu *pmu, bool shared, const char *name)
{
    static const char *const policies[] = {[GUEST_FILTERED] = "filtered",
                                           [GUEST_DESCHEDULED] = "descheduled",
                                           [GUEST_CREDITED] = "credited"};
    struct experiment experiment;

    need_guest_filter(pmu);
    experiment = experiment_on(pmu, shared);
    experiment.wanted.side = SIDE_HOST;
    experiment.guest = work_in_guest(LEVEL_KERNEL, workload_plain.run, SLICE_ITERATIONS);
    for (uint32_t policy = 0; policy < ARRAY_SIZE(policies); policy++) {
        experiment.policy = (enum guest_policy)policy;
        measure(&experiment, phrase("%s.%s", name, policies[policy]).text);
    }
}

CASE(multiplex, guest, "a host-only event under three policies, with half the time in a guest")
{
    case_rule(side_filter);
    measure_policies(pmu, false, "multiplex.guest");
}

CASE(multiplex, guest_shared, "the same while the host has more events than counters")
{
    case_rule(side_filter);
    measure_policies(pmu, true, "multiplex.guest_shared");
}
