/* What the records of a known loop say about its instructions, and how evenly they fall on them. */
#include "tests/support/sampling.h"

/* Enough that each step is all but sure to be among them. */
#define OPERATION_SAMPLES 128

static const char *const kind_names[] = {
    [OPERATION_OTHER] = "no access and no branch",
    [OPERATION_LOAD] = "a load",
    [OPERATION_STORE] = "a store",
    [OPERATION_TAKEN_BRANCH] = "a taken branch",
    [OPERATION_UNTAKEN_BRANCH] = "a branch that is not taken",
};

/* The loop's last branch falls through once, and a record may be of just that. */
static struct sampling_record truth_about(uint32_t step, enum operation_kind read)
{
    switch (step) {
    case STEP_LOAD:
        return (struct sampling_record){.kind = OPERATION_LOAD,
                                        .data_address = (uintptr_t)&workload_scratch[0]};
    case STEP_STORE:
        return (struct sampling_record){.kind = OPERATION_STORE,
                                        .data_address = (uintptr_t)&workload_scratch[1]};
    case STEP_UNTAKEN_BRANCH:
        return (struct sampling_record){.kind = OPERATION_UNTAKEN_BRANCH};
    case STEP_JUMP:
        return (struct sampling_record){
            .kind = OPERATION_TAKEN_BRANCH,
            .target = workload_step_address(&workload_operations, STEP_DECREMENT)};
    case STEP_LOOP_BRANCH:
        return (struct sampling_record){
            .kind = read == OPERATION_UNTAKEN_BRANCH ? read : OPERATION_TAKEN_BRANCH,
            .target = workload_operations.loop};
    default:
        return (struct sampling_record){.kind = OPERATION_OTHER};
    }
}

static bool check_operation(struct survey *survey, const struct sampling_unit *unit,
                            const struct sampling_record *record, uint32_t number)
{
    int32_t found = workload_step_at(survey->workload, record->instruction);
    bool is_branch = record->kind >= OPERATION_TAKEN_BRANCH;
    struct sampling_record truth;
    uint32_t step;

    (void)number;
    /* precise.eventing_ip reports that. */
    if (found < 0)
        return true;
    /* A core may fuse a conditional branch with the step before it, and name either. */
    step = (uint32_t)found + (is_branch && (found == STEP_COMPARE || found == STEP_DECREMENT));
    truth = truth_about(step, record->kind);
    *(uint32_t *)survey->context |= UINT32_C(1) << record->kind;
    return expect(record->kind == truth.kind,
                  "expected the record of 0x%lx to describe %s, read %s (%s)", record->instruction,
                  kind_names[truth.kind], kind_names[record->kind], sampling_describe(unit).text) &&
           expect(!record->target || record->kind != OPERATION_TAKEN_BRANCH ||
                      record->target == truth.target,
                  "expected the branch at 0x%lx to have the target 0x%lx, read 0x%lx (%s)",
                  record->instruction, truth.target, record->target,
                  sampling_describe(unit).text) &&
           expect(!record->data_address || record->data_address == truth.data_address,
                  "expected the access at 0x%lx to have the address 0x%lx, read 0x%lx (%s)",
                  record->instruction, truth.data_address, record->data_address,
                  sampling_describe(unit).text);
}

CASE(precise, operations, "a record's kind, branch target and data address fit its instruction")
{
    struct sampling_unit *unit =
        need_sampling_with(pmu, SAMPLING_DESCRIBES_OPERATION, "does not describe the operation");
    struct sampling_setup setup = precise_setup(&unit->instructions);
    uint32_t kinds_seen = 0;
    struct survey survey = {.workload = &workload_operations,
                            .level = cpu_level(),
                            .wanted = OPERATION_SAMPLES,
                            .visit = check_operation,
                            .context = &kinds_seen};

    case_rule(sample_describes_operation);
    setup.period = unit->min_period;
    setup.randomised = unit->features & SAMPLING_RANDOMISES;
    survey_records(unit, setup, &survey);
    if (!kinds_seen)
        case_skip("no record names an instruction of the loop, which precise.eventing_ip reports");
    case_measure(count_bits(kinds_seen), "kinds", "precise.operations.seen");
}

static bool tally_step(struct survey *survey, const struct sampling_unit *unit,
                       const struct sampling_record *record, uint32_t number)
{
    int32_t step = workload_step_at(survey->workload, record->instruction);

    (void)unit, (void)number;
    if (step >= 0)
        ((uint64_t *)survey->context)[step]++;
    return true;
}

/* Every step runs as often as every other, so an unbiased sampler gives each the same share. */
CASE_WITH(NULL, CASE_ONLY_REPORTS, precise, bias,
          "how unevenly samples fall on the instructions of a loop")
{
    struct sampling_unit *unit =
        need_sampling_with(pmu, SAMPLING_NAMES_INSTRUCTION, "does not name the instruction");
    struct sampling_setup setup = precise_setup(&unit->instructions);
    uint64_t on_step[OPERATIONS_STEPS] = {0}, least = UINT64_MAX, most = 0;
    struct survey survey = {.workload = &workload_operations,
                            .level = cpu_level(),
                            .wanted = settings.samples,
                            .visit = tally_step,
                            .context = on_step};
    char shares[128] = "";

    if (!unit->instructions.counters)
        case_skip("no counter can sample instructions precisely");
    setup.period = unit->min_period;
    setup.randomised = unit->features & SAMPLING_RANDOMISES;
    survey_records(unit, setup, &survey);
    if (!survey.inside)
        case_skip("no record names an instruction of the loop, which precise.eventing_ip reports");
    for (uint32_t step = 0; step < OPERATIONS_STEPS; step++) {
        uint64_t share = on_step[step] * OPERATIONS_STEPS * 100 / survey.inside;

        least = MIN(least, share);
        most = MAX(most, share);
        format_append(shares, sizeof(shares), " %lu", share);
    }
    case_print("each instruction's samples, in percent of an even share:%s", shares);
    case_measure((int64_t)least, "percent", "precise.bias.least");
    case_measure((int64_t)most, "percent", "precise.bias.most");
    case_measure((int64_t)survey.inside, "samples", "precise.bias.samples");
}
