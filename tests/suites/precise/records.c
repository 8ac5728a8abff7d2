/* Precise sampling leaves one record per period, and the record tells the truth. */
#include "tests/support/sampling.h"

SUITE(precise, 90);

CASE_WITH(NULL, CASE_NEEDS_NO_COUNTS, precise, probe,
          "where precise sampling is offered, its registers can be reached")
{
    case_note("%s", need_sampling(pmu)->description.text);
}

/* The step of the plain workload that starts at an address, or -1. */
static int32_t step_at(uint64_t address)
{
    for (uint32_t step = 0; step < workload_plain.per_iteration[TALLY_INSTRUCTIONS]; step++) {
        if (workload_plain.loop + workload_plain.steps[step].offset == address)
            return (int32_t)step;
    }
    return -1;
}

static bool check_layout(const struct sampling_unit *unit, uint32_t number)
{
    struct sampling_record record = unit->driver->read(unit, number);

    return expect(!record.size || record.size == unit->record_size,
                  "expected a record to give its size as %lu, read %lu (%s)", unit->record_size,
                  record.size, sampling_describe(unit).text) &&
           expect(!(unit->features & SAMPLING_HOLDS_STATE) || step_at(record.pc) >= 0,
                  "expected a record's PC at an instruction from 0x%lx to 0x%lx, read 0x%lx (%s)",
                  workload_plain.loop, workload_plain.end, record.pc, sampling_describe(unit).text);
}

CASE(precise, records, "each period leaves one record of the format's size")
{
    struct sampling_unit *unit = need_sampling(pmu);

    case_rule(sample_per_period);
    check_records(unit, false, check_layout);
    case_measure((int64_t)unit->record_size, "bytes", "precise.record_size");
    expect(unit->driver->rest_is_untouched(unit),
           "expected nothing to be written past the last record (%s)",
           sampling_describe(unit).text);
}

/*
 * The plain workload's only branch is its last step. A core may fuse it with the step before,
 * retire the two as one, and name either.
 */
static bool check_eventing_ip(const struct sampling_unit *unit, uint32_t number)
{
    struct sampling_record record = unit->driver->read(unit, number);
    int32_t last = (int32_t)workload_plain.per_iteration[TALLY_INSTRUCTIONS] - 1;
    bool on_branches = unit->setup.event->meaning == EVENT_BRANCHES;
    int32_t step = step_at(record.instruction);
    int32_t next = step_at(record.pc);

    if (!expect(step >= (on_branches ? last - 1 : 0),
                "expected a record to name one of the %s from 0x%lx to 0x%lx, read 0x%lx (%s)",
                unit->setup.event->name, workload_plain.loop, workload_plain.end,
                record.instruction, sampling_describe(unit).text))
        return false;
    return expect(!(unit->features & SAMPLING_STATE_IS_AFTER) ||
                      !(unit->features & SAMPLING_HOLDS_STATE) ||
                      next == (step == last ? 0 : step + 1) || (step == last - 1 && !next),
                  "expected the PC at the instruction after 0x%lx, read 0x%lx (%s)",
                  record.instruction, record.pc, sampling_describe(unit).text);
}

CASE(precise, eventing_ip, "a record names an instruction that causes the event")
{
    struct sampling_unit *unit = need_sampling(pmu);

    case_rule(sample_names_instruction);
    if (!(unit->features & SAMPLING_NAMES_INSTRUCTION))
        case_skip("%s does not name the instruction", unit->description.text);
    check_records(unit, false, check_eventing_ip);
}

/* A core may keep the last record's room free. */
CASE(precise, full, "a full buffer takes no more records")
{
    struct sampling_unit *unit = need_sampling(pmu);
    struct sampling_setup setup = precise_setup(need_precise_event(unit));

    case_rule(sample_buffer_limit);
    setup.capacity = PRECISE_RECORDS / 2;
    sampling_program(unit, &setup);
    precise_run(unit, cpu_level(), events_for_records(&setup));
    expect(sampling_count(unit) + 1 >= setup.capacity && sampling_count(unit) <= setup.capacity &&
               unit->driver->rest_is_untouched(unit),
           "expected the records to end at the absolute maximum, %lu bytes in, but the index moved "
           "by %lu (%s)",
           setup.capacity * unit->record_size, unit->driver->bytes(unit),
           sampling_describe(unit).text);
}

CASE(precise, level_filter, "records come only from the levels that are counted")
{
    struct sampling_unit *unit = need_sampling(pmu);
    struct sampling_setup setup = precise_setup(need_precise_event(unit));

    case_rule(level_filter);
    case_expect_failure(pmu_erratum(pmu, SYMPTOM_PEBS_IGNORES_RING));
    for_each_bit(counted, cpu_levels()) {
        setup.levels = level_bit((enum level)counted);
        for_each_bit(level, cpu_levels())
            expect_records(unit, &setup, (enum level)level, level == counted ? PRECISE_RECORDS : 0);
    }
}
