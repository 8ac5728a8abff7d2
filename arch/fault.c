#include "arch/fault.h"

#include "arch/interrupt.h"
#include "arch/trace.h"

struct guard {
    uintptr_t stack;
    struct fault *crash;
    struct guard *outer;
};

void fault_record_access(const struct fault *fault)
{
    struct cpu *cpu = cpu_current();

    trace_add(TRACE_FAULT, 0, fault->taken_to);
    if (!cpu->access_faults++)
        cpu->access_fault = *fault;
}

bool access_faulted(struct fault *fault)
{
    struct cpu *cpu = cpu_current();

    if (!cpu->access_faults)
        return false;
    if (fault)
        *fault = cpu->access_fault;
    cpu->access_faults = 0;
    return true;
}

enum guard_outcome guard_call(void (*function)(void *), void *argument, struct fault *crash)
{
    struct cpu *cpu = cpu_current();
    struct guard guard = {.crash = crash, .outer = cpu->guard};
    enum guard_outcome outcome;

    cpu->guard = &guard;
    outcome = (enum guard_outcome)stack_call(function, argument, &guard.stack);
    interrupts_mask();
    cpu->guard = guard.outer;
    return outcome;
}

void guard_escape(void)
{
    stack_unwind(cpu_current()->guard->stack, GUARD_ESCAPED);
}

void fault_crash(const struct fault *fault)
{
    struct guard *guard = cpu_current()->guard;

    if (!guard)
        cpu_halt();
    *guard->crash = *fault;
    stack_unwind(guard->stack, GUARD_CRASHED);
}
