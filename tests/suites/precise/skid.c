/*
 * The skid route "precise": the events after the overflowing one, up to the state in the record.
 * An overflow only arms classic PEBS, so this is a measurement. A record that holds no state names
 * only an instruction, so there the work is a sled, in which each address is reached once.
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
/* Every unit can count it, and twice this is well within a sled. */
#define SLED_PERIOD 512
#define SLED_PERIOD_CHOICES 2
#define LEAD_SAMPLES 15

/* False when no record came. */
static bool take_record(struct sampling_unit *unit, struct sampler *sampler, uint64_t period,
                        uint64_t run_on)
{
    struct work work =
        work_at(highest_level_in(unit->setup.levels), workload_launch, (uintptr_t)&sampler->launch);

    sampler->launch.iterations = (period + run_on) / events_in(sampler->event, &workload_plain, 1);
    sampler->sample.preset = unit->driver->rearm(unit, period);
    unit->driver->run(unit, &work);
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
                        struct skid_series *series)
{
    uint64_t position;
    bool placed = take_record(unit, sampler, period, FIRST_RUN_ON) &&
                  record_position(unit, sampler, &position);

    if (!placed && !take_record(unit, sampler, period, RUN_ON_EVENTS))
        series->lost++;
    /* Events that an SMI or a VM exit adds bring the overflow forward. */
    else if (!record_position(unit, sampler, &position) || position < period)
        series->disturbed++;
    else
        histogram_add(series->histogram, position - period);
}

/* The instructions from the end of the period to the first record. False without such a record. */
static bool slide(struct sampling_unit *unit, uint64_t period, int64_t *distance)
{
    const struct sled *sled = unit->driver->sled;
    uint64_t due = unit->driver->run_sled(unit, period);
    struct sampling_record record;

    if (!sampling_count(unit))
        return false;
    record = unit->driver->read(unit, 0);
    if (record.unusable || record.instruction < sled->first || record.instruction >= sled->end)
        return false;
    *distance = (int64_t)((record.instruction - sled->first) / sled->instruction_size + 1 - due);
    return true;
}

/*
 * The write that starts sampling may itself be counted, as any number of operations. That shows as
 * records that typically come early, by the median of a few.
 */
static int64_t measure_lead(struct sampling_unit *unit)
{
    int64_t sorted[LEAD_SAMPLES];

    for (uint32_t taken = 0; taken < LEAD_SAMPLES; taken++) {
        int64_t distance = 0;
        uint32_t at = taken;

        slide(unit, SLED_PERIOD, &distance);
        for (; at && sorted[at - 1] > distance; at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = distance;
    }
    return MAX(-sorted[LEAD_SAMPLES / 2], 0);
}

static void measure_on_sled(struct sampling_unit *unit)
{
    struct skid_series series = series_for(&unit->instructions, "precise");
    struct sampling_setup setup = precise_setup(&unit->instructions);
    uint64_t random = settings.seed;

    sampling_program(unit, &setup);
    series_begin(&series);
    series.entry_cost = measure_lead(unit);
    for (uint64_t done = 0; done < series.samples; done++) {
        uint64_t period =
            SLED_PERIOD + random_next(&random) % SLED_PERIOD_CHOICES * unit->period_step;
        int64_t distance;

        /* An interrupt or a flush in between discards the operation that was chosen. */
        if (slide(unit, period, &distance) && distance + series.entry_cost >= 0)
            histogram_add(series.histogram, (uint64_t)(distance + series.entry_cost));
        else
            series.disturbed++;
        if (done % PROGRESS_EVERY == 0)
            case_progress(series.name.text, done, series.samples);
    }
    if (!series.histogram->samples && series.samples < PRECISE_RECORDS)
        case_skip("every sample was disturbed; try more samples=");
    if (expect(series.histogram->samples,
               "expected a record to name an instruction from 0x%lx to 0x%lx, but none of %lu did "
               "(%s)",
               unit->driver->sled->first, unit->driver->sled->end, series.samples,
               sampling_describe(unit).text))
        series_report(&series, &unit->instructions);
}

CASE(precise, randomised, "a randomised period does not end on the same instruction each time")
{
    struct sampling_unit *unit =
        need_sampling_with(pmu, SAMPLING_RANDOMISES, "does not randomise its period");
    struct sampling_setup setup = precise_setup(&unit->instructions);
    int64_t least = INT64_MAX, most = INT64_MIN, distance;

    case_rule(sample_period_randomised);
    setup.randomised = true;
    sampling_program(unit, &setup);
    /* A unit may draw its next offset only when it takes a sample. */
    slide(unit, SLED_PERIOD, &distance);
    for_each_attempt(attempt) {
        if (slide(unit, SLED_PERIOD, &distance)) {
            least = MIN(least, distance);
            most = MAX(most, distance);
        }
    }
    if (least > most)
        case_skip("no record names an instruction, which precise.skid_instructions reports");
    case_measure(most - least, "instructions", "precise.randomised.spread");
    expect(most > least, "expected the period to vary, but %u records named one instruction (%s)",
           ATTEMPTS_AT_MOST, sampling_describe(unit).text);
}

static void measure_distance(struct sampling_unit *unit, const struct pmu_event *event,
                             uint32_t levels)
{
    struct skid_series series = series_for(event, "precise");
    struct sampling_setup setup = precise_setup(event);
    struct sampler sampler = {
        .pmu = unit->pmu, .event = event, .counter = setup.counter, .workload = &workload_plain};
    uint64_t random = settings.seed;
    uint64_t widest, least;

    if (!event->counters)
        case_skip("no counter can sample %s precisely", event->name);
    widest = unit->pmu->counters[setup.counter].max_period & ~(unit->period_step - 1);
    least = MIN(align_up(MAX(series.period, unit->min_period), unit->period_step),
                widest - PERIOD_CHOICES * unit->period_step);
    setup.reload = widest;
    setup.levels = levels;
    sampling_program(unit, &setup);
    if (!(unit->features & SAMPLING_HOLDS_STATE))
        case_skip("basic records do not hold the workload's position");
    sampler.launch.reader = unit->pmu->counters[setup.counter].reader;
    sampler.launch.loop = workload_plain.loop;

    series_begin(&series);
    series.entry_cost = 0;
    for (uint64_t done = 0; done < series.samples && series.lost < LOSSES_AT_MOST; done++) {
        uint64_t period = least + random_next(&random) % PERIOD_CHOICES * unit->period_step;

        take_sample(unit, &sampler, period, &series);
        if (done % PROGRESS_EVERY == 0)
            case_progress(series.name.text, done, series.samples);
    }
    expect(!series.lost, "counter %u: expected a record for every overflow, but %lu were lost (%s)",
           setup.counter, series.lost, sampling_describe(unit).text);
    /* With long periods, noise may reach most samples; but not that many in a row. */
    expect(series.histogram->samples || series.disturbed < PRECISE_RECORDS ||
               least > RUN_ON_EVENTS / 10,
           "counter %u: expected each record after its overflow, but %lu came early or from "
           "outside the workload (%s)",
           setup.counter, series.disturbed, sampling_describe(unit).text);
    if (series.histogram->samples)
        series_report(&series, event);
    else
        case_skip("every sample was disturbed; try a shorter period=");
}

CASE(precise, skid_instructions, "measure the instructions from an overflow to its record")
{
    struct sampling_unit *unit = need_sampling(pmu);

    case_rule(sample_per_period);
    if (unit->features & SAMPLING_COUNTS_OPERATIONS)
        measure_on_sled(unit);
    else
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
    if (unit->features & SAMPLING_COUNTS_OPERATIONS)
        case_skip("%s samples operations, and no event", unit->description.text);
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
