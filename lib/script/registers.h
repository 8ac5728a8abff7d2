/* Registers by the names that their manuals give them. */
#pragma once

#include "lib/format.h"
#include "lib/rule.h"

/* How a register is reached. Its id is the space, above its number there. */
enum register_space {
    SPACE_MSR = 1,
    SPACE_RDPMC,
    SPACE_APIC,
    SPACE_CR4_BIT,
    SPACE_SYSREG,
    SPACE_CSR,
    SPACE_FIRMWARE_COUNTER,
    SPACE_SBI_PMU, /* a function, which is called and not read */
};

#define REGISTER_ID(space, number) ((uint64_t)(space) << 32 | (number))
#define MSR_ID(number) REGISTER_ID(SPACE_MSR, number)
#define SYSREG_NUMBER(op0, op1, crn, crm, op2)                                                     \
    ((op0) << 14 | (op1) << 11 | (crn) << 7 | (crm) << 3 | (op2))
#define SYSREG_ID(...) REGISTER_ID(SPACE_SYSREG, SYSREG_NUMBER(__VA_ARGS__))

static inline enum register_space register_space(uint64_t id)
{
    return (enum register_space)(id >> 32);
}

/* All the names of one count share a slot: its bit in the PMU's masks, or its CSR's on RISC-V. */
#define SLOT_FIRST_FIRMWARE 64
#define SLOTS 128
#define NO_SLOT UINT8_MAX

/* In any letter case. Also by number: 0x38f, rdpmc:0x40000000 or S3_3_C9_C12_0. 0 if unknown. */
uint64_t register_named(const char *name, uint32_t families);

/* What register_named() takes back. */
struct phrase register_name(uint64_t id, uint32_t families);

bool register_has_name(uint64_t id, uint32_t families);
uint8_t register_slot(uint64_t id);
