/* Taking an AArch64 CPU over, at EL1 or EL2, and handing it back. */
#include "arch/aarch64/apple.h"
#include "arch/aarch64/gic.h"
#include "arch/aarch64/psci.h"
#include "arch/aarch64/state.h"
#include "arch/fault.h"
#include "arch/interrupt.h"
#include "arch/window.h"

#define LOWER_STACK_SIZE (4 * PAGE_SIZE)

const char *machine_prepare(void)
{
    return gic_map() ? NULL : "the GIC's address in firmware's tables cannot be mapped";
}

struct cpu *cpu_create(uint32_t index, const struct platform_cpu *description)
{
    struct cpu *cpu = pool_take(&machine.pool, sizeof(*cpu), 64);
    struct cpu_state *state = pool_take(&machine.pool, sizeof(*state), 64);
    uint8_t *stack = pool_take_raw(&machine.pool, LOWER_STACK_SIZE, PAGE_SIZE);

    if (!cpu || !state || !stack)
        return NULL;
    *cpu = (struct cpu){.self = cpu,
                        .entry_reader = (uintptr_t)reader_none,
                        .index = index,
                        .description = description,
                        .state = state};
    state->lower_stack = (uintptr_t)stack + LOWER_STACK_SIZE;
    return cpu;
}

static void mmu_switch(const struct translation *translation)
{
    if (cpu_level() == LEVEL_HYP)
        mmu_switch_el2(translation);
    else
        mmu_switch_el1(translation);
}

/* EL1 and EL0 share our map. EL2 takes their interrupts, and EL1 passes it their exceptions. */
static void set_up_el1(struct cpu_state *state)
{
    struct translation translation = paging_translation(true);

    state->firmware.hcr_el2 = sysreg_read(HCR_EL2);
    sysreg_write(HCR_EL2, (state->firmware.hcr_el2 & HCR_EL2_E2H) | HCR_EL2_RW | HCR_EL2_AMO |
                              HCR_EL2_IMO | HCR_EL2_FMO);
    /* Stepping expects TDE clear, and on a CPU that has just started it is UNKNOWN. */
    state->firmware.mdcr_el2 = sysreg_read(MDCR_EL2);
    sysreg_write(MDCR_EL2, state->firmware.mdcr_el2 & ~MDCR_EL2_TDE);
    state->firmware.traps = fine_grained_traps_none();
    fine_grained_traps_exchange(&state->firmware.traps);
    sysreg_write(VTTBR_EL2, 0);
    sysreg_write(VPIDR_EL2, sysreg_read(MIDR_EL1));
    sysreg_write(VMPIDR_EL2, sysreg_read(MPIDR_EL1));
    el1_write(MAIR, translation.mair);
    el1_write(TCR, translation.tcr);
    el1_write(TTBR0, translation.ttbr0);
    el1_write(SCTLR, translation.sctlr);
    el1_write(VBAR, vectors_forwarding);
    __asm__ volatile("tlbi alle1; dsb nsh; isb" ::: "memory");
}

void cpu_enter(struct cpu *cpu)
{
    struct cpu_state *state = cpu->state;
    bool at_el2 = cpu_level() == LEVEL_HYP;
    struct translation translation = paging_translation(!at_el2 || vhe_is_on());

    state->firmware.daif = sysreg_read(DAIF);
    __asm__ volatile("msr daifset, #15" ::: "memory");
    state->firmware.vbar = own_read(VBAR);
    state->firmware.tpidr_el0 = sysreg_read(TPIDR_EL0);
    state->firmware.sp_el0 = sysreg_read(SP_EL0);
    state->firmware.translation =
        (struct translation){own_read(MAIR), own_read(TCR), own_read(TTBR0), own_read(SCTLR)};
    sysreg_write(TPIDR_EL0, cpu);
    own_write(VBAR, at_el2 ? vectors_el2 : vectors_el1);
    mmu_switch(&translation);
    if (at_el2)
        set_up_el1(state);
    gic_enter(&state->gic);
    fiq_enter(&state->fiq);
}

void cpu_leave(void)
{
    struct cpu_state *state = cpu_current()->state;

    interrupts_disconnect_all();
    fiq_leave(&state->fiq);
    gic_leave(&state->gic);
    if (cpu_level() == LEVEL_HYP) {
        /* The rest of it is the PMU driver's. */
        sysreg_update(MDCR_EL2, MDCR_EL2_TDE, state->firmware.mdcr_el2 & MDCR_EL2_TDE);
        fine_grained_traps_exchange(&state->firmware.traps);
        sysreg_write(HCR_EL2, state->firmware.hcr_el2);
    }
    mmu_switch(&state->firmware.translation);
    own_write(VBAR, state->firmware.vbar);
    sysreg_write(SP_EL0, state->firmware.sp_el0);
    sysreg_write(TPIDR_EL0, state->firmware.tpidr_el0);
    sysreg_write(DAIF, state->firmware.daif);
}

struct phrase cpu_identity(void)
{
    return phrase("MIDR 0x%08lx", sysreg_read(MIDR_EL1));
}

struct cpu_model cpu_model(void)
{
    struct cpu_model result = {0};

    format(result.id, sizeof(result.id), "0x%08lx", sysreg_read(MIDR_EL1));
    return result;
}

void(level_run)(const struct work *work)
{
    struct cpu *cpu;
    uint64_t daif;

    if (work->level == cpu_level()) {
        work->entry(work->argument);
        return;
    }
    cpu = cpu_current();
    daif = sysreg_read(DAIF);
    if (work->level == LEVEL_USER)
        sysreg_write(SP_EL0, cpu->state->lower_stack);
    else
        sysreg_write(SP_EL1, cpu->state->lower_stack);
    /* An interrupt would overwrite the return state. */
    interrupts_mask();
    if (cpu->state->overflow_is_nmi)
        nmis_mask();
    own_write(ELR, lower_start);
    own_write(SPSR, daif | (work->level == LEVEL_USER ? PSTATE_EL0T : PSTATE_EL1H));
    stack_call(lower_enter, (void *)work, &cpu->level_stack);
    if (cpu->state->overflow_is_nmi)
        nmis_unmask();
    sysreg_write(DAIF, daif);
}

void machine_reset(bool power_off)
{
    psci_call(power_off ? PSCI_SYSTEM_OFF : PSCI_SYSTEM_RESET, 0, 0, 0);
}
