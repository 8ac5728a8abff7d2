/* How PMUv3 counts, overflows, freezes and interrupts. */
#pragma once

#include "model/arm/cpu/cpu.h"

#define PMCR_E BIT64(0)
#define PMCR_P BIT64(1)
#define PMCR_C BIT64(2)
#define PMCR_D BIT64(3)
#define PMCR_X BIT64(4)
#define PMCR_DP BIT64(5)
#define PMCR_LC BIT64(6)
#define PMCR_LP BIT64(7)
#define PMCR_FZO BIT64(9)

#define FILTER_P BIT64(31)
#define FILTER_U BIT64(30)
#define FILTER_NSK BIT64(29)
#define FILTER_NSU BIT64(28)
#define FILTER_NSH BIT64(27)
#define FILTER_M BIT64(26)

#define EVENT_COUNTERS BITS64(30, 0)

extern const struct arm_pmu pmuv3_pmu;

/* Adds the features that an active defect needs. */
void pmuv3_adjust_features(void);

uint64_t pmuv3_implemented(const struct arm_cpu *cpu);
uint64_t pmuv3_pmcr_bits(const struct arm_cpu *cpu);
void pmuv3_set_filter(struct arm_cpu *cpu, unsigned counter, uint64_t value);
void pmuv3_software_increment(struct arm_cpu *cpu, uint64_t counters);
/* The overflow flags that can cause a freeze, once freeze-delay has passed. */
uint64_t pmuv3_freezing_flags(const struct arm_cpu *cpu);
