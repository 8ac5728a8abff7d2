/* noise=on: the untidiness of a correct machine. Without it, each of these has no effect. */
#pragma once

#include "model/arm/cpu/cpu.h"

void noise_reset(struct arm_cpu *cpu);
/* A value for state that the architecture leaves UNKNOWN. */
uint64_t noise_unknown(struct arm_cpu *cpu);
uint64_t noise_refused_pmcr_bits(void);

/* Gives a complete tally its cycles, and adds what a hypervisor did meanwhile. */
void noise_disturb_tally(struct arm_cpu *cpu);
uint64_t noise_cycles_for(const struct arm_cpu *cpu, uint64_t instructions);

/* The errata of the core that MIDR_EL1 names. */
uint32_t noise_apply_errata(const struct arm_cpu *cpu, unsigned event, uint32_t occurrences);
bool noise_filters_exceptions_by_target(const struct arm_cpu *cpu);

/* For lost-at-interrupt=, as an overflow interrupt is taken. */
void noise_lose_last_instruction(struct arm_cpu *cpu);
