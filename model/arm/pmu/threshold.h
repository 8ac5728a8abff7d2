/* FEAT_PMUv3_TH, from PMUv3p8, and FEAT_PMUv3_EDGE, from PMUv3p9. */
#pragma once

#include "model/arm/cpu/cpu.h"

/* Their fields of PMMIR_EL1, and of PMEVTYPER<n>_EL0. */
uint64_t threshold_pmmir(const struct arm_cpu *cpu);
uint64_t threshold_bits(const struct arm_cpu *cpu);

/* After a write to a counter's event type. */
void threshold_program(struct arm_cpu *cpu, unsigned counter);

/* What a counter adds for some events, which fall in the first of some cycles. */
uint64_t threshold_apply(struct arm_cpu *cpu, unsigned counter, uint64_t events, uint64_t cycles);
