/* Linux's pseudo-NMI: the kernel masks interrupts by priority, and the PMU's is above the mask. */
#include "arch/aarch64/gic.h"
#include "tests/armv8/sysreg_checks.h"
#include "tests/support/masked_skid.h"

/*
 * The loop masks from 0xb0. A GIC with two Security states may halve these and add 0x80 before it
 * compares them, and each stays on its side of the mask either way.
 */
#define URGENT_PRIORITY 0x20
#define MASKED_PRIORITY 0xc0

extern const struct workload workload_priority_masked;

static void unmask_priorities(void *unused)
{
    (void)unused;
    sysreg_write(ICC_PMR_EL1, GIC_ALL_PRIORITIES);
}

/* The last sample may have left the loop with its mask in place. */
static void set_priority(uint8_t priority)
{
    gic_set_priority(cpu_current()->description->pmu_interrupt, priority);
    unmask_priorities(NULL);
}

static void make_urgent(void)
{
    set_priority(URGENT_PRIORITY);
}

static void make_maskable(void)
{
    set_priority(MASKED_PRIORITY);
}

ARMV8_CASE(skid, priority_masked, "skid below and above a priority mask that is mostly in place")
{
    case_rule(overflow_interrupts);
    need_route(ROUTE_IRQ);
    if (machine.platform.irqchip != IRQCHIP_GICV3)
        case_skip("masking by priority needs a GICv3's ICC_PMR_EL1");
    case_defer(unmask_priorities, NULL);
    measure_masked_skid(pmu, &(struct masked_skid){"low_priority", &workload_priority_masked,
                                                   ROUTE_IRQ, false, make_maskable});
    measure_masked_skid(pmu, &(struct masked_skid){"pseudo_nmi", &workload_priority_masked,
                                                   ROUTE_IRQ, true, make_urgent});
}
