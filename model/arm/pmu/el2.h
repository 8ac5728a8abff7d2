/* MDCR_EL2: partitioning the counters, prohibiting counting at EL2, and trapping accesses. */
#pragma once

#include "model/arm/cpu/access.h"

#define MDCR_EL2_HPMN BITS64(4, 0)
#define MDCR_EL2_TPMCR BIT64(5)
#define MDCR_EL2_TPM BIT64(6)
#define MDCR_EL2_HPME BIT64(7)
#define MDCR_EL2_HPMD BIT64(17)
#define MDCR_EL2_HCCD BIT64(23)
#define MDCR_EL2_HLP BIT64(26)
#define MDCR_EL2_HPMFZO BIT64(29)

extern const struct register_group el2_registers;

/* MDCR_EL2 as the PMU obeys it. */
uint64_t el2_controls(const struct arm_cpu *cpu);
/* The event counters from HPMN upwards. */
uint64_t el2_reserved_counters(const struct arm_cpu *cpu);
/* Those that the current Exception level cannot reach. */
uint64_t el2_hidden_counters(const struct arm_cpu *cpu);
/* The cycle counter obeys this only with PMCR_EL0.DP set. */
uint64_t el2_prohibited_counters(const struct arm_cpu *cpu);
bool el2_prohibits_cycles(const struct arm_cpu *cpu);
bool el2_traps(const struct arm_cpu *cpu, bool is_pmcr, uint64_t counters_named);
