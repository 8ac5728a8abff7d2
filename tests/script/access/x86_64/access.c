#include "tests/script/access/access.h"

#include "arch/x86_64/apic.h"
#include "arch/x86_64/registers.h"

const uint32_t script_cause_shift = 0;
const uint32_t script_families = FAMILY_X86;
const struct script_firmware script_firmware;

uint64_t script_read(uint64_t id)
{
    uint32_t number = (uint32_t)id;

    __asm__ volatile("lfence" ::: "memory");
    switch (register_space(id)) {
    case SPACE_MSR:
        return msr_read(number);
    case SPACE_RDPMC:
        return rdpmc(number);
    case SPACE_APIC:
        return apic_read(number);
    default:
        return cr4_read() >> number & 1;
    }
}

void script_write(uint64_t id, uint64_t value)
{
    uint32_t number = (uint32_t)id;

    if (register_space(id) == SPACE_MSR)
        msr_write(number, value);
    else if (register_space(id) == SPACE_APIC)
        apic_write(number, (uint32_t)value);
    else
        cr4_write((cr4_read() & ~BIT(number)) | (value ? BIT(number) : 0));
}

const uint32_t script_exit_instructions = 4;

void script_exits(uint64_t iterations)
{
    __asm__ volatile("1: xor %%eax, %%eax; cpuid; dec %0; jnz 1b"
                     : "+D"(iterations)::"eax", "ebx", "ecx", "edx", "cc");
}

uint64_t script_count_mask(const struct pmu *pmu, uint32_t slot)
{
    return slot < PMU_MAX_COUNTERS && pmu->present & BIT(slot) ? pmu->counters[slot].mask
                                                               : UINT64_MAX;
}

void script_run_masked(const struct work *work)
{
    level_run(work);
}

void script_reset(void)
{
    if (!(cr4_read() & CR4_PCE))
        cr4_write(cr4_read() | CR4_PCE);
}

/* A PMI is an edge. LVTPC stays as its delivery left it, for the script to see. */
bool script_hold_interrupt(enum pmu_family family, struct interruption *interruption)
{
    (void)family;
    interruption->leave_masked = true;
    return false;
}

void script_sync_code(const void *code, size_t size)
{
    (void)code;
    (void)size;
    script_exits(1);
}
