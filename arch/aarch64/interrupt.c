/* The PMU interrupt that firmware's tables name, at the GIC; or Apple's FIQ. */
#include "arch/interrupt.h"

#include "arch/aarch64/apple.h"
#include "arch/aarch64/gic.h"

static bool by_fiq(void)
{
    return cpu_current()->state->fiq.from_pmu;
}

static uint32_t pmu_intid(void)
{
    return cpu_current()->description->pmu_interrupt;
}

static const char *overflow_unavailable(enum route route)
{
    if (route == ROUTE_NMI)
        return "the PMU interrupt has no NMI route on Arm";
    if (by_fiq())
        return NULL;
    if (!cpu_current()->state->gic.private_base)
        return "firmware's tables describe no GIC for this CPU";
    if (pmu_intid() < GIC_FIRST_PPI || pmu_intid() >= GIC_FIRST_SPECIAL)
        return "firmware's tables name no PMU interrupt for this CPU";
    return NULL;
}

static struct phrase overflow_describe(enum route route)
{
    (void)route;
    if (by_fiq())
        return phrase("FIQ, straight from the PMU");
    return phrase("GICv%u INTID %u, from %s", machine.platform.irqchip == IRQCHIP_GICV3 ? 3 : 2,
                  pmu_intid(), machine.platform.source);
}

static void overflow_open(enum route route, uint64_t reader)
{
    struct cpu *cpu = cpu_current();

    (void)route;
    cpu->entry_reader = reader == READER_NONE ? (uintptr_t)reader_none : reader;
    if (by_fiq())
        fiq_open();
    else
        gic_route_here(pmu_intid(), cpu->description->pmu_interrupt_edge);
}

static void overflow_close(void)
{
    cpu_current()->entry_reader = (uintptr_t)reader_none;
    if (by_fiq()) {
        fiq_close();
        return;
    }
    gic_write_bit(GIC_ICENABLER, pmu_intid());
    gic_write_bit(GIC_ICPENDR, pmu_intid());
}

static bool overflow_raise(void)
{
    if (by_fiq())
        return fiq_raise();
    gic_write_bit(GIC_ISPENDR, pmu_intid());
    return true;
}

const struct interrupt_source overflow_interrupt = {
    .slot = INTERRUPT_OVERFLOW,
    .unavailable = overflow_unavailable,
    .describe = overflow_describe,
    .raise = overflow_raise,
    .open = overflow_open,
    .close = overflow_close,
};
