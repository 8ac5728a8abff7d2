/* The CPU that runs this: what the rest of arch/ builds on. */
#include "arch/aarch64/state.h"
#include "arch/interrupt.h"
#include "arch/smp.h"

#define MPIDR_AFFINITY UINT64_C(0xff00ffffff)

struct cpu *cpu_current(void)
{
    return (struct cpu *)sysreg_read(TPIDR_EL0);
}

uint64_t cpu_hardware_id(void)
{
    return sysreg_read(MPIDR_EL1) & MPIDR_AFFINITY;
}

enum level cpu_level(void)
{
    return (enum level)field(sysreg_read(CurrentEL), 3, 2);
}

const char *level_name(enum level level)
{
    static const char *const names[LEVEL_COUNT] = {"EL0", "EL1", "EL2"};

    return names[level];
}

void cpu_halt(void)
{
    for (;;)
        __asm__ volatile("msr daifset, #15; wfi");
}

uint64_t clock_now(void)
{
    __asm__ volatile("isb");
    return sysreg_read(CNTVCT_EL0);
}

uint64_t clock_nominal_hz(void)
{
    return sysreg_read(CNTFRQ_EL0);
}

void interrupts_unmask(void)
{
    __asm__ volatile("msr daifclr, #3" ::: "memory");
}

void interrupts_mask(void)
{
    __asm__ volatile("msr daifset, #3" ::: "memory");
}

void cpu_relax(void)
{
    __asm__ volatile("yield" ::: "memory");
}
