/* The overflow interrupt, through the local APIC's LVTPC. */
#include "arch/fault.h"
#include "arch/interrupt.h"
#include "arch/wait.h"
#include "arch/x86_64/apic.h"

#define APIC_ICR_ASSERT UINT32_C(0x4000)
#define NMIS_ALLOWED 16

static const char *overflow_unavailable(enum route route)
{
    (void)route;
    return cpu_current()->state->apic_usable ? NULL : "the local APIC is absent or disabled";
}

static struct phrase overflow_describe(enum route route)
{
    return phrase("%s LVTPC=0x%x, %s delivery",
                  cpu_current()->state->apic_base ? "xAPIC" : "x2APIC", apic_read(APIC_LVTPC),
                  route == ROUTE_NMI ? "NMI" : "fixed");
}

static void overflow_open(enum route route, uint64_t reader)
{
    struct cpu *cpu = cpu_current();

    cpu->entry_reader = reader == READER_NONE ? 0 : reader;
    cpu->state->lvtpc = route == ROUTE_NMI ? APIC_DELIVERY_NMI : VECTOR_PMI;
    apic_write(APIC_LVTPC, cpu->state->lvtpc);
}

static void overflow_close(void)
{
    apic_write(APIC_LVTPC, APIC_LVT_MASKED | VECTOR_PMI);
    apic_withdraw(VECTOR_PMI);
}

static bool overflow_raise(void)
{
    apic_write(APIC_ICR, APIC_ICR_SELF | VECTOR_PMI);
    return true;
}

/*
 * An NMI is held pending only while another is being handled. So a first one is taken, a second is
 * raised from its handler, and an IRET lets that in at a known instruction.
 */
struct nmi_timing {
    uint64_t reader, wait;
    uint64_t *readings;
    bool blocked;
    volatile uint64_t taken_at;
};

static void raise_nmi(void)
{
    uint32_t id = apic_read(APIC_ID);

    /* The shorthand for oneself takes only a fixed interrupt. */
    apic_send(cpu_current()->state->apic_base ? id >> 24 : id, APIC_ICR_ASSERT | APIC_DELIVERY_NMI);
}

static void take_second_nmi(void *context)
{
    struct nmi_timing *timing = context;

    raise_nmi();
    spin(timing->wait);
    nmi_read_and_unblock(timing->reader, timing->readings);
    wait_for(timing->taken_at);
    guard_escape();
}

static void on_timed_nmi(struct interruption *interruption, void *context)
{
    struct nmi_timing *timing = context;

    if (!timing->blocked) {
        timing->blocked = true;
        /* The second NMI reuses this stack, so the first is never returned from. */
        stack_switch(take_second_nmi, timing, (void *)cpu_current()->state->user_stack);
    } else if (!timing->taken_at) {
        timing->taken_at = interruption->pc;
        timing->readings[3] = interruption->counter;
    }
}

static void take_first_nmi(void *unused)
{
    (void)unused;
    raise_nmi();
    spin(LONGEST_DELAY);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the handler writes the readings */
static bool overflow_read_and_take_nmi(uint64_t reader, uint64_t wait, uint64_t readings[4])
{
    struct nmi_timing timing = {.reader = reader, .wait = wait, .readings = readings};
    struct fault crash;

    interrupt_connect(&overflow_interrupt, ROUTE_NMI, on_timed_nmi, &timing, reader, NMIS_ALLOWED);
    if (guard_call(take_first_nmi, &timing, &crash) == GUARD_CRASHED)
        fault_crash(&crash);
    interrupt_disconnect(&overflow_interrupt);
    return timing.taken_at == (uintptr_t)nmi_unblocked;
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
