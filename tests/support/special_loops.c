#include "tests/support/special_loops.h"

#include "arch/fault.h"

void visit_by_system_calls(uint64_t visits)
{
    struct work work = work_at(LEVEL_USER, special_return, 0);

    while (visits--)
        level_run(&work);
}

static void fault_in_user_mode(void *unused)
{
    struct work work = work_at(LEVEL_USER, special_page_fault, 0);

    (void)unused;
    level_run(&work);
}

void visit_by_page_faults(uint64_t visits)
{
    struct fault fault;

    while (visits--)
        guard_call(fault_in_user_mode, NULL, &fault);
}
