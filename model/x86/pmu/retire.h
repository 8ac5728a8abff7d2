/* Retirement: where an instruction that has finished becomes events. */
#pragma once

#include "model/x86/cpu/cpu.h"

/* Counts what the fast path has let through. Comes before any look at, or change to, the PMU. */
void retire_catch_up(struct cpu *cpu);
/* Lets the fast path run until something can next happen. Comes after any change. */
void retire_grant_budget(struct cpu *cpu);

/* For the fast path: counts the events of an instruction that has no watched signal. */
void retire_within_budget(struct cpu *cpu, const struct instruction *instruction, uint64_t next_pc);
/* Retires cpu->running, which went on to next_pc at next_cpl. */
void retire_instruction(struct cpu *cpu, uint64_t next_pc, unsigned next_cpl);
/* Counts and records the transfer to a handler. */
void retire_event(struct cpu *cpu, const struct branch *transfer);
