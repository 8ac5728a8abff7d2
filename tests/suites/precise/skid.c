/*
 * The skid route "precise": the events after the overflowing one, up to the state in the record.
 * An overflow only arms classic PEBS, so this is a measurement.
 */
#include "lib/random.h"
#include "tests/support/loop_events.h"
#include "tests/support/sampling.h"
#include "tests/support/skid_series.h"
#include "tests/support/user_events.h"

#define FIRST_RUN_ON 128
/* A multiple of the plain workload's length, so that the overflow falls on each of its steps. */
#define PERIOD_CHOICES 5
#define PROGRESS_EVERY 16

/* False when no record came. */
static bool take_record(struct sampling_unit *unit, struct sampler *sampler, uint64_t period,
                        uint64_t run_on)
{
    struct work work =
        work_at(highest_level_in(unit->setup.levels), workload_launch, (uintptr_t)&sampler->launch);

    sampler->launch.iterations = (period + run_on) / events_in(sampler->event, &workload_plain, 1);
    sampler->sample.preset = unit->driver->rearm(unit, period);
    window_run(&sampler->gate, &work);
    return sampling_count(unit);
}

static bool record_position(const struct sampling_unit *unit, const struct sampler *sampler,
                            uint64_t *events)
{
    struct sampling_record record = unit->driver->read(unit, 0);

    return sampler_position(sampler, &(struct interruption){.pc = record.pc, .loop = record.loop},
                            events);
}

static void take_sample(struct sampling_unit *unit, struct sampler *sampler, uint64_t period,
                        struct skid_series *distribution)
{
    uint64_t position;
    bool placed = take_record(unit, sampler, period, FIRST_RUN_ON) &&
                  record_position(unit, sampler, &position);

    if (!placed && !take_record(unit, sampler, period, RUN_ON_EVENTS))
        distribution->lost++;
    /* Events that an SMI or a VM exit adds bring the overflow forward. */
    else if (!record_position(unit, sampler, &position) || position < period)
        distribution->disturbed++;
    else
        histogram_add(distribution->histogram, position - period);
}

static void measure_distance(struct sampling_unit *unit, const struct pmu_event *event,
                             uint32_t levels)
{
    struct skid_series distribution = distribution_for(event, "precise");
    struct sampling_setup setup = precise_setup(event);
    struct sampler sampler = {
        .pmu = unit->pmu, .event = event, .counter = setup.counter, .workload = &workload_plain};
    uint64_t random = settings.seed;
    uint64_t widest, least;

    if (!event->counters)
        case_skip("no counter can sample %s precisely", event->name);
    widest = unit->pmu->counters[setup.counter].max_period & ~(unit->period_step - 1);
    least = MIN(align_up(MAX(distribution.period, unit->min_period), unit->period_step),
                widest - PERIOD_CHOICES * unit->period_step);
    setup.reload = widest;
    setup.levels = levels;
    sampling_program(unit, &setup);
    if (!(unit->features & SAMPLING_HOLDS_STATE))
        case_skip("basic records do not hold the workload's position");
    unit->driver->gate(unit, &sampler.gate);
    sampler.launch.reader = unit->pmu->counters[setup.counter].reader;
    sampler.launch.loop = workload_plain.loop;

    distribution_begin(&distribution);
    distribution.entry_cost = 0;
    for (uint64_t done = 0; done < distribution.samples && distribution.lost < LOSSES_AT_MOST;
         done++) {
        uint64_t period = least + random_next(&random) % PERIOD_CHOICES * unit->period_step;

        take_sample(unit, &sampler, period, &distribution);
        if (done % PROGRESS_EVERY == 0)
            case_progress(distribution.name.text, done, distribution.samples);
    }
    expect(!distribution.lost,
           "counter %u: expected a record for every overflow, but %lu were lost (%s)",
           setup.counter, distribution.lost, sampling_describe(unit).text);
    /* With long periods, noise may reach most samples; but not that many in a row. */
    expect(distribution.histogram->samples || distribution.disturbed < PRECISE_RECORDS ||
               least > RUN_ON_EVENTS / 10,
           "counter %u: expected each record after its overflow, but %lu came early or from "
           "outside the workload (%s)",
           setup.counter, distribution.disturbed, sampling_describe(unit).text);
    if (distribution.histogram->samples)
        distribution_report(&distribution, event);
    else
        case_skip("every sample was disturbed; try a shorter period=");
}

CASE(precise, skid_instructions, "measure the instructions from an overflow to its record")
{
    struct sampling_unit *unit = need_sampling(pmu);

    case_rule(sample_per_period);
    measure_distance(unit, &unit->instructions, ALL_LEVELS);
}

CASE(precise, skid_branches, "measure the branches from an overflow to its record")
{
    struct sampling_unit *unit = need_sampling(pmu);

    case_rule(sample_per_period);
    measure_distance(unit, &unit->branches, ALL_LEVELS);
}

/* No vendor promises a record for an event that its file does not call precise. */
static bool leaves_records(struct sampling_unit *unit, const struct user_event *chosen)
{
    struct sampling_setup setup = precise_setup(&chosen->event);

    setup.levels = chosen->levels;
    sampling_program(unit, &setup);
    precise_run(unit, highest_level_in(chosen->levels), events_for_records(&setup));
    return sampling_count(unit);
}

CASE(precise, skid_events, "the same for each other event that event= names")
{
    struct sampling_unit *unit = need_sampling(pmu);
    struct user_event chosen;
    bool measured = false;

    case_rule(sample_per_period);
    for (uint32_t index = 0; user_event_get(pmu, index, &chosen); index++) {
        if (user_event_has_its_own_case(pmu, &chosen.event, EVENT_BRANCHES))
            continue;
        chosen.event.counters &= unit->branches.counters | unit->instructions.counters;
        if (chosen.event.counters &&
            fit_event_to_loop(pmu, &chosen.event, highest_level_in(chosen.levels)) &&
            leaves_records(unit, &chosen)) {
            measure_distance(unit, &chosen.event, chosen.levels);
            measured = true;
        } else {
            case_note("%s leaves no record that can be placed in the loop", chosen.event.name);
        }
        unit->driver->close(unit);
        unit->driver->open(unit);
    }
    if (!measured)
        case_skip("event= names no further event that can be sampled precisely");
}
