/* Adding events to the counters that count, and overflow. */
#pragma once

#include "model/x86/pmu/counters.h"

/* How many instructions can retire before a counter could overflow or need other attention. */
uint64_t counters_headroom(const struct cpu *cpu);
/* Within the headroom: the instructions and cycles in bulk, and one instruction's other events. */
void counters_add_plain(struct cpu *cpu, uint64_t instructions);
void counters_add_within_headroom(struct cpu *cpu, uint32_t signals);
/* Counts the same signals, times times. */
void counters_add(struct cpu *cpu, uint32_t signals, uint64_t times);
