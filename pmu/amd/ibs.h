/* AMD's Instruction-Based Sampling. The layouts are those of Linux's asm/amd/ibs.h. */
#pragma once

#include "pmu/amd/amd.h"
#include "pmu/sampling.h"

#define IBS_FETCH_CTL 0xc0011030
#define IBS_FETCH_LIN_AD 0xc0011031
#define IBS_OP_CTL 0xc0011033
#define IBS_OP_DATA3 0xc0011037
#define IBS_CTL 0xc001103a

/* CPUID leaf 0x8000001b, EAX. */
#define IBS_HAS_FETCH BIT(1)
#define IBS_HAS_OP BIT(2)
#define IBS_HAS_CURRENT_COUNT BIT(3)
#define IBS_HAS_OP_COUNTING BIT(4)
#define IBS_HAS_BRANCH_TARGET BIT(5)
#define IBS_HAS_WIDE_COUNT BIT(6)
#define IBS_HAS_RIP_INVALID BIT(7)
#define IBS_HAS_L3_MISS_FILTER BIT(11)
#define IBS_HAS_LATENCY_FILTER BIT(12)

#define IBS_OP_L3_MISS_ONLY BIT(16)
#define IBS_OP_EN BIT(17)
#define IBS_OP_VAL BIT(18)
#define IBS_OP_CNT_CTL BIT(19)
#define IBS_OP_CUR_CNT(control) field(control, 58, 32)
#define IBS_OP_CUR_CNT_RANDOM_BITS 7
#define IBS_OP_LATENCY_STEP 128
/* Only loads that take longer than that many cycles. */
#define IBS_OP_LATENCY_FILTER(cycles)                                                              \
    (BIT(63) | (uint64_t)((cycles) / IBS_OP_LATENCY_STEP - 1) << 59)

#define IBS_DATA3_LOAD BIT(0)
#define IBS_DATA3_STORE BIT(1)
#define IBS_DATA3_DC_MISS BIT(7)
#define IBS_DATA3_DC_MISS_LAT(data) field(data, 47, 32)

#define IBS_FETCH_EN BIT(48)
#define IBS_FETCH_VAL BIT(49)
#define IBS_FETCH_RAND_EN BIT(57)
#define IBS_FETCH_L3_MISS_ONLY BIT(59)

/* Both periods leave out their low four bits. */
#define IBS_PERIOD_STEP 16

/* Of the open unit. CPUs are tested one at a time, so they share it. */
extern struct ibs_state {
    uint32_t capabilities;
    bool has_lvt;     /* IbsCtl names an extended LVT entry */
    uint64_t options; /* bits of IbsOpCtl, which a case may change ahead of sampling_program() */
} ibs;

/* Starts op sampling as it was last armed, and stops it with the count and the sample kept. */
void ibs_start(void);
void ibs_stop(const struct sampling_unit *unit);

/* Takes one fetch sample of the work, and returns IbsFetchCtl. */
uint64_t ibs_sample_fetch(uint64_t period, uint64_t options, const struct work *work);
