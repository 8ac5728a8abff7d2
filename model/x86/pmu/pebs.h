/* Processor event-based sampling, through the DS save area or architectural. */
#pragma once

#include "model/x86/cpu/msr.h"

enum msr_result pebs_msr(struct cpu *cpu, struct msr_access *access);
/* At an overflow. Returns true if the counter is now armed, which puts off its interrupt. */
bool pebs_arm(struct cpu *cpu, const struct counter *counter);
/* Writes a record for the counters that the retiring instruction triggered. */
void pebs_record(struct cpu *cpu, uint32_t signals, uint64_t next_pc);
