#include "tests/script/access/access.h"

#include "arch/aarch64/apple.h"
#include "lib/script/sysreg_banks.h"

#define BANK_REGISTERS 128
#define SMALLEST_CACHE_LINE 16

/* From sysregs.S: by bank, read or write, and register. */
extern const uint32_t sysreg_routines[][2][BANK_REGISTERS][2];

typedef uint64_t sysreg_routine(uint64_t value);

const uint32_t script_cause_shift = 26;
const uint32_t script_families = FAMILY_ARM | FAMILY_APPLE;
const struct script_firmware script_firmware;

static sysreg_routine *routine_for(uint64_t id, bool write)
{
    static const uint16_t banks[] = {SYSREG_BANKS};
    size_t bank = 0;

    while (bank < ARRAY_SIZE(banks) - 1 && banks[bank] != field(id, 15, 7))
        bank++;
    return (sysreg_routine *)sysreg_routines[bank][write][id % BANK_REGISTERS];
}

uint64_t script_read(uint64_t id)
{
    sysreg_routine *read = routine_for(id, false);

    __asm__ volatile("isb" ::: "memory");
    return read(0);
}

void script_write(uint64_t id, uint64_t value)
{
    sysreg_routine *write = routine_for(id, true);

    __asm__ volatile("isb" ::: "memory");
    write(value);
    __asm__ volatile("isb" ::: "memory");
}

/* A hypervisor emulates the ID registers. At EL0 the read is UNDEFINED, so it faults. */
void script_exits(uint64_t iterations)
{
    __asm__ volatile("1: mrs x9, id_aa64dfr0_el1; sub %0, %0, #1; cbnz %0, 1b"
                     : "+r"(iterations)::"x9");
}

const uint32_t script_exit_instructions = 3;

uint64_t script_count_mask(const struct pmu *pmu, uint32_t slot)
{
    if (slot >= PMU_MAX_COUNTERS || !(pmu->present & BIT(slot)))
        return UINT64_MAX;
    return pmu->counters[slot].mask;
}

/* PSTATE does not mask an interrupt that goes to a higher level, so they go to EL1 meanwhile. */
void script_run_masked(const struct work *work)
{
    uint64_t hcr;

    if (cpu_level() != LEVEL_HYP) {
        level_run(work);
        return;
    }
    hcr = sysreg_read(HCR_EL2);
    sysreg_write(HCR_EL2, hcr & ~(HCR_EL2_IMO | HCR_EL2_FMO));
    level_run(work);
    sysreg_write(HCR_EL2, hcr);
}

void script_reset(void)
{
    if (cpu_level() != LEVEL_HYP || !field(sysreg_read(ID_AA64MMFR0_EL1), 59, 56))
        return;
    sysreg_update(HDFGRTR_EL2, HDFGXTR_PMU, 0);
    sysreg_update(HDFGWTR_EL2, HDFGXTR_PMU, 0);
}

/* Both lines are levels. Apple's has no controller, so it is turned off at the PMU, as Linux does.
 */
bool script_hold_interrupt(enum pmu_family family, struct interruption *interruption)
{
    (void)interruption;
    if (family == FAMILY_APPLE) {
        sysreg_update(PMCR0_EL1, PMCR0_IMODE | PMCR0_IACT, 0);
        return false;
    }
    interrupt_disconnect(&overflow_interrupt);
    return true;
}

void script_sync_code(const void *code, size_t size)
{
    for (size_t at = 0; at < size; at += SMALLEST_CACHE_LINE)
        __asm__ volatile("dc cvau, %0" ::"r"((const char *)code + at) : "memory");
    __asm__ volatile("dsb ish; ic iallu; dsb ish; isb" ::: "memory");
}
