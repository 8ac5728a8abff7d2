/* PERF_METRICS: each instruction retires in one slot, and the back end holds up the rest. */
#pragma once

#include "model/x86/cpu/msr.h"

#define SLOTS_COUNTER 3

uint64_t metrics_read(struct cpu *cpu);
enum msr_result metrics_msr(struct cpu *cpu, struct msr_access *access);
/* After a change to which counters count. */
void metrics_reconsider(struct cpu *cpu);
