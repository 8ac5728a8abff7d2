/* Starting AArch64 CPUs, by PSCI or from a spin table. */
#include "arch/aarch64/smp.h"

#include "arch/aarch64/psci.h"
#include "arch/cache.h"

#define MIDR_IMPLEMENTER_AND_PART UINT64_C(0xff00fff0)
/* mmu_switch_el1 and mmu_switch_el2 are both shorter. */
#define MMU_SWITCH_SIZE 256

struct secondary_launch secondary_launch;

uint64_t cpu_kind(void)
{
    return sysreg_read(MIDR_EL1) & MIDR_IMPLEMENTER_AND_PART;
}

const char *cpu_start_prepare(const struct platform_cpu *description)
{
    if (!description->release_address)
        return machine.platform.psci == PSCI_NONE
                   ? "firmware's tables name neither PSCI nor a spin table"
                   : NULL;
    if (machine.borrowed)
        return "the machine is only borrowed, and a CPU cannot go back to its spin table";
    if (description->release_address % sizeof(uint64_t) ||
        !paging_map(description->release_address, sizeof(uint64_t), MAP_MEMORY))
        return "its cpu-release-addr is misaligned or cannot be mapped";
    return NULL;
}

static void describe_launch(struct processor *processor)
{
    struct secondary_launch *launch = &secondary_launch;
    bool at_el2 = cpu_level() == LEVEL_HYP;

    __atomic_store_n(&launch->hardware_id, UINT64_MAX, __ATOMIC_SEQ_CST);
    launch->translation = paging_translation(!at_el2 || vhe_is_on());
    launch->current_el = sysreg_read(CurrentEL);
    launch->hcr_el2 = at_el2 ? sysreg_read(HCR_EL2) : 0;
    launch->fp_traps = at_el2 ? sysreg_read(CPTR_EL2) : sysreg_read(CPACR_EL1);
    launch->processor = processor;
    /* The stack for lower levels serves until smp_main() moves to its own. */
    launch->stack = processor->cpu->state->lower_stack;
    __atomic_store_n(&launch->hardware_id, processor->cpu->description->hardware_id,
                     __ATOMIC_SEQ_CST);
    cache_flush((uintptr_t)launch, sizeof(*launch));
    cache_flush((uintptr_t)secondary_entry, (size_t)(secondary_entry_end - secondary_entry));
    cache_flush((uintptr_t)(at_el2 ? mmu_switch_el2 : mmu_switch_el1), MMU_SWITCH_SIZE);
}

bool cpu_start(struct processor *processor)
{
    static const char *const errors[] = {
        "SUCCESS",    "NOT_SUPPORTED",    "INVALID_PARAMETERS", "DENIED",   "ALREADY_ON",
        "ON_PENDING", "INTERNAL_FAILURE", "NOT_PRESENT",        "DISABLED", "INVALID_ADDRESS"};
    const struct platform_cpu *description = processor->cpu->description;
    int64_t result;

    describe_launch(processor);
    if (description->release_address) {
        *(volatile uint64_t *)description->release_address = (uintptr_t)secondary_entry;
        cache_flush(description->release_address, sizeof(uint64_t));
        __asm__ volatile("sev");
        return true;
    }
    result = psci_call(PSCI_CPU_ON, description->hardware_id, (uintptr_t)secondary_entry, 0);
    if (result)
        processor->problem = phrase("PSCI CPU_ON returned %ld (%s)", result,
                                    (uint64_t)-result < ARRAY_SIZE(errors) ? errors[-result] : "?");
    return !result;
}

void secondary_main(struct processor *processor)
{
    /* The compiler's library uses vector registers, which UEFI opens only on the boot CPU. */
    WRITE_EITHER(cpu_level() == LEVEL_HYP, CPTR_EL2, CPACR_EL1, secondary_launch.fp_traps);
    smp_main(processor);
    if (!processor->cpu->description->release_address)
        psci_call(PSCI_CPU_OFF, 0, 0, 0);
}

void cpu_abandon(const struct cpu *cpu)
{
    /* PSCI has no call that stops another CPU. */
    (void)cpu;
}

bool cpu_has_left(const struct cpu *cpu)
{
    return psci_call(PSCI_AFFINITY_INFO, cpu->description->hardware_id, 0, 0) == PSCI_AFFINITY_OFF;
}
