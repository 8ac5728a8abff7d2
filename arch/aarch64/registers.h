/* AArch64 system registers. An access recovers from a fault; see arch/fault.h. */
#pragma once

#include "arch/trace.h"

#define SYSREG_NAME(name) #name

/* The compiler picks out PM..., MDCR_EL2 and encodings, and leaves no code for the others. */
static inline __attribute__((always_inline)) struct trace_entry *
sysreg_trace(enum trace_kind kind, const char *name, uint64_t value, struct trace_entry *otherwise)
{
    bool traced = (name[0] == 'P' && name[1] == 'M') || (name[0] == 'M' && name[2] == 'C') ||
                  (name[0] == 'S' && name[1] <= '3');

    return traced ? trace_add(kind, (uintptr_t)name, value) : otherwise;
}

/* `name` is one that the assembler knows, or a macro for an encoding such as S3_3_C9_C4_0. */
#define sysreg_read(name)                                                                          \
    ({                                                                                             \
        struct trace_entry untraced;                                                               \
        struct trace_entry *sysreg_entry =                                                         \
            sysreg_trace(TRACE_NAMED_READ, SYSREG_NAME(name), 0, &untraced);                       \
        uint64_t sysreg_value;                                                                     \
        __asm__ volatile("mrs %0, " SYSREG_NAME(name) : "=r"(sysreg_value)::"memory");             \
        sysreg_entry->value = sysreg_value;                                                        \
    })

/* With the barrier that makes the write take effect before what follows. */
#define sysreg_write(name, value)                                                                  \
    ({                                                                                             \
        uint64_t sysreg_written = (uint64_t)(value);                                               \
        sysreg_trace(TRACE_NAMED_WRITE, SYSREG_NAME(name), sysreg_written, NULL);                  \
        __asm__ volatile("msr " SYSREG_NAME(name) ", %0; isb" ::"r"(sysreg_written) : "memory");   \
    })

#define sysreg_update(name, clear, set)                                                            \
    sysreg_write(name, (sysreg_read(name) & ~(uint64_t)(clear)) | (set))

#define HCR_EL2_FMO BIT(3)
#define HCR_EL2_IMO BIT(4)
#define HCR_EL2_AMO BIT(5)
#define HCR_EL2_RW BIT(31)
#define HCR_EL2_E2H BIT(34)

#define MDCR_EL2_TDE BIT(8)

#define ESR_EC(esr) field(esr, 31, 26)
#define ESR_EC_UNKNOWN 0x00
#define ESR_EC_SVC64 0x15
#define ESR_EC_HVC64 0x16
#define ESR_EC_SYS64 0x18
#define ESR_EC_STEP_LOWER 0x32
#define ESR_EC_STEP_CURRENT 0x33

static inline bool el2_exists(void)
{
    return field(sysreg_read(ID_AA64PFR0_EL1), 11, 8) != 0;
}

static inline bool el3_exists(void)
{
    return field(sysreg_read(ID_AA64PFR0_EL1), 15, 12) != 0;
}

/* From readers.S: routines of four words each, which read one counter into X0. */
extern const uint32_t readers_pmuv3[33][4], reader_none[];

#define HDFGRTR_EL2 S3_4_C3_C1_4
#define HDFGWTR_EL2 S3_4_C3_C1_5
/* In both: the bits that trap a register of PMUv3 when they are set. */
#define HDFGXTR_PMU (0x3ff000 | BIT(57) | BIT(58))
