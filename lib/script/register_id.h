/* One number for any register of any architecture. */
#pragma once

#include "lib/bits.h"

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
