/* The CPU that runs this: what the rest of arch/ builds on. */
#include "arch/interrupt.h"
#include "arch/riscv64/state.h"

struct cpu *cpu_current(void)
{
    return (struct cpu *)csr_read(sscratch);
}

enum level cpu_level(void)
{
    return LEVEL_KERNEL;
}

const char *level_name(enum level level)
{
    return level == LEVEL_USER ? "U-mode" : "S-mode";
}

void cpu_halt(void)
{
    csr_write(sie, 0);
    for (;;)
        __asm__ volatile("wfi");
}

uint64_t clock_now(void)
{
    return csr_read(time);
}

uint64_t clock_nominal_hz(void)
{
    return machine.platform.timebase_hz;
}

void interrupts_unmask(void)
{
    csr_set(sstatus, SSTATUS_SIE);
}

void interrupts_mask(void)
{
    csr_clear(sstatus, SSTATUS_SIE);
}
