/* The CPU that runs this: what the rest of arch/ builds on. */
#include "arch/interrupt.h"
#include "arch/x86_64/state.h"

struct cpu *cpu_current(void)
{
    struct cpu *cpu;

    __asm__ volatile("mov %%gs:%c1, %0" : "=r"(cpu) : "i"(CPU_SELF));
    return cpu;
}

enum level cpu_level(void)
{
    return LEVEL_KERNEL;
}

const char *level_name(enum level level)
{
    return level == LEVEL_USER ? "ring 3" : "ring 0";
}

void cpu_halt(void)
{
    for (;;)
        __asm__ volatile("cli; hlt");
}

void interrupts_unmask(void)
{
    __asm__ volatile("sti" ::: "memory");
}

void interrupts_mask(void)
{
    __asm__ volatile("cli" ::: "memory");
}
