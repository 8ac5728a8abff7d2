#include "arch/workloads/workload.h"

struct workload_arena workload_arena;
uint64_t workload_scratch[2] __attribute__((aligned(4096)));

static uint32_t step_at(const struct workload *workload, uint64_t pc)
{
    uint32_t step = workload->per_iteration[TALLY_INSTRUCTIONS] - 1;

    /* The first step's offset is 0, which ends the search. */
    while (workload->steps[step].offset > pc - workload->loop)
        step--;
    return step;
}

int32_t workload_step_at(const struct workload *workload, uint64_t address)
{
    uint32_t step = step_at(workload, address);

    return workload_step_address(workload, step) == address ? (int32_t)step : -1;
}

bool workload_step_counts(const struct workload *workload, uint64_t pc, enum tally tally)
{
    uint32_t step = step_at(workload, pc);
    uint32_t branches_after = step + 1 < workload->per_iteration[TALLY_INSTRUCTIONS]
                                  ? workload->steps[step + 1].branches_before
                                  : workload->per_iteration[TALLY_BRANCHES];

    return tally == TALLY_INSTRUCTIONS || branches_after > workload->steps[step].branches_before;
}

uint64_t workload_position(const struct workload *workload, uint64_t pc, uint64_t decrements,
                           enum tally tally)
{
    uint32_t step = step_at(workload, pc);
    /* At the last step the register is already decremented. */
    uint64_t whole = decrements - (step + 1 == workload->per_iteration[TALLY_INSTRUCTIONS]);

    return whole * workload->per_iteration[tally] +
           (tally == TALLY_INSTRUCTIONS ? step : workload->steps[step].branches_before);
}
