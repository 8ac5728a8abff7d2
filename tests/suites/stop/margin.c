/*
 * One margin to use for each event: the longest skid in any workload, at any level, by any route.
 *
 * Nothing bounds a skid, so the advice has a risk. Whatever the distribution, the chance that one
 * more sample exceeds the longest of n is at most 1 in n + 1. Here n counts only the samples from
 * conditions that are about as bad as the worst.
 */
#include "tests/support/guests.h"
#include "tests/support/skid_series.h"
#include "tests/support/user_events.h"

/* Each condition gets this share of samples=, and the worst gets all of it again. */
#define SAMPLES_SHARE 20
#define LEAST_SAMPLES 10
#define LEAST_FINAL_SAMPLES 200
/* An interrupt may find the last event uncounted, and a stop needs one event to step. */
#define SLACK 2
#define MOST_CONDITIONS 24

struct condition {
    const struct workload *workload;
    enum level level;
    enum route route;
    bool in_guest;
    uint64_t samples, median, most;
};

struct advice {
    struct sampler sampler;
    struct phrase name;
    struct condition conditions[MOST_CONDITIONS];
    uint32_t count;
    int64_t entry_cost;
};

/* False if the condition gave no sample. */
static bool take_samples(struct advice *advice, struct condition *condition, uint64_t samples)
{
    struct work where = condition->in_guest ? work_in_guest(LEVEL_KERNEL, NULL, 0)
                                            : work_at(condition->level, NULL, 0);
    struct sampler sampler = advice->sampler;
    struct skid_series series = {.name = advice->name,
                                 .period = sampler.pmu->min_period,
                                 .samples = samples,
                                 .may_be_dead = true};

    sampler.workload = condition->workload;
    sampler.route = condition->route;
    sampler.where = &where;
    sampler.side = condition->in_guest ? SIDE_GUEST : SIDE_BOTH;
    sampler.levels = condition->in_guest ? ALL_LEVELS : level_bit(condition->level);
    /* The first condition finds a counter that interrupts, for all the others. */
    if (!(advice->count ? series_take(&series, &sampler) : series_take_anywhere(&series, &sampler)))
        return false;
    if (!advice->count) {
        advice->sampler.counter = sampler.counter;
        advice->entry_cost = series.entry_cost;
    }
    condition->samples += series.histogram->samples;
    condition->median = histogram_percentile(series.histogram, 50);
    condition->most = MAX(condition->most, series.histogram->max);
    return true;
}

static bool try_condition(struct advice *advice, struct condition condition)
{
    if (!take_samples(advice, &condition, MAX(settings.samples / SAMPLES_SHARE, LEAST_SAMPLES)))
        return false;
    advice->conditions[advice->count++] = condition;
    return true;
}

/* False if the first and plainest condition gives nothing. */
static bool try_conditions(struct advice *advice, uint32_t levels)
{
    static const struct workload *const workloads[] = {&workload_plain, &workload_branchy,
                                                       &workload_divide, &workload_cachemiss,
                                                       &workload_serialising};
    enum level top = highest_level_in(levels);

    for (size_t at = 0; at < ARRAY_SIZE(workloads) && !case_has_failed(); at++) {
        if (!try_condition(advice, (struct condition){workloads[at], top, .route = ROUTE_IRQ}) &&
            !at)
            return false;
        if (top != LEVEL_USER && levels & level_bit(LEVEL_USER))
            try_condition(advice,
                          (struct condition){workloads[at], LEVEL_USER, .route = ROUTE_IRQ});
        if (!overflow_interrupt.unavailable(ROUTE_NMI))
            try_condition(advice, (struct condition){workloads[at], top, .route = ROUTE_NMI});
    }
    return !case_has_failed();
}

static struct condition *worst_of(struct advice *advice)
{
    struct condition *worst = advice->conditions;

    for (struct condition *at = worst; at < advice->conditions + advice->count; at++) {
        if (at->median > worst->median || (at->median == worst->median && at->most > worst->most))
            worst = at;
    }
    return worst;
}

static void advise(struct advice *advice)
{
    struct condition *worst = worst_of(advice);
    const char *name = advice->name.text;
    uint64_t like_worst = 0;
    uint64_t most = 0;

    take_samples(advice, worst, MAX(settings.samples, LEAST_FINAL_SAMPLES));
    for (const struct condition *at = advice->conditions; at < advice->conditions + advice->count;
         at++) {
        most = MAX(most, at->most);
        like_worst += 4 * at->median >= 3 * worst->median ? at->samples : 0;
    }
    case_measure((int64_t)(most + SLACK), "events", "%s.advised_margin", name);
    case_measure((int64_t)like_worst, "samples", "%s.advised_margin.samples", name);
    case_measure((int64_t)(1000000 / (like_worst + 1)), "per_million", "%s.advised_margin.risk",
                 name);
    case_note("%s skids furthest in the %s workload, in %s%s, by %s", advice->sampler.event->name,
              worst->workload->name, worst->in_guest ? "a guest's " : "", level_name(worst->level),
              worst->in_guest             ? "VM exit"
              : worst->route == ROUTE_NMI ? "NMI"
                                          : "interrupt");
}

/* Medians in the plain workload. What a counter adds before it freezes is the hardware's part. */
static void split_excess(struct advice *advice, const struct condition *guest)
{
    struct sampler sampler = advice->sampler;
    struct skid_series frozen = {.name = advice->name,
                                 .period = sampler.pmu->min_period,
                                 .samples = LEAST_SAMPLES,
                                 .may_be_dead = true};
    int64_t whole = (int64_t)advice->conditions[0].median;
    const char *name = advice->name.text;

    if (!sampler.pmu->driver->freeze_on_overflow(sampler.pmu) &&
        series_take_frozen(&frozen, sampler)) {
        int64_t hardware = (int64_t)histogram_percentile(frozen.histogram, 50);

        case_measure(hardware, "events", "%s.excess.hardware", name);
        case_measure(whole - hardware, "events", "%s.excess.interrupt", name);
    } else {
        case_measure(whole, "events", "%s.excess.hardware_and_interrupt", name);
    }
    case_measure(advice->entry_cost, "events", "%s.excess.handler", name);
    if (guest)
        case_measure((int64_t)guest->median - whole, "events", "%s.excess.vm_exit", name);
    pmu_reset(sampler.pmu);
}

static bool advise_on(struct pmu *pmu, const struct pmu_event *event, uint32_t levels,
                      bool has_guest)
{
    struct advice advice = {.sampler = {.pmu = pmu, .event = event},
                            .name = phrase("stop.%.100s", fold_name(event->name).text)};
    bool in_guest;

    if (!try_conditions(&advice, levels))
        return false;
    in_guest =
        has_guest && levels == ALL_LEVELS &&
        try_condition(&advice, (struct condition){&workload_plain, LEVEL_KERNEL, .in_guest = true});
    advise(&advice);
    split_excess(&advice, in_guest ? &advice.conditions[advice.count - 1] : NULL);
    return true;
}

CASE(stop, advised_margin, "the margin that each event needs, in the worst of all conditions")
{
    bool has_guest = pmu->features & PMU_SIDE_FILTER && !try_guest();
    struct user_event chosen;
    bool advised = false;

    case_rule(overflow_interrupts);
    need_route(ROUTE_IRQ);
    for (uint32_t meaning = 0; meaning <= EVENT_BRANCHES; meaning++)
        advised |= advise_on(pmu, &pmu->events[meaning], ALL_LEVELS, has_guest);
    for (uint32_t index = 0; user_event_get(pmu, index, &chosen); index++) {
        if (!user_event_has_its_own_case(pmu, &chosen.event, EVENT_BRANCHES))
            advised |= advise_on(pmu, &chosen.event, chosen.levels, has_guest);
    }
    if (!advised)
        case_skip("neither instructions nor branches interrupt here");
}
