/* The interrupt of SPE's profiling buffer, which firmware's tables name. */
#include "arch/aarch64/gic.h"
#include "arch/interrupt.h"
#include "arch/wait.h"

static uint32_t spe_intid(void)
{
    return cpu_current()->description->spe_interrupt;
}

static const char *sample_unavailable(enum route route)
{
    if (route == ROUTE_NMI)
        return "the image takes the SPE interrupt only as an IRQ";
    if (!cpu_current()->state->gic.private_base)
        return "firmware's tables describe no GIC for this CPU";
    return spe_intid() ? NULL : "firmware's tables name no SPE interrupt for this CPU";
}

static struct phrase sample_describe(enum route route)
{
    (void)route;
    return phrase("INTID %u, from %s", spe_intid(), machine.platform.source);
}

static void sample_open(enum route route, uint64_t reader)
{
    (void)route, (void)reader;
    gic_route_here(spe_intid(), false);
}

static void sample_close(void)
{
    gic_write_bit(GIC_ICENABLER, spe_intid());
    gic_write_bit(GIC_ICPENDR, spe_intid());
}

/* The line is a level, which reaches the GIC some time after the handler has cleared its cause. */
void sample_take(struct cpu *cpu, struct interruption *interruption)
{
    if (interrupt_dispatch(cpu, INTERRUPT_SAMPLE, interruption))
        wait_for(!gic_read_bit(GIC_ISPENDR, spe_intid()));
    else
        gic_write_bit(GIC_ICENABLER, spe_intid());
}

const struct interrupt_source sample_interrupt = {
    .slot = INTERRUPT_SAMPLE,
    .unavailable = sample_unavailable,
    .describe = sample_describe,
    .open = sample_open,
    .close = sample_close,
};
