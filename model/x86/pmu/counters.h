/* The counters of both vendors: their values, and which of them count. */
#pragma once

#include "model/x86/cpu/cpu.h"

void counters_reset(struct cpu *cpu);
/* The bits of the counters that exist, as in the global control register. */
uint64_t counters_present(const struct cpu *cpu);
struct counter *counter_for_bit(struct cpu *cpu, unsigned bit);

uint64_t counter_read(struct cpu *cpu, const struct counter *counter);
void counter_write(struct cpu *cpu, struct counter *counter, uint64_t value);
void counter_program(struct cpu *cpu, struct counter *counter, uint64_t select, struct event event);
bool counters_refuse_anythread(void);

/* Works out which counters count. Call it after any change to a control or to the CPU's mode. */
void counters_reconsider(struct cpu *cpu);
uint64_t counter_mask(void);

static inline bool has_fixed_counter(const struct cpu *cpu, uint32_t number)
{
    return number < MAX_FIXED_COUNTERS && (fixed_counters_of(cpu->type) >> number & 1);
}

/* The low half of CFG_C, with ones above it. */
static inline uint64_t counter_reload_value(const struct counter *counter)
{
    return counter->extension | BITS64(63, 32);
}
