/* Precise sampling leaves one record per period, and the record tells the truth. */
#include "tests/support/sampling.h"

SUITE(precise, 90, .needs_firmware = true);

#define PERIODS_TO_FILL 64

CASE_WITH(NULL, CASE_NEEDS_NO_COUNTS, precise, probe,
          "where precise sampling is offered, its registers can be reached")
{
    case_note("%s", need_sampling(pmu)->description.text);
}

static bool check_layout(const struct sampling_unit *unit, uint32_t number)
{
    struct sampling_record record = unit->driver->read(unit, number);

    return expect(!record.size || record.size == unit->record_size,
                  "expected a record to give its size as %lu, read %lu (%s)", unit->record_size,
                  record.size, sampling_describe(unit).text) &&
           expect(!(unit->features & SAMPLING_HOLDS_STATE) ||
                      workload_step_at(&workload_plain, record.pc) >= 0,
                  "expected a record's PC at an instruction from 0x%lx to 0x%lx, read 0x%lx (%s)",
                  workload_plain.loop, workload_plain.end, record.pc, sampling_describe(unit).text);
}

static void check_first_period(struct sampling_unit *unit)
{
    struct sampling_setup setup = precise_setup(need_precise_event(unit));

    for_each_long_attempt(attempt) {
        sampling_program(unit, &setup);
        precise_run(unit, cpu_level(), setup.period / 4);
        if (!sampling_count(unit))
            return;
    }
    case_fail("%s: expected no record from a quarter of a period of %lu, read %u (%s)",
              precise_subject(unit).text, setup.period, sampling_count(unit),
              sampling_describe(unit).text);
}

CASE(precise, records, "each period leaves one record of the format's size")
{
    struct sampling_unit *unit = need_sampling(pmu);

    case_rule(sample_per_period);
    check_records(unit, false, check_layout);
    case_measure((int64_t)unit->record_size, "bytes", "precise.record_size");
    expect(!unit->driver->rest_is_untouched || unit->driver->rest_is_untouched(unit),
           "expected nothing to be written past the last record (%s)",
           sampling_describe(unit).text);
    check_first_period(unit);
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
    int32_t step = workload_step_at(&workload_plain, record.instruction);
    int32_t next = workload_step_at(&workload_plain, record.pc);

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

static bool check_boundary(struct survey *survey, const struct sampling_unit *unit,
                           const struct sampling_record *record, uint32_t number)
{
    (void)number;
    return expect(workload_step_at(survey->workload, record->instruction) >= 0,
                  "expected a record to name the start of an instruction, read 0x%lx (%s)",
                  record->instruction, sampling_describe(unit).text);
}

/* A period of operations can also end just past the loop, but only the last of a run. */
static void check_operation_addresses(struct sampling_unit *unit)
{
    struct survey survey = {.workload = &workload_plain,
                            .level = cpu_level(),
                            .wanted = 4 * PRECISE_RECORDS,
                            .visit = check_boundary};

    survey_records(unit, precise_setup(&unit->instructions), &survey);
    expect(survey.inside > 2 * survey.outside || case_has_failed(),
           "expected records to name instructions from 0x%lx to 0x%lx, but %lu did and %lu did "
           "not, the last with 0x%lx (%s)",
           workload_plain.loop, workload_plain.end, survey.inside, survey.outside,
           survey.last_outside, sampling_describe(unit).text);
}

CASE(precise, eventing_ip, "a record names an instruction that causes the event")
{
    struct sampling_unit *unit =
        need_sampling_with(pmu, SAMPLING_NAMES_INSTRUCTION, "does not name the instruction");

    case_rule(sample_names_instruction);
    if (unit->features & SAMPLING_COUNTS_OPERATIONS)
        check_operation_addresses(unit);
    else
        check_records(unit, false, check_eventing_ip);
}

/* A core may keep the last record's room free. */
CASE(precise, full, "a full buffer takes no more records")
{
    struct sampling_unit *unit = need_sampling(pmu);
    struct sampling_setup setup = precise_setup(need_precise_event(unit));

    case_rule(sample_buffer_limit);
    if (unit->most_records == 1)
        case_skip("%s has no buffer", unit->description.text);
    setup.capacity = PRECISE_RECORDS / 2;
    sampling_program(unit, &setup);
    precise_run(unit, cpu_level(), PERIODS_TO_FILL * setup.period);
    expect(sampling_count(unit) + 1 >= setup.capacity &&
               unit->driver->bytes(unit) <= setup.capacity * unit->record_size &&
               unit->driver->rest_is_untouched(unit),
           "expected the records to end at the absolute maximum, %lu bytes in, but the index moved "
           "by %lu (%s)",
           setup.capacity * unit->record_size, unit->driver->bytes(unit),
           sampling_describe(unit).text);
}

CASE(precise, level_filter, "records come only from the levels that are counted")
{
    struct sampling_unit *unit =
        need_sampling_with(pmu, SAMPLING_LEVEL_FILTER, "samples every level");
    struct sampling_setup setup = precise_setup(need_precise_event(unit));

    case_rule(level_filter);
    case_expect_failure(pmu_erratum(pmu, SYMPTOM_PEBS_IGNORES_RING));
    for_each_bit(counted, cpu_levels()) {
        setup.levels = level_bit((enum level)counted);
        for_each_bit(level, cpu_levels())
            expect_records(unit, &setup, (enum level)level, level == counted ? PRECISE_RECORDS : 0);
    }
}
