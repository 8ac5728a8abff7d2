/* Arm's Statistical Profiling Extension. */
#pragma once

#include "lib/spe.h"
#include "pmu/armv8/armv8.h"
#include "pmu/sampling.h"

#define PMSCR_EL1 S3_0_C9_C9_0
#define PMSCR_EL2 S3_4_C9_C9_0
#define PMSNEVFR_EL1 S3_0_C9_C9_1
#define PMSICR_EL1 S3_0_C9_C9_2
#define PMSIRR_EL1 S3_0_C9_C9_3
#define PMSFCR_EL1 S3_0_C9_C9_4
#define PMSEVFR_EL1 S3_0_C9_C9_5
#define PMSLATFR_EL1 S3_0_C9_C9_6
#define PMSIDR_EL1 S3_0_C9_C9_7
#define PMBLIMITR_EL1 S3_0_C9_C10_0
#define PMBPTR_EL1 S3_0_C9_C10_1
#define PMBSR_EL1 S3_0_C9_C10_3
#define PMBIDR_EL1 S3_0_C9_C10_7

/* PMSIDR_EL1 offers the first three in the same bits. */
#define PMSFCR_FE BIT(0)
#define PMSFCR_FT BIT(1)
#define PMSFCR_FL BIT(2)
#define PMSFCR_FNE BIT(3)
#define PMSFCR_B BIT(16)
#define PMSFCR_LD BIT(17)
#define PMSFCR_ST BIT(18)
#define PMSIDR_FNE BIT(6)

#define PMBIDR_P BIT(4)
#define PMBSR_S BIT(17)
#define PMBSR_EC(status) field(status, 31, 26)
#define PMBSR_MSS(status) field(status, 5, 0)

#define MDCR_EL2_E2PB(value) ((uint64_t)(value) << 12)
#define MDCR_EL2_TPMS BIT(14)

/* Of the open unit. CPUs are tested one at a time, so they share it. */
extern struct spe_state {
    uint64_t id; /* PMSIDR_EL1 */

    /* A case may change these ahead of sampling_program(). */
    struct spe_filter {
        uint64_t control, events, inverted_events, min_latency;
    } filter;
    uint64_t buffer; /* its address */
} spe;

static inline uint32_t spe_version(void)
{
    return field(sysreg_read(ID_AA64DFR0_EL1), 35, 32);
}

/* Starts profiling as it was last armed; stops it, and waits until the records are in memory. */
void spe_start(void);
void spe_stop(void);

/* With the outcome for the bytes that follow the last whole record, if `number` is past that. */
enum spe_outcome spe_record(uint32_t number, struct spe_record *record);
