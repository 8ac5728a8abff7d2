#include "arch/x86_64/apic.h"

#include "arch/fault.h"
#include "arch/interrupt.h"
#include "arch/io.h"
#include "arch/wait.h"

#define APIC_BASE_ADDRESS UINT64_C(0x000ffffffffff000)
#define APIC_SVR_ENABLE UINT32_C(0x100)
#define APIC_ICR_PENDING UINT32_C(0x1000)
#define APIC_ICR_ASSERT UINT32_C(0x4000)
#define NMIS_ALLOWED 16
#define SEND_MICROSECONDS 100000
#define X2APIC_MSR(offset) (0x800 + (offset) / 16)
#define CPUID_1_EDX_APIC BIT(9)

uint32_t apic_read(uint32_t offset)
{
    uint64_t base = cpu_current()->state->apic_base;

    return base ? mmio_read32(base + offset) : (uint32_t)msr_read(X2APIC_MSR(offset));
}

static void write_at(uint64_t base, uint32_t offset, uint32_t value)
{
    if (base)
        mmio_write32(base + offset, value);
    else
        msr_write(X2APIC_MSR(offset), value);
}

void apic_write(uint32_t offset, uint32_t value)
{
    trace_add(TRACE_WRITE, REGISTER_ID(SPACE_APIC, offset), value);
    write_at(cpu_current()->state->apic_base, offset, value);
}

void apic_finish_pmi(const struct cpu_state *state, const struct interruption *interruption)
{
    uint64_t base = state->apic_base;

    /* Intel masks LVTPC on delivery. Unmasking comes last, or Haswell sends another NMI. */
    if (!interruption->leave_masked)
        write_at(base, APIC_LVTPC, state->lvtpc);
    if (interruption->route != ROUTE_NMI)
        write_at(base, APIC_EOI, 0);
}

void apic_send(uint32_t destination, uint32_t command)
{
    uint64_t deadline = clock_after(SEND_MICROSECONDS);

    if (!cpu_current()->state->apic_base) {
        /* A write to an x2APIC register does not wait for earlier stores. */
        __asm__ volatile("mfence; lfence" ::: "memory");
        msr_write(X2APIC_MSR(APIC_ICR), (uint64_t)destination << 32 | command);
        return;
    }
    apic_write(APIC_ICR_HIGH, destination << 24);
    apic_write(APIC_ICR, command);
    while (apic_read(APIC_ICR) & APIC_ICR_PENDING && clock_now() < deadline)
        continue;
}

uint64_t apic_base_register(void)
{
    return cpuid(1, 0).edx & CPUID_1_EDX_APIC ? msr_read(IA32_APIC_BASE) : 0;
}

bool apic_map(void)
{
    uint64_t base = apic_base_register() & APIC_BASE_ADDRESS;

    return !base || paging_map(base, PAGE_SIZE, MAP_DEVICE);
}

void apic_enter(struct cpu_state *state)
{
    uint64_t base = apic_base_register();

    state->apic_usable = base & APIC_BASE_ENABLE;
    state->apic_base = base & APIC_BASE_X2APIC ? 0 : base & APIC_BASE_ADDRESS;
    if (!state->apic_usable)
        return;
    state->firmware.tpr = apic_read(APIC_TPR);
    state->firmware.svr = apic_read(APIC_SVR);
    state->firmware.lvtpc = apic_read(APIC_LVTPC);
    state->firmware.lint0 = apic_read(APIC_LINT0);
    apic_write(APIC_SVR, APIC_SVR_ENABLE | VECTOR_SPURIOUS);
    /* The 8259's interrupts come in here, past the task priority. */
    apic_write(APIC_LINT0, state->firmware.lint0 | APIC_LVT_MASKED);
    /* After the mask: only this write makes an emulated APIC withdraw the 8259's request. */
    apic_write(APIC_TPR, (VECTOR_PMI & 0xf0) - 0x10);
    apic_write(APIC_LVTPC, APIC_LVT_MASKED | VECTOR_PMI);
}

void apic_leave(struct cpu_state *state)
{
    if (!state->apic_usable)
        return;
    apic_write(APIC_LVTPC, state->firmware.lvtpc);
    apic_write(APIC_LINT0, state->firmware.lint0);
    apic_write(APIC_SVR, state->firmware.svr);
    apic_write(APIC_TPR, state->firmware.tpr);
}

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

/* The only way to withdraw an accepted interrupt is to take it. True once there is none. */
static bool take_if_accepted(void)
{
    __asm__ volatile("sti; nop; nop; cli" ::: "memory");
    return !(apic_read(APIC_IRR + VECTOR_PMI / 32 * 16) & BIT(VECTOR_PMI % 32));
}

static void overflow_close(void)
{
    apic_write(APIC_LVTPC, APIC_LVT_MASKED | VECTOR_PMI);
    wait_for(take_if_accepted());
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
