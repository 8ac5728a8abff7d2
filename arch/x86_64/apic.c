#include "arch/x86_64/apic.h"

#include "arch/fault.h"
#include "arch/interrupt.h"
#include "arch/io.h"
#include "arch/wait.h"

#define APIC_BASE_ADDRESS UINT64_C(0x000ffffffffff000)
#define APIC_SVR_ENABLE UINT32_C(0x100)
#define APIC_ICR_PENDING UINT32_C(0x1000)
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

/* True once there is none. */
static bool take_if_accepted(uint32_t vector)
{
    __asm__ volatile("sti; nop; nop; cli" ::: "memory");
    return !(apic_read(APIC_IRR + vector / 32 * 16) & BIT(vector % 32));
}

void apic_withdraw(uint32_t vector)
{
    wait_for(take_if_accepted(vector));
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
