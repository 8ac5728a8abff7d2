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

/* For the instruction that is retiring: takes SIG_CYCLE away unless it is the last of its cycle. */
uint32_t noise_share_cycle(struct cpu *cpu, uint32_t signals);
/* The cycles that ended with the plain instructions that have just been added to the clock. */
uint64_t noise_cycles_in_last(const struct cpu *cpu, uint64_t instructions);

/* What a read of the counter misses, of the instructions since the last fence. */
uint64_t noise_read_lag(struct cpu *cpu, const struct counter *counter);
/* Comes ahead of setting a status bit. A fence or an interrupt makes the bit show. */
void noise_delay_flag(struct cpu *cpu, unsigned bit);
uint64_t noise_late_flags(const struct cpu *cpu);
