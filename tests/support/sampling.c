#include "tests/support/sampling.h"

#include "arch/fault.h"

static void close_unit(void *context)
{
    struct sampling_unit *unit = context;

    unit->driver->close(unit);
}

struct sampling_unit *need_sampling(struct pmu *pmu)
{
    static struct sampling_unit unit;
    struct fault fault;

    if (!sampling_probe(&unit, pmu))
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

void precise_run(const struct sampling_unit *unit, enum level level, uint64_t events)
{
    struct work work = work_at(level, workload_plain.run,
                               events / events_in(unit->setup.event, &workload_plain, 1));
    struct gate gate;

    unit->driver->gate(unit, &gate);
    window_run(&gate, &work);
}

uint64_t events_for_records(const struct sampling_setup *setup)
{
    return PRECISE_RECORDS * setup->period + setup->period / 2;
}

bool expect_records(struct sampling_unit *unit, const struct sampling_setup *setup,
                    enum level level, uint32_t expected)
{
    for_each_long_attempt(attempt) {
        sampling_program(unit, setup);
        precise_run(unit, level, events_for_records(setup));
        if (unit->driver->bytes(unit) == expected * unit->record_size) {
            case_pass_rule(NULL);
            return true;
        }
    }
    case_fail("counter %u: expected %u record%s of %lu bytes from %lu %s in %s, but the index "
              "moved by %lu bytes (%s)",
              setup->counter, expected, plural(expected), unit->record_size,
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
            for (uint32_t number = 0; right && number < PRECISE_RECORDS; number++)
                right = check(unit, number);
            if (!every_counter)
                break;
        }
    }
}
