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
#define CALIBRATIONS 4

/* In hundredths of a percent. A slice's count includes the way in and out of it. */
#define COUNT_TOLERANCE 300
#define STEADY_UNREST INT64_C(250)

struct experiment {
    struct pmu *pmu;
    struct user_event wanted;
    uint32_t events, slices;
    struct work host, guest; /* the guest's has no entry when there is no guest */
    enum guest_policy policy;
};

struct outcome {
    struct scheduled_event event; /* the first */
    uint64_t time_guest;
    uint64_t least_count; /* of all attempts, since noise only adds */
    uint64_t turns;       /* slices in which it had a counter */
    int64_t unrest;       /* how far the times were from even, in hundredths of a percent */
};

static int64_t error_of(uint64_t value, uint64_t truth)
{
    return truth ? ((int64_t)value - (int64_t)truth) * 10000 / (int64_t)truth : 0;
}

static int64_t magnitude(int64_t value)
{
    return value < 0 ? -value : value;
}

/* Times are by side, host first, and by whether the event had a counter. */
static int64_t unrest_of(const struct experiment *experiment, const struct outcome *outcome,
                         uint64_t times[2][2])
{
    uint64_t slices[2] = {experiment->slices - outcome->turns, outcome->turns};
    uint64_t sides = experiment->guest.entry ? 2 : 1;
    int64_t unrest = 0;

    for (uint32_t side = 0; side < sides; side++) {
        for (uint32_t counted = 0; counted < 2; counted++)
            unrest =
                MAX(unrest, magnitude(error_of(times[side][counted] * sides * experiment->slices,
                                               outcome->event.time_enabled * slices[counted])));
    }
    return unrest;
}

static struct outcome run_once(const struct experiment *experiment)
{
    static struct scheduled_event events[OVERCOMMIT * PMU_MAX_COUNTERS];
    struct outcome outcome = {0};
    struct scheduler scheduler;
    uint64_t times[2][2] = {{0}};

    for (uint32_t at = 0; at < experiment->events; at++)
        events[at].wanted = experiment->wanted;
    scheduler = scheduler_start(experiment->pmu, events, experiment->events);
    for (uint32_t slice = 0; slice < experiment->slices; slice++) {
        uint64_t before = events[0].time_enabled;

        scheduler_rotate(&scheduler);
        outcome.turns += events[0].on_counter;
        scheduler_run(&scheduler, &experiment->host);
        times[0][events[0].on_counter] += events[0].time_enabled - before;
        before = events[0].time_enabled;
        if (experiment->guest.entry)
            scheduler_run_guest(&scheduler, &experiment->guest, experiment->policy);
        times[1][events[0].on_counter] += events[0].time_enabled - before;
    }
    outcome.event = events[0];
    outcome.time_guest = scheduler.time_guest;
    outcome.unrest = unrest_of(experiment, &outcome, times);
    return outcome;
}

/* Scaling assumes steady work, so the steadiest run is kept. No count has a say in the choice. */
static struct outcome run_steadily(struct experiment *experiment)
{
    struct outcome best = {.unrest = INT64_MAX};
    uint64_t least_count = UINT64_MAX;

    retry_long_while(attempt, attempt < ATTEMPTS_AT_LEAST || best.unrest > STEADY_UNREST) {
        struct outcome outcome = run_once(experiment);

        least_count = MIN(least_count, outcome.event.count);
        if (outcome.unrest < best.unrest)
            best = outcome;
    }
    best.least_count = least_count;
    return best;
}

static uint64_t least_time(const struct experiment *experiment, bool in_guest)
{
    uint64_t least = UINT64_MAX;

    for (uint32_t round = 0; round < CALIBRATIONS; round++) {
        struct experiment brief = *experiment;
        struct outcome outcome;

        brief.slices = 1;
        outcome = run_once(&brief);
        least = MIN(least, in_guest ? outcome.time_guest
                                    : outcome.event.time_enabled - outcome.time_guest);
    }
    return MAX(least, 1);
}

/*
 * Entering a guest takes time too, so its work is sized until both sides take as long. However slow
 * the entry, enough work is left to show in the count if the filter lets it through.
 */
static void balance(struct experiment *experiment)
{
    for (uint32_t round = 0; round < CALIBRATIONS; round++) {
        uint64_t iterations = experiment->guest.argument * least_time(experiment, false) /
                              least_time(experiment, true);

        experiment->guest.argument =
            MIN(MAX(iterations, SLICE_ITERATIONS / 4), UINT64_C(8) * SLICE_ITERATIONS);
    }
}

static int64_t microseconds(uint64_t ticks)
{
    return (int64_t)(ticks * 1000000 / machine.clock_hz);
}

static void measure(struct experiment *experiment, const char *name)
{
    const struct pmu_event *event = &experiment->wanted.event;
    uint64_t per_slice = events_in(event, &workload_plain, SLICE_ITERATIONS);
    struct outcome outcome = run_steadily(experiment);
    int64_t error = error_of(scheduler_estimate(&outcome.event), per_slice * experiment->slices);
    int64_t count_error = error_of(outcome.least_count, per_slice * outcome.turns);

    case_measure((int64_t)outcome.event.count, "events", "%s.count", name);
    case_measure((int64_t)(per_slice * experiment->slices), "events", "%s.truth", name);
    case_measure(microseconds(outcome.event.time_enabled), "us", "%s.enabled", name);
    case_measure(microseconds(outcome.event.time_running), "us", "%s.running", name);
    if (experiment->guest.entry)
        case_measure(microseconds(outcome.time_guest), "us", "%s.guest_time", name);
    case_measure_hundredths(error, "percent", "%s.error", name);

    if (outcome.unrest > 2 * STEADY_UNREST)
        case_note("%s: the slices' times were up to %ld%% uneven, which shows in the error", name,
                  outcome.unrest / 100);

    /* The error depends on time, which nothing promises. The count under it does not. */
    expect_unless_erratum(
        miscount_erratum(experiment->pmu, outcome.event.counter, event, per_slice * outcome.turns,
                         (int64_t)outcome.least_count),
        outcome.turns && magnitude(count_error) <= COUNT_TOLERANCE,
        "%s: expected about %lu %s in the %lu slices on a counter, read %lu, last from %s", name,
        per_slice * outcome.turns, event->name, outcome.turns, outcome.least_count,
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
        balance(&experiment);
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
