/* Arm PMUv3, through v3p9. */
#pragma once

#include "arch/aarch64/registers.h"
#include "pmu/pmu.h"

/* ID_AA64DFR0_EL1.PMUVer, a PMU's `version`. */
enum {
    PMUV3 = 1,
    PMUV3P1 = 4,
    PMUV3P4 = 5,
    PMUV3P5 = 6,
    PMUV3P7 = 7,
    PMUV3P8 = 8,
    PMUV3P9 = 9,
    PMU_IMPLEMENTATION_DEFINED = 15,
};

#define ARMV8_CYCLE_COUNTER 31
#define ARMV8_INSTRUCTION_COUNTER 32
#define ARMV8_EXTENDED_EVENTS 0x4000

#define PMUACR_EL1 S3_0_C9_C14_4
#define PMZR_EL0 S3_3_C9_C13_4
#define PMICNTR_EL0 S3_3_C9_C4_0
#define PMICFILTR_EL0 S3_3_C9_C6_0

#define PMCR_E BIT(0)
#define PMCR_P BIT(1)
#define PMCR_C BIT(2)
#define PMCR_D BIT(3)
#define PMCR_DP BIT(5)
#define PMCR_LC BIT(6)
#define PMCR_LP BIT(7)
#define PMCR_FZO BIT(9)
#define PMCR_N(pmcr) field(pmcr, 15, 11)

#define PMEVTYPER_M BIT(26)
#define PMEVTYPER_NSH BIT(27)
#define PMEVTYPER_NSU BIT(28)
#define PMEVTYPER_NSK BIT(29)
#define PMEVTYPER_U BIT(30)
#define PMEVTYPER_P BIT(31)

#define PMUSERENR_EN BIT(0)
#define PMUSERENR_SW BIT(1)
#define PMUSERENR_CR BIT(2)
#define PMUSERENR_ER BIT(3)
#define PMUSERENR_UEN BIT(4)
#define PMUSERENR_IR BIT(5)

#define MDCR_EL2_HPMN UINT64_C(0x1f)
#define MDCR_EL2_TPMCR BIT(5)
#define MDCR_EL2_TPM BIT(6)
#define MDCR_EL2_HPME BIT(7)
#define MDCR_EL2_HPMD BIT(17)
#define MDCR_EL2_HCCD BIT(23)
#define MDCR_EL2_HLP BIT(26)
#define MDCR_EL2_HPMFZO BIT(29)

/* The first entries of a PMU's `saved`; a type and a count per counter follow. */
enum {
    SAVED_PMCR,
    SAVED_PMCNTEN,
    SAVED_PMINTEN,
    SAVED_PMOVS,
    SAVED_PMUSERENR,
    SAVED_PMSELR,
    SAVED_MDCR_EL2,
    SAVED_PMUACR,
    SAVED_COUNTERS,
};

extern const struct pmu_driver armv8_driver;

bool armv8_enumerate(struct pmu *pmu);

/* The GIC line that follows the overflow flag, or 0. Needs a GIC, and leaves the PMU reset. */
uint32_t armv8_find_wired_interrupt(struct pmu *pmu);
void armv8_adopt_wired_interrupt(struct pmu *pmu);
void armv8_open_trapped(struct pmu *pmu);

/* Whether PMCEID0_EL0 or PMCEID1_EL0 offers a common event. */
bool armv8_has_event(uint32_t code);

/* PMEVTYPERn_EL0, PMCCFILTR_EL0 or PMICFILTR_EL0 and the count, by direct access. Any index works.
 */
uint64_t armv8_type_read(uint32_t counter);
void armv8_type_write(uint32_t counter, uint64_t value);
uint64_t armv8_count_read(uint32_t counter);
void armv8_count_write(uint32_t counter, uint64_t value);

static inline uint64_t armv8_type_id(uint32_t counter)
{
    return counter == ARMV8_INSTRUCTION_COUNTER ? SYSREG_ID(3, 3, 9, 6, 0)
                                                : SYSREG_ID(3, 3, 14, 12, 0) + counter;
}

static inline uint64_t armv8_count_id(uint32_t counter)
{
    return counter == ARMV8_CYCLE_COUNTER         ? SYSREG_ID(3, 3, 9, 13, 0)
           : counter == ARMV8_INSTRUCTION_COUNTER ? SYSREG_ID(3, 3, 9, 4, 0)
                                                  : SYSREG_ID(3, 3, 14, 8, 0) + counter;
}

#define armv8_type_read(counter) trace_read(armv8_type_id(counter), armv8_type_read(counter))
#define armv8_count_read(counter) trace_read(armv8_count_id(counter), armv8_count_read(counter))
#define armv8_type_write(counter, value)                                                           \
    trace_write(armv8_type_id, armv8_type_write, counter, value)
#define armv8_count_write(counter, value)                                                          \
    trace_write(armv8_count_id, armv8_count_write, counter, value)

#define PMMIR_EL1 S3_0_C9_C14_6
#define PMMIR_THWIDTH(pmmir) field(pmmir, 23, 20)
#define PMMIR_EDGE(pmmir) field(pmmir, 27, 24)

#define PMEVTYPER_TH(threshold) ((uint64_t)(threshold) << 32)
#define PMEVTYPER_TE BIT(60)
#define PMEVTYPER_TC(control) ((uint64_t)(control) << 61)

/* With TC_COUNT a cycle that meets the condition adds one, and otherwise its events. */
enum {
    TC_NOT_EQUAL = 0,
    TC_EQUAL = 2,
    TC_AT_LEAST = 4,
    TC_LESS = 6,
    TC_COUNT = 1,
    /* With TE, the same bits ask for each change of that condition, either way. */
    TC_EITHER_EDGE = TC_LESS,
};
