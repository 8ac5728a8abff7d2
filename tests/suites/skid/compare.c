/* How skid changes with the workload, the counter, the period, the privilege level and the route.
 */
#include "tests/support/masked_skid.h"
#include "tests/support/skid_series.h"
#include "tests/support/user_events.h"

/* There are some twenty comparisons, so each gets this share of samples=. */
#define SAMPLES_SHARE 5
#define LONG_PERIOD_FACTOR 10
#define ITERATIONS_PER_CROSSING 20

static struct skid_series comparison(const struct sampler *sampler, const char *route_and_variant)
{
    struct skid_series series = series_for(sampler->event, route_and_variant);

    series.samples = (series.samples + SAMPLES_SHARE - 1) / SAMPLES_SHARE;
    return series;
}

static bool measure(struct skid_series *series, struct sampler *sampler)
{
    if (!series_take(series, sampler)) {
        case_note("%s: no samples", series->name.text);
        return false;
    }
    series_report(series, sampler->event);
    return true;
}

/* Leaves the sampler on a counter that interrupts, if there is one. */
static bool find_counter(struct sampler *sampler)
{
    struct skid_series trial = series_for(sampler->event, "irq");

    trial.period = sampler->pmu->min_period;
    trial.samples = 1;
    trial.may_be_dead = true;
    return series_take_anywhere(&trial, sampler);
}

/* For the events of event=; without any, for instructions, or cycles where only they interrupt. */
static void for_each_event(struct pmu *pmu, bool (*compare)(struct sampler sampler))
{
    struct user_event chosen;
    bool measured = false;
    uint32_t index = 0;

    need_route(ROUTE_IRQ);
    for (; user_event_get(pmu, index, &chosen); index++) {
        struct work where = work_at(highest_level_in(chosen.levels), NULL, 0);
        struct sampler sampler = {
            .pmu = pmu, .event = &chosen.event, .levels = chosen.levels, .where = &where};

        if (!find_counter(&sampler)) {
            if (sampler.sample.outcome == SAMPLE_LOST) {
                case_note("%s interrupts on no counter, which its own case in this suite reports",
                          chosen.event.name);
                continue;
            }
            sampler.counter = lowest_bit(chosen.event.counters);
        }
        measured |= compare(sampler);
    }
    if (!index) {
        struct sampler sampler = {.pmu = pmu, .event = &pmu->events[EVENT_INSTRUCTIONS]};

        if (!find_counter(&sampler)) {
            sampler.event = need_event(pmu, EVENT_CYCLES);
            need_overflows(pmu, sampler.event->counters);
            if (!find_counter(&sampler))
                sampler_expect_one_interrupt(&sampler);
        }
        measured = !case_has_failed() && compare(sampler);
    }
    if (!measured)
        case_skip("no event gave any samples");
}

static bool compare_workloads(struct sampler sampler)
{
    static const struct workload *const workloads[] = {&workload_branchy, &workload_divide,
                                                       &workload_cachemiss, &workload_serialising};
    bool measured = false;

    for (size_t at = 0; at < ARRAY_SIZE(workloads); at++) {
        struct skid_series series =
            comparison(&sampler, phrase("irq.%s", workloads[at]->name).text);

        sampler.workload = workloads[at];
        measured |= measure(&series, &sampler);
    }
    return measured;
}

CASE(skid, workloads, "skid in branch-dense, dividing, cache-missing and serialising loops")
{
    case_rule(counters_count);
    for_each_event(pmu, compare_workloads);
}

static bool compare_counters(struct sampler sampler)
{
    bool measured = false;

    for_each_bit(counter, sampler.event->counters & ~sampler.pmu->no_overflow) {
        struct skid_series series = comparison(&sampler, phrase("irq.ctr%u", counter).text);

        /* The overflow suite reports a counter that never interrupts. */
        series.may_be_dead = true;
        sampler.counter = counter;
        measured |= measure(&series, &sampler);
    }
    return measured;
}

CASE(skid, counters, "skid on each counter")
{
    case_rule(counters_count);
    for_each_event(pmu, compare_counters);
}

static bool compare_periods(struct sampler sampler)
{
    uint64_t longest = sampler.pmu->counters[sampler.counter].max_period / LONG_PERIOD_FACTOR;
    uint64_t periods[] = {sampler.pmu->min_period,
                          MIN(settings.period, longest) * LONG_PERIOD_FACTOR};
    bool measured = false;

    for (size_t at = 0; at < ARRAY_SIZE(periods); at++) {
        struct skid_series series = comparison(&sampler, phrase("irq.period%lu", periods[at]).text);

        series.period = periods[at];
        measured |= measure(&series, &sampler);
    }
    return measured;
}

CASE(skid, periods, "skid at the shortest period, and at ten times period=")
{
    case_rule(counters_count);
    for_each_event(pmu, compare_periods);
}

static bool compare_user(struct sampler sampler)
{
    struct work where = work_at(LEVEL_USER, NULL, 0);
    struct skid_series series = comparison(&sampler, "irq.user");

    sampler.where = &where;
    sampler.levels = level_bit(LEVEL_USER);
    return measure(&series, &sampler);
}

CASE(skid, user, "skid in user mode, with a user-only filter")
{
    case_rule(counters_count);
    for_each_event(pmu, compare_user);
}

CASE(skid, masked, "skid by interrupt, and by NMI, where interrupts are mostly masked")
{
    case_rule(overflow_interrupts);
    need_route(ROUTE_IRQ);
    measure_masked_skid(pmu, &(struct masked_skid){"irq", &workload_masked, .route = ROUTE_IRQ});
    if (!overflow_interrupt.unavailable(ROUTE_NMI))
        measure_masked_skid(
            pmu, &(struct masked_skid){"nmi", &workload_masked, ROUTE_NMI, .passes_mask = true});
}

static bool compare_freeze(struct sampler sampler)
{
    struct skid_series series = series_for(sampler.event, "freeze");

    if (!series_take_frozen(&series, sampler))
        return false;
    series_report(&series, sampler.event);
    return true;
}

CASE(skid, freeze, "what a counter that freezes on overflow adds first, and that it then stays")
{
    case_rule(freeze_stops_counters);
    need_freeze(pmu);
    for_each_event(pmu, compare_freeze);
}

struct crossing {
    struct sampler *sampler;
    uint64_t in_kernel, taken;
};

static struct crossing crossing;

/* Does the work's iterations a few at a time, coming up from user mode in between. */
static void carry_in_pieces(const struct work *work)
{
    const struct sampler *sampler = crossing.sampler;
    bool sampling = work->entry == workload_launch;
    struct work piece = work_at(LEVEL_USER, sampler->workload->run, ITERATIONS_PER_CROSSING);
    uint64_t iterations = sampling ? sampler->launch.iterations : work->argument;

    /* The first piece's length rotates, or the overflow would favour one part of a piece. */
    if (sampling)
        piece.argument -= crossing.taken % ITERATIONS_PER_CROSSING;
    for (uint64_t done = 0; done < iterations && !(sampling && sampler->sample.interrupted);) {
        level_run(&piece);
        done += piece.argument;
        piece.argument = ITERATIONS_PER_CROSSING;
    }
}

static bool note_level(struct sampler *sampler, struct interruption *interruption)
{
    (void)sampler;
    crossing.taken++;
    crossing.in_kernel += interruption->level != LEVEL_USER;
    return false;
}

static bool compare_boundary(struct sampler sampler)
{
    struct work where = {.run_at_level = carry_in_pieces};
    struct skid_series series = comparison(&sampler, "irq.boundary");

    crossing = (struct crossing){.sampler = &sampler};
    sampler.where = &where;
    sampler.levels = level_bit(LEVEL_USER);
    sampler.by_counter_only = true;
    sampler.on_interrupt = note_level;
    if (!series_take(&series, &sampler))
        return false;
    case_measure_hundredths((int64_t)(crossing.in_kernel * 10000 / series.histogram->samples),
                            "percent", "%s.in_kernel", series.name.text);
    case_measure((int64_t)series.histogram->samples, "samples", "%s.samples", series.name.text);
    return true;
}

CASE(skid, boundary, "how often a user-only overflow is delivered in kernel code")
{
    case_rule(counters_count);
    for_each_event(pmu, compare_boundary);
}
