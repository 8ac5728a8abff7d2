/*
 * Exceptions. A plugin can neither raise one nor write a System register, so the model makes QEMU
 * take a decoy exception to the right level, then answers reads of ELR and ESR itself.
 */
#pragma once

#include "model/arm/cpu/access.h"

/* ESR_ELx.EC. Where there is a pair, the next value is the same cause without a change of level. */
enum exception_class {
    EC_UNKNOWN = 0x00,
    EC_BRANCH_TARGET = 0x0d,
    EC_SVC = 0x15,
    EC_HVC = 0x16,
    EC_SMC = 0x17,
    EC_SYSTEM_ACCESS = 0x18,
    EC_POINTER_AUTHENTICATION = 0x1c,
    EC_INSTRUCTION_ABORT = 0x20,
    EC_PC_ALIGNMENT = 0x22,
    EC_DATA_ABORT = 0x24,
    EC_SP_ALIGNMENT = 0x26,
    EC_SERROR = 0x2f,
    EC_BREAKPOINT = 0x30,
    EC_SOFTWARE_STEP = 0x32,
    EC_WATCHPOINT = 0x34,
    EC_BRK = 0x3c,
};

/* As software is meant to see it. */
struct exception {
    enum occurrence kind;
    uint64_t syndrome;
    uint64_t return_address;
    uint64_t vector;
    unsigned source_el, target_el;
};

extern const struct register_group exception_registers;

static inline unsigned exception_class(uint64_t syndrome)
{
    return (unsigned)bit_field(syndrome, 31, 26);
}

_Noreturn void exception_raise(struct arm_cpu *cpu, uint64_t pc, enum verdict verdict,
                               const struct access *access);
/* Returns if the FIQ is masked. */
void exception_offer_fiq(struct arm_cpu *cpu, uint64_t pc);

/* QEMU has just taken an exception. */
struct exception exception_entered(struct arm_cpu *cpu, bool is_interrupt, uint64_t from,
                                   uint64_t to, bool after_eret);
/* Whether the instruction at the return address had begun, and did not retire. */
bool exception_stops_instruction(const struct exception *exception);
/* At the start of a block: where execution should really be. */
uint64_t exception_resume(struct arm_cpu *cpu, uint64_t pc, bool after_eret);

/* Gives a general register another value for the rest of the block. */
void exception_borrow_register(struct arm_cpu *cpu, unsigned rt, uint64_t value);
