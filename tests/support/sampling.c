#include "tests/support/sampling.h"

#include "arch/fault.h"
#include "lib/random.h"

/* As many as the longest loop that is surveyed has steps, so that each gets its share. */
#define SURVEY_PERIODS OPERATIONS_STEPS

static void close_unit(void *context)
{
    struct sampling_unit *unit = context;

    unit->driver->close(unit);
}

struct sampling_unit *need_sampling(struct pmu *pmu)
{
    static struct sampling_unit unit;
    struct fault fault;

    if (!sampling_probe(&unit, pmu) && unit.withheld)
        case_untested(unit.withheld, "%s", unit.description.text);
    if (!unit.driver)
        case_skip("%s", unit.description.text);
    if (!expect_rule(registers_accessible, !access_faulted(&fault),
                     "expected the registers of %s to answer, but %s", unit.description.text,
                     fault_describe(&fault).text))
        case_end();
    if (!unit.driver->open(&unit))
        case_error("no memory for the records of %s", unit.description.text);
    case_defer(close_unit, &unit);
    return &unit;
}

struct sampling_unit *need_sampling_with(struct pmu *pmu, enum sampling_feature feature,
                                         const char *lack)
{
    struct sampling_unit *unit = need_sampling(pmu);

    if (!(unit->features & feature))
        case_skip("%s %s", unit->description.text, lack);
    return unit;
}

const struct pmu_event *need_precise_event(const struct sampling_unit *unit)
{
    if (!unit->branches.counters && !unit->instructions.counters)
        case_skip("no counter can sample branches or instructions precisely");
    return unit->branches.counters ? &unit->branches : &unit->instructions;
}

struct sampling_setup precise_setup(const struct pmu_event *event)
{
    /* As many cycles pass in either period. */
    uint64_t period = PRECISE_PERIOD * (event->meaning == EVENT_INSTRUCTIONS ? 4 : 1);

    return (struct sampling_setup){.event = event,
                                   .counter = lowest_bit(event->counters),
                                   .levels = ALL_LEVELS,
                                   .period = period,
                                   .reload = period,
                                   .capacity = SAMPLING_MAX_RECORDS,
                                   .threshold = SAMPLING_NO_THRESHOLD};
}

struct work precise_work(const struct sampling_unit *unit, const struct workload *workload,
                         enum level level, uint64_t events)
{
    return work_at(level, workload->run, events / events_in(unit->setup.event, workload, 1));
}

void precise_run(struct sampling_unit *unit, enum level level, uint64_t events)
{
    struct work work = precise_work(unit, &workload_plain, level, events);

    unit->driver->run(unit, &work);
}

uint64_t events_for_records(const struct sampling_setup *setup)
{
    return PRECISE_RECORDS * setup->period + setup->period / 2;
}

struct phrase precise_subject(const struct sampling_unit *unit)
{
    return unit->features & SAMPLING_COUNTS_OPERATIONS ? unit->description
                                                       : phrase("counter %u", unit->setup.counter);
}

static bool has_records(const struct sampling_unit *unit, uint32_t expected)
{
    uint32_t count = sampling_count(unit);

    if (unit->features & SAMPLING_COUNTS_OPERATIONS)
        return 2 * count >= expected && count <= 2 * expected;
    return count == expected && (!(unit->features & SAMPLING_FIXED_SIZE) ||
                                 unit->driver->bytes(unit) == expected * unit->record_size);
}

bool expect_records(struct sampling_unit *unit, const struct sampling_setup *setup,
                    enum level level, uint32_t expected)
{
    expected = MIN(expected, unit->most_records);
    for_each_long_attempt(attempt) {
        sampling_program(unit, setup);
        precise_run(unit, level, events_for_records(setup));
        if (has_records(unit, expected)) {
            case_pass_rule(NULL);
            return true;
        }
    }
    if (unit->most_records == 1)
        case_fail("%s: expected %s sample from %lu %s in %s, read %s (%s)",
                  precise_subject(unit).text, expected ? "a" : "no", events_for_records(setup),
                  setup->event->name, level_name(level), expected ? "none" : "one",
                  sampling_describe(unit).text);
    else
        case_fail("%s: expected %u record%s of %lu bytes from %lu %s in %s, but the index "
                  "moved by %lu bytes (%s)",
                  precise_subject(unit).text, expected, plural(expected), unit->record_size,
                  events_for_records(setup), setup->event->name, level_name(level),
                  unit->driver->bytes(unit), sampling_describe(unit).text);
    return false;
}

void check_records(struct sampling_unit *unit, bool every_counter,
                   bool (*check)(const struct sampling_unit *unit, uint32_t number))
{
    const struct pmu_event *events[] = {&unit->branches, &unit->instructions};

    need_precise_event(unit);
    for (size_t at = 0; at < ARRAY_SIZE(events); at++) {
        struct sampling_setup setup = precise_setup(events[at]);

        for_each_bit(counter, events[at]->counters) {
            bool right;

            setup.counter = counter;
            right = expect_records(unit, &setup, cpu_level(), PRECISE_RECORDS);
            for (uint32_t number = 0; right && number < sampling_count(unit); number++)
                right = check(unit, number);
            if (!every_counter)
                break;
        }
    }
}

static bool visit_records(const struct sampling_unit *unit, struct survey *survey, uint32_t most)
{
    uint32_t count = MIN(sampling_count(unit), most);

    for (uint32_t number = 0; number < count && survey->inside < survey->wanted; number++) {
        struct sampling_record record = unit->driver->read(unit, number);

        if (record.unusable)
            continue;
        if (!workload_contains(survey->workload, record.instruction)) {
            survey->outside++;
            survey->last_outside = record.instruction;
            continue;
        }
        survey->inside++;
        if (!survey->visit(survey, unit, &record, number))
            return false;
    }
    return true;
}

void survey_records(struct sampling_unit *unit, struct sampling_setup setup, struct survey *survey)
{
    /* Where the period is exact, the later records of a run can all fall on one instruction. */
    uint32_t each_run =
        unit->features & SAMPLING_COUNTS_OPERATIONS ? MIN(unit->most_records, PRECISE_RECORDS) : 1;
    uint64_t runs = 2 * (survey->wanted / each_run + 1), random = settings.seed;

    sampling_program(unit, &setup);
    for (uint64_t run = 0; run < runs && survey->inside < survey->wanted; run++) {
        uint64_t period = setup.period + random_next(&random) % SURVEY_PERIODS * unit->period_step;
        /* The half is for instructions that fuse into one operation. */
        struct work work =
            precise_work(unit, survey->workload, survey->level,
                         period * (each_run + survey->rejected_periods) + period / 2);

        unit->driver->rearm(unit, period);
        unit->driver->run(unit, &work);
        case_progress("precise", run, runs);
        if (!visit_records(unit, survey, each_run))
            return;
    }
}
