/* Counting, for either kind of PMU. */
#pragma once

#include "model/arm/cpu/cpu.h"

/* Empties the tally into the running counters, then refreshes. */
void counters_settle(struct arm_cpu *cpu);
/* After any change to the controls or the Exception level. The tally must be empty. */
void counters_refresh(struct arm_cpu *cpu);
void counters_advance(struct arm_cpu *cpu, unsigned index, uint64_t amount);

/* Returns the flags that are still on their way, of those that are still set. */
uint64_t counters_in_transit(const struct arm_cpu *cpu, struct in_transit *transit, uint64_t set);
