#include "model/arm/qemu/exception.h"

#include "model/core/machine.h"

#define ELR_EL1 SYSREG(3, 0, 4, 0, 1)
#define ESR_EL1 SYSREG(3, 0, 5, 2, 0)
#define OP1_MASK SYSREG(0, 7, 0, 0, 0)
#define OP1_EL2 4
#define OP1_EL12 5

#define HCR_EL2_NV2 BIT64(45)
#define ESR_IL BIT64(25)
#define ESR_STEP_ISV BIT64(24)
#define VECTOR_KIND_MASK 0x180
#define VECTOR_FIQ 0x100
#define VECTOR_SERROR 0x180

#define HVC_0 0xd4000002
#define MRS_XZR_MDCCSR_EL0 0xd533011f

static uint64_t syndrome_of(enum exception_class class)
{
    return (uint64_t) class << 26 | ESR_IL;
}

static uint64_t trap_syndrome(const struct access *access)
{
    uint64_t name = access->name;

    return syndrome_of(EC_SYSTEM_ACCESS) | bit_field(name, 15, 14) << 20 | SYSREG_OP2(name) << 17 |
           SYSREG_OP1(name) << 14 | bit_field(name, 10, 7) << 10 | access->rt << 5 |
           SYSREG_CRM(name) << 1 | access->is_read;
}

static _Noreturn void raise_decoy(struct arm_cpu *cpu, enum exception_class class, uint64_t pc)
{
    cpu->exception.decoy_class = class;
    cpu->attention |= ATTEND_RAISING;
    cpu_jump(cpu, pc);
}

/* A PC alignment fault goes wherever an UNDEFINED instruction would. */
static _Noreturn void decoy_to_default_level(struct arm_cpu *cpu)
{
    raise_decoy(cpu, EC_PC_ALIGNMENT, cpu->exception.pc | 2);
}

/*
 * Swaps the instruction, until the exception is taken, for one that goes to EL2. The model sets
 * QEMU's MDCR_EL2.TDCC for this. Returns if there is no such instruction.
 */
static void decoy_to_el2(struct arm_cpu *cpu)
{
    struct exception_state *state = &cpu->exception;
    bool has_fgt = bit_field(cpu_read(REG_ID_AA64MMFR0_EL1), 59, 56) != 0;
    bool can_trap = has_fgt && (cpu_read(REG_MDCR_EL2) & MDCR_EL2_TDCC);
    uint32_t decoy = can_trap ? MRS_XZR_MDCCSR_EL0 : HVC_0;

    if ((cpu->el == 0 && !can_trap) ||
        !qemu_plugin_translate_vaddr(state->pc, &state->patch_address) ||
        !machine_read_physical(state->patch_address, &state->patched_instruction, sizeof(decoy)))
        return;
    state->patched = machine_write_physical(state->patch_address, &decoy, sizeof(decoy));
    raise_decoy(cpu, can_trap ? EC_SYSTEM_ACCESS : EC_HVC, state->pc);
}

void exception_raise(struct arm_cpu *cpu, uint64_t pc, enum verdict verdict,
                     const struct access *access)
{
    struct exception_state *state = &cpu->exception;

    state->pc = pc;
    state->is_fiq = false;
    state->syndrome = trap_syndrome(access);
    if (verdict == ACCESS_TRAP_EL2 && !cpu->in_host) {
        decoy_to_el2(cpu);
        verdict = ACCESS_UNDEFINED;
    }
    if (verdict == ACCESS_UNDEFINED)
        state->syndrome = syndrome_of(EC_UNKNOWN);
    decoy_to_default_level(cpu);
}

void exception_offer_fiq(struct arm_cpu *cpu, uint64_t pc)
{
    uint64_t hcr = cpu_read(REG_HCR_EL2);
    bool to_el2 = hcr & (HCR_EL2_FMO | HCR_EL2_TGE);
    bool masked = cpu_read(REG_PSTATE) & PSTATE_F;

    if (cpu->el == 2)
        masked = masked || !to_el2;
    else if (to_el2 && !(cpu->in_host && (hcr & HCR_EL2_E2H)))
        masked = false;
    if (masked)
        return;
    cpu->exception.pc = pc;
    cpu->exception.is_fiq = true;
    if (to_el2 && !cpu->in_host)
        decoy_to_el2(cpu);
    else
        decoy_to_default_level(cpu);
}

void exception_borrow_register(struct arm_cpu *cpu, unsigned rt, uint64_t value)
{
    cpu->exception.borrowed = rt;
    cpu->exception.borrowed_value = cpu_read(REG_X0 + rt);
    cpu->attention |= ATTEND_BORROWED;
    cpu_write(REG_X0 + rt, value);
}

uint64_t exception_resume(struct arm_cpu *cpu, uint64_t pc, bool after_eret)
{
    const struct exception_state *state = &cpu->exception;
    const struct forged_entry *forged = &state->forged[cpu->el % COUNT_OF(state->forged)];

    if (cpu->attention & ATTEND_BORROWED)
        cpu_write(REG_X0 + state->borrowed, state->borrowed_value);
    if (cpu->attention & ATTEND_VECTOR)
        pc = state->vector;
    cpu->attention &= ~(unsigned)(ATTEND_BORROWED | ATTEND_VECTOR);
    return after_eret && forged->has_elr && pc == forged->real_elr ? forged->elr : pc;
}

static enum occurrence kind_of(const struct exception *exception, bool is_interrupt)
{
    uint64_t vector_kind = exception->vector & VECTOR_KIND_MASK;

    if (is_interrupt && vector_kind != VECTOR_SERROR)
        return vector_kind == VECTOR_FIQ ? OCC_FIQ : OCC_IRQ;
    if (exception_class(exception->syndrome) == EC_SVC)
        return OCC_SVC;
    return exception_class(exception->syndrome) == EC_HVC ? OCC_HVC : OCC_OTHER_EXCEPTION;
}

/* Another exception may have come first. Then the instruction simply runs again after it. */
static void finish_raising(struct arm_cpu *cpu, struct exception *taken, bool is_interrupt)
{
    struct exception_state *state = &cpu->exception;
    struct forged_entry *forged = &state->forged[taken->target_el];

    cpu->attention &= ~(unsigned)ATTEND_RAISING;
    if (state->patched)
        machine_write_physical(state->patch_address, &state->patched_instruction,
                               sizeof(state->patched_instruction));
    state->patched = false;
    taken->return_address = state->pc;
    if (is_interrupt || exception_class(taken->syndrome) != state->decoy_class)
        return;
    if (state->is_fiq) {
        taken->kind = OCC_FIQ;
        taken->vector = state->vector = taken->vector + VECTOR_FIQ;
        cpu->attention |= ATTEND_VECTOR;
    } else {
        taken->kind = OCC_OTHER_EXCEPTION;
        taken->syndrome = forged->esr = state->syndrome;
        forged->has_esr = true;
    }
}

struct exception exception_entered(struct arm_cpu *cpu, bool is_interrupt, uint64_t from,
                                   uint64_t to, bool after_eret)
{
    bool to_el2 = cpu_current_el() >= 2;
    struct forged_entry *forged = &cpu->exception.forged[to_el2 ? 2 : 1];
    struct exception taken = {
        .syndrome =
            is_interrupt ? syndrome_of(EC_SERROR) : cpu_read(to_el2 ? REG_ESR_EL2 : REG_ESR_EL1),
        .return_address = exception_resume(cpu, from, after_eret),
        .vector = to,
        .source_el = cpu->el,
        .target_el = to_el2 ? 2 : 1,
    };

    if (after_eret)
        taken.source_el = (unsigned)bit_field(cpu_read(to_el2 ? REG_SPSR_EL2 : REG_SPSR_EL1), 3, 2);
    taken.kind = kind_of(&taken, is_interrupt);
    forged->has_esr = false;
    if (cpu->attention & ATTEND_RAISING)
        finish_raising(cpu, &taken, is_interrupt);
    forged->has_elr = taken.return_address != from;
    forged->real_elr = from;
    forged->elr = taken.return_address;
    return taken;
}

bool exception_stops_instruction(const struct exception *exception)
{
    unsigned class = exception_class(exception->syndrome);
    unsigned pair = class & ~1U;

    if (pair == EC_SOFTWARE_STEP)
        return !(exception->syndrome & ESR_STEP_ISV);
    return class != EC_SERROR && pair != EC_INSTRUCTION_ABORT && pair != EC_BREAKPOINT;
}

static bool is_elr(unsigned name)
{
    return (name & ~(unsigned)OP1_MASK) == ELR_EL1;
}

static bool is_elr_or_esr(unsigned name)
{
    unsigned op1 = SYSREG_OP1(name);

    return (op1 == 0 || op1 == OP1_EL2 || op1 == OP1_EL12) &&
           (is_elr(name) || (name & ~(unsigned)OP1_MASK) == ESR_EL1);
}

/* A guest hypervisor runs at EL1, where with NV2 its _EL2 names reach the _EL1 registers. */
static bool is_guest_hypervisors(const struct arm_cpu *cpu, unsigned name)
{
    return cpu->el == 1 && SYSREG_OP1(name) == OP1_EL2 && (cpu_read(REG_HCR_EL2) & HCR_EL2_NV2);
}

static struct forged_entry *entry_named(struct arm_cpu *cpu, unsigned name)
{
    unsigned op1 = SYSREG_OP1(name);

    if (is_guest_hypervisors(cpu, name))
        return &cpu->exception.forged[1];
    return &cpu->exception
                .forged[op1 == OP1_EL2 || (op1 == 0 && cpu_redirects_el1_names(cpu)) ? 2 : 1];
}

static enum verdict check_forged(struct arm_cpu *cpu, const struct access *access)
{
    if (cpu->el < (SYSREG_OP1(access->name) ? 2U : 1U) && !is_guest_hypervisors(cpu, access->name))
        return ACCESS_NATIVE;

    struct forged_entry *forged = entry_named(cpu, access->name);
    bool *is_forged = is_elr(access->name) ? &forged->has_elr : &forged->has_esr;

    *is_forged = *is_forged && access->is_read;
    return *is_forged ? ACCESS_ALLOWED : ACCESS_NATIVE;
}

static uint64_t read_forged(struct arm_cpu *cpu, unsigned name)
{
    return is_elr(name) ? entry_named(cpu, name)->elr : entry_named(cpu, name)->esr;
}

const struct register_group exception_registers = {
    .owns = is_elr_or_esr, .check = check_forged, .read = read_forged};
