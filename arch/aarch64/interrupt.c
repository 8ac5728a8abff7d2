/* The PMU interrupt that firmware's tables name, at the GIC; or Apple's FIQ. */
#include "arch/interrupt.h"

#include "arch/aarch64/apple.h"
#include "arch/aarch64/gic.h"
#include "arch/wait.h"

/* In one case. Beyond that they count towards a storm. */
#define STALE_AT_MOST 100000

#define PMCR_E BIT(0)
#define MDCR_EL2_HPME BIT(7)
#define SCTLR_NMI BIT(61)
#define NMIS_ALLOWED 16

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
    static char behind[128];

    if (by_fiq())
        return route == ROUTE_NMI ? "Apple's PMU has no NMI route" : NULL;
    if (!cpu_current()->state->gic.private_base)
        return "firmware's tables describe no GIC for this CPU";
    if (!pmu_intid() && *machine.platform.pmu_interrupt_behind) {
        format(behind, sizeof(behind),
               "the PMU interrupt goes through %s, which the image does not program",
               machine.platform.pmu_interrupt_behind);
        return behind;
    }
    if (!pmu_intid())
        return "firmware's tables name no PMU interrupt for this CPU";
    if (route == ROUTE_NMI && !(field(sysreg_read(ID_AA64PFR1_EL1), 39, 36) && gic_has_nmi()))
        return "an NMI needs FEAT_NMI, and a GIC that has it too";
    return NULL;
}

static struct phrase overflow_describe(enum route route)
{
    if (by_fiq())
        return phrase("FIQ, straight from the PMU");
    return phrase("GICv%u INTID %u%s, from %s", machine.platform.irqchip == IRQCHIP_GICV3 ? 3 : 2,
                  pmu_intid(), route == ROUTE_NMI ? " as an NMI" : "",
                  cpu_current()->description->pmu_interrupt_was_probed ? "probing"
                                                                       : machine.platform.source);
}

/* The interrupt is disabled meanwhile. */
static void set_nmi(struct cpu_state *state, bool nmi)
{
    state->overflow_is_nmi = nmi;
    nmis_unmask();
    own_write(SCTLR, (own_read(SCTLR) & ~SCTLR_NMI) | (nmi ? SCTLR_NMI : 0));
    gic_set_nmi(pmu_intid(), nmi);
}

static void overflow_open(enum route route, uint64_t reader)
{
    struct cpu *cpu = cpu_current();

    if (route == ROUTE_NMI)
        set_nmi(cpu->state, true);
    cpu->state->overflow_raised = cpu->state->overflow_stuck = false;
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
    if (cpu_current()->state->overflow_is_nmi)
        set_nmi(cpu_current()->state, false);
}

static bool overflow_raise(void)
{
    if (by_fiq())
        return fiq_raise();
    cpu_current()->state->overflow_raised = true;
    gic_write_bit(GIC_ISPENDR, pmu_intid());
    return true;
}

struct nmi_timing {
    uint64_t reading;
    volatile bool taken;
};

static void on_timed_nmi(struct interruption *interruption, void *context)
{
    struct nmi_timing *timing = context;

    if (!timing->taken)
        timing->reading = interruption->counter;
    timing->taken = true;
}

static bool overflow_read_and_take_nmi(uint64_t reader, uint64_t wait, uint64_t readings[4])
{
    struct nmi_timing timing = {0};
    bool was_pending;

    interrupt_connect(&overflow_interrupt, ROUTE_NMI, on_timed_nmi, &timing, reader, NMIS_ALLOWED);
    nmis_mask();
    overflow_raise();
    spin(wait);
    was_pending = gic_read_bit(GIC_ISPENDR, pmu_intid());
    nmi_read_and_unmask(reader, readings);
    wait_for(timing.taken);
    interrupt_disconnect(&overflow_interrupt);
    readings[3] = timing.reading;
    return was_pending && timing.taken;
}

/* Whether the PMU holds its line high, as the pseudocode's CheckForPMUOverflow() has it. */
static bool pmu_requests_interrupt(void)
{
    uint64_t requests = sysreg_read(PMOVSSET_EL0);
    uint64_t control, partition, reserved;

    requests &= requests ? sysreg_read(PMINTENSET_EL1) : 0;
    if (!requests)
        return false;
    control = sysreg_read(PMCR_EL0);
    if (cpu_level() != LEVEL_HYP)
        return control & PMCR_E;
    partition = sysreg_read(MDCR_EL2);
    reserved = low_bits(field(control, 15, 11)) & ~low_bits(field(partition, 4, 0));
    return (requests & ~reserved && control & PMCR_E) ||
           (requests & reserved && partition & MDCR_EL2_HPME);
}

/* A level reaches the GIC some time after its cause has gone. False if it never does. */
static bool await_line(void)
{
    return wait_for(!gic_read_bit(GIC_ISPENDR, pmu_intid()) || pmu_requests_interrupt());
}

void overflow_take(struct cpu *cpu, struct interruption *interruption)
{
    struct cpu_state *state = cpu->state;
    bool explained = state->overflow_raised || state->overflow_stuck ||
                     !cpu->interrupts[INTERRUPT_OVERFLOW].handler ||
                     cpu->description->pmu_interrupt_edge || pmu_requests_interrupt();

    state->overflow_raised = false;
    if (!explained && cpu->stale_interrupts < STALE_AT_MOST && await_line()) {
        cpu->stale_interrupts++;
    } else if (interrupt_dispatch(cpu, INTERRUPT_OVERFLOW, interruption)) {
        /* Once it has stuck, every further wait would only cost time. */
        state->overflow_stuck = state->overflow_stuck || !await_line();
    } else {
        gic_write_bit(GIC_ICENABLER, pmu_intid());
    }
}

const struct interrupt_source overflow_interrupt = {
    .slot = INTERRUPT_OVERFLOW,
    .unavailable = overflow_unavailable,
    .describe = overflow_describe,
    .raise = overflow_raise,
    .read_and_take_nmi = overflow_read_and_take_nmi,
    .open = overflow_open,
    .close = overflow_close,
};
