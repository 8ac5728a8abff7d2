/* What lags until a context synchronisation event: reads of counters and flags, and writes. */
#pragma once

#include "model/arm/cpu/cpu.h"

static inline bool barriers_matter(void)
{
    return delay_is_on(DELAY_READ) || delay_is_on(DELAY_FLAG) || delay_is_on(DELAY_WRITE);
}

/* An ISB, an exception or its return. The tally must be empty. */
void barrier_passed(struct arm_cpu *cpu);

uint64_t barrier_read_counter(struct arm_cpu *cpu, unsigned index);

void barrier_note_overflow(struct arm_cpu *cpu, unsigned counter);
/* Overflow flags that are set, and that a read does not show yet. */
uint64_t barrier_hidden_flags(const struct arm_cpu *cpu);

/* Until a barrier or the delay's end, the same counters run as before this write. */
void barrier_note_write(struct arm_cpu *cpu);
