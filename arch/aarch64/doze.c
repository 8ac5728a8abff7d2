/* Dozing on the virtual timer. WFI ends on a pending interrupt even while interrupts are masked. */
#include "arch/aarch64/gic.h"
#include "arch/workloads/mix.h"

/* The INTID that the Base System Architecture recommends; doze_begin() checks it. */
#define VIRTUAL_TIMER_PPI 27
#define CNTV_CTL_ENABLE BIT(0)
#define ISR_EL1_I BIT(7)
#define PROOF_MICROSECONDS 10000

static uint64_t saved_control, saved_deadline;

static bool interrupt_becomes(bool pending)
{
    uint64_t deadline = clock_after(PROOF_MICROSECONDS);

    while (!!(sysreg_read(ISR_EL1) & ISR_EL1_I) != pending) {
        if (clock_now() >= deadline)
            return false;
    }
    return true;
}

bool doze_begin(void)
{
    if (!cpu_current()->state->gic.private_base)
        return false;
    saved_control = sysreg_read(CNTV_CTL_EL0);
    saved_deadline = sysreg_read(CNTV_CVAL_EL0);
    sysreg_write(CNTV_CVAL_EL0, INT64_MAX);
    sysreg_write(CNTV_CTL_EL0, CNTV_CTL_ENABLE);
    gic_route_here(VIRTUAL_TIMER_PPI, false);
    if (!interrupt_becomes(false))
        return false;
    sysreg_write(CNTV_CVAL_EL0, 0);
    return interrupt_becomes(true);
}

void doze(uint64_t microseconds)
{
    sysreg_write(CNTV_CVAL_EL0, clock_after(microseconds));
    __asm__ volatile("wfi");
}

void doze_end(void)
{
    if (!cpu_current()->state->gic.private_base)
        return;
    gic_write_bit(GIC_ICENABLER, VIRTUAL_TIMER_PPI);
    sysreg_write(CNTV_CVAL_EL0, saved_deadline);
    sysreg_write(CNTV_CTL_EL0, saved_control);
}
