/* An access to a System register, and the groups of registers that answer one. */
#pragma once

#include "model/arm/cpu/cpu.h"

/* Bits 20:5 of the instruction. */
#define SYSREG(op0, op1, crn, crm, op2)                                                            \
    ((op0) << 14 | (op1) << 11 | (crn) << 7 | (crm) << 3 | (op2))
#define SYSREG_OP1(name) ((name) >> 11 & 7)
#define SYSREG_CRM(name) ((name) >> 3 & 15)
#define SYSREG_OP2(name) ((name)&7)

struct access {
    unsigned name;
    bool is_read;
    unsigned rt;
    uint64_t value; /* to write */
};

enum verdict {
    ACCESS_NATIVE, /* QEMU carries it out */
    ACCESS_ALLOWED,
    ACCESS_SHARED, /* a write that both the model and QEMU carry out */
    ACCESS_UNDEFINED,
    ACCESS_TRAP_EL1, /* or to EL2 when HCR_EL2.TGE is set */
    ACCESS_TRAP_EL2,
    ACCESS_NEVER_RETURNS,
};

struct register_group {
    bool (*owns)(unsigned name);
    enum verdict (*check)(struct arm_cpu *cpu, const struct access *access);
    uint64_t (*read)(struct arm_cpu *cpu, unsigned name);
    void (*write)(struct arm_cpu *cpu, const struct access *access);
    /* Whether a write starts nothing that needs execution followed. By default, a write of 0. */
    bool (*is_inert)(const struct arm_cpu *cpu, const struct access *access);
};
