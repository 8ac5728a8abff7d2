/* The PMU registers of Apple's M1 and M2, as Linux names them, and the FIQ that they raise. */
#pragma once

#include "arch/aarch64/state.h"
#include "arch/interrupt.h"

#define PMCR0_EL1 S3_1_C15_C0_0
#define PMCR1_EL1 S3_1_C15_C1_0
#define PMESR0_EL1 S3_1_C15_C5_0
#define PMESR1_EL1 S3_1_C15_C6_0
#define PMCR1_EL12 S3_1_C15_C7_2
#define PMSR_EL1 S3_1_C15_C13_0

#define APPLE_COUNTERS 10
#define APPLE_CYCLE_COUNTER 0
#define APPLE_INSTRUCTION_COUNTER 1

/* Each field has a bit for counters 0 to 7, and 32 bits higher for counters 8 and 9. */
#define APPLE_FIELD(counters, shift) ((((counters)&0xff) | ((counters) >> 8 & 3) << 32) << (shift))
#define PMCR0_CNT_ENABLE(counters) APPLE_FIELD(counters, 0)
#define PMCR0_PMI_ENABLE(counters) APPLE_FIELD(counters, 12)
#define PMCR1_COUNT_A64_EL0(counters) APPLE_FIELD(counters, 8)
#define PMCR1_COUNT_A64_EL1(counters) APPLE_FIELD(counters, 16)

#define PMCR0_IMODE (UINT64_C(7) << 8)
#define PMCR0_IMODE_FIQ (UINT64_C(4) << 8)
#define PMCR0_IACT BIT(11)
#define PMCR0_ALLOW_CNT_EN_EL0 BIT(30)

struct apple_core {
    const char *pmu_name;  /* Linux's */
    uint32_t overflow_bit; /* the top bit of a counter, which interrupts when it becomes set */
};

/* NULL on any other core, and where a hypervisor offers PMUv3 in its place. */
const struct apple_core *apple_core(void);

/* From readers.S. */
extern const uint32_t readers_apple[APPLE_COUNTERS][4];
uint64_t apple_count_read(uint32_t counter);
void apple_count_write(uint32_t counter, uint64_t value);

static inline uint64_t apple_count_id(uint32_t counter)
{
    return SYSREG_ID(3, 2, 15, counter + counter / 8, 0);
}

#define apple_count_read(counter) trace_read(apple_count_id(counter), apple_count_read(counter))
#define apple_count_write(counter, value)                                                          \
    trace_write(apple_count_id, apple_count_write, counter, value)

/* Quiets the FIQ's other sources, and puts them back. */
void fiq_enter(struct fiq_state *fiq);
void fiq_leave(const struct fiq_state *fiq);

/* The rest need fiq_state.from_pmu. */
void fiq_open(void);
void fiq_close(void);
bool fiq_raise(void);

/* False when FIQs that nothing explains keep coming, and have to stay masked. */
bool fiq_take(struct interruption *interruption);
