/* What makes a real machine untidy. None of it is a defect: a sound test tolerates it all. */
#pragma once

#include "model/x86/cpu/cpu.h"

#define DIVIDE_LATENCY 24

void noise_power_on(struct cpu *cpu);
/* Called when the clock reaches cpu->noise.due. */
void noise_disturb(struct cpu *cpu);

uint32_t noise_watched_signals(void);
/* Adds an instruction's latency and the core's errata; returns the signals to count. */
uint32_t noise_adjust_signals(struct cpu *cpu, uint32_t signals);
bool noise_sends_late_nmi(struct cpu *cpu);
bool noise_records_non_branch(struct cpu *cpu);
uint64_t noise_refused_debugctl_bits(void);
