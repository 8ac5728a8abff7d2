/*
 * Skid: the events that retire after the overflowing one and before the interrupt is taken. It is
 * a measurement; what fails here is an interrupt that is early, lost or doubled.
 */
#include "tests/support/skid_series.h"
#include "tests/support/user_events.h"

SUITE(skid, 70);

#define RATE_ITERATIONS 1024

/* The median in another event's units, at the rates that the workload has on average. */
static void report_median_as(struct pmu *pmu, enum event_meaning unit, const char *name,
                             uint64_t median, const struct sampler *sampler)
{
    const struct pmu_event *event = &pmu->events[unit];
    struct work work = work_at(cpu_level(), sampler->workload->run, RATE_ITERATIONS);
    int64_t rate = (int64_t)events_in(event, sampler->workload, RATE_ITERATIONS);

    if (!event_is_exact(event)) {
        if (!event->counters)
            return;
        program_plainly(pmu, lowest_bit(event->counters), event);
        rate = count_on(pmu, lowest_bit(event->counters), &work, INEXACT);
    }
    if (rate > 0)
        case_measure((int64_t)(median * (uint64_t)rate / sampler->per_1024_iterations), event->name,
                     "%s.median_%s", name, event->name);
}

static bool measure_route(struct sampler *sampler, enum route route)
{
    struct skid_series series = series_for(sampler->event, route == ROUTE_NMI ? "nmi" : "irq");
    const char *name = series.name.text;
    uint64_t median;

    sampler->route = route;
    if (!series_take_anywhere(&series, sampler))
        return false;
    median = histogram_percentile(series.histogram, 50);
    series_report(&series, sampler->event);
    report_median_as(sampler->pmu, EVENT_INSTRUCTIONS, name, median, sampler);
    report_median_as(sampler->pmu, EVENT_CYCLES, name, median, sampler);
    case_print("%s: the handler typically reads %ld past the overflow: %lu of skid, %ld of entry",
               name, (int64_t)median + series.entry_cost, median, series.entry_cost);
    publish(RESULT_CHART, .histogram = series.histogram);
    return true;
}

static bool measure_routes(struct sampler *sampler)
{
    return measure_route(sampler, ROUTE_IRQ) &&
           (overflow_interrupt.unavailable(ROUTE_NMI) || measure_route(sampler, ROUTE_NMI));
}

static void measure_generic(struct pmu *pmu, enum event_meaning meaning)
{
    struct sampler sampler = {.pmu = pmu, .event = need_event(pmu, meaning)};

    need_route(ROUTE_IRQ);
    need_overflows(pmu, sampler.event->counters);
    if (measure_routes(&sampler) || case_has_failed())
        return;
    if (sampler.sample.period)
        case_skip("every interrupt came, and none gave a usable sample");
    else
        case_fail("expected %s to advance, read 0 from %s", sampler.event->name,
                  pmu_describe(pmu, sampler.counter).text);
}

CASE(skid, instructions, "the skid of retired instructions, by interrupt and by NMI")
{
    case_rule(counters_count);
    measure_generic(pmu, EVENT_INSTRUCTIONS);
}

CASE(skid, branches, "the skid of retired branches, by interrupt and by NMI")
{
    case_rule(counters_count);
    measure_generic(pmu, EVENT_BRANCHES);
}

CASE(skid, cycles, "the skid of cycles, by interrupt and by NMI")
{
    case_rule(counters_count);
    measure_generic(pmu, EVENT_CYCLES);
}

CASE(skid, events, "the skid of each other event that event= names")
{
    struct user_event chosen;
    bool measured = false;

    case_rule(counters_count);
    for (uint32_t index = 0; user_event_get(pmu, index, &chosen); index++) {
        struct work where = work_at(highest_level_in(chosen.levels), NULL, 0);
        struct sampler sampler = {
            .pmu = pmu, .event = &chosen.event, .levels = chosen.levels, .where = &where};

        if (user_event_has_its_own_case(pmu, &chosen.event, EVENT_CYCLES))
            continue;
        if (measure_routes(&sampler))
            measured = true;
        else
            case_note("%s is too rare in the plain workload; skid.workloads tries the others",
                      chosen.event.name);
    }
    if (!measured)
        case_skip("event= names no further event that the plain workload causes");
}

/* What a handler has to subtract from its reading before it calls the rest skid. */
CASE_WITH(NULL, CASE_MAY_ONLY_REPORT, skid, entry,
          "what taking an interrupt adds to a count before the handler can read it")
{
    bool measured = false;
    bool late = false;

    case_rule(counters_count);
    need_route(ROUTE_IRQ);
    for (uint32_t meaning = 0; meaning <= EVENT_CYCLES; meaning++) {
        const struct pmu_event *event = &pmu->events[meaning];
        uint32_t counter = lowest_bit(event->counters);
        struct entry_cost cost;

        if (!event->counters)
            continue;
        program_plainly(pmu, counter, event);
        cost = measure_entry_cost(pmu, counter, ROUTE_IRQ);
        if (!cost.known)
            continue;
        measured = true;
        late |= cost.raised_late;
        case_measure(cost.events, event->name, "skid.entry.%s", event->name);
        if (meaning == EVENT_BRANCHES) {
            bool is_branch = cost.events > interrupt_entry_branches;

            case_measure(is_branch, "boolean", "skid.entry.counts_as_branch");
            case_print("the interrupt itself %s as a branch",
                       is_branch ? "counts" : "does not count");
        } else if (meaning == EVENT_INSTRUCTIONS) { /* on a wide core, entry may take no cycle */
            expect(cost.events > 0,
                   "counter %u: expected the vector's own %s to count, read %ld from %s", counter,
                   event->name, cost.events, pmu_describe(pmu, counter).text);
        }
        if (overflow_interrupt.unavailable(ROUTE_NMI))
            continue;
        cost = measure_entry_cost(pmu, counter, ROUTE_NMI);
        if (cost.known)
            case_measure(cost.events, event->name, "skid.entry.nmi.%s", event->name);
    }
    if (late)
        case_note("an interrupt that software raises takes a while to become pending");
    if (!measured)
        case_skip("the interrupt cannot be raised without an overflow");
}
