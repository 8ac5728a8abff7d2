/* IBS interrupts through an entry of AMD's extended local vector table. */
#include "arch/interrupt.h"
#include "arch/x86_64/apic.h"

#define APIC_EXTENDED_LVT(number) (0x500 + 0x10 * (number))

uint32_t extended_lvt_claim(uint32_t number)
{
    uint32_t before = apic_read(APIC_EXTENDED_LVT(number));

    cpu_current()->state->extended_lvt = APIC_EXTENDED_LVT(number);
    apic_write(APIC_EXTENDED_LVT(number), APIC_LVT_MASKED | VECTOR_SAMPLE);
    return before;
}

void extended_lvt_release(uint32_t claimed)
{
    struct cpu_state *state = cpu_current()->state;

    interrupt_disconnect(&sample_interrupt);
    apic_write(state->extended_lvt, claimed);
    state->extended_lvt = 0;
}

static const char *sample_unavailable(enum route route)
{
    (void)route;
    return cpu_current()->state->extended_lvt
               ? NULL
               : "firmware has given IBS no extended LVT entry (IbsCtl), or the APIC is disabled";
}

static struct phrase sample_describe(enum route route)
{
    uint32_t offset = cpu_current()->state->extended_lvt;

    return phrase("extended LVT at APIC offset 0x%x=0x%x, %s delivery", offset, apic_read(offset),
                  route == ROUTE_NMI ? "NMI" : "fixed");
}

static void sample_open(enum route route, uint64_t reader)
{
    struct cpu_state *state = cpu_current()->state;

    (void)reader;
    state->sample_by_nmi = route == ROUTE_NMI;
    apic_write(state->extended_lvt, route == ROUTE_NMI ? APIC_DELIVERY_NMI : VECTOR_SAMPLE);
}

static void sample_close(void)
{
    struct cpu_state *state = cpu_current()->state;

    apic_write(state->extended_lvt, APIC_LVT_MASKED | VECTOR_SAMPLE);
    state->sample_by_nmi = false;
    apic_withdraw(VECTOR_SAMPLE);
}

const struct interrupt_source sample_interrupt = {
    .slot = INTERRUPT_SAMPLE,
    .unavailable = sample_unavailable,
    .describe = sample_describe,
    .open = sample_open,
    .close = sample_close,
};
