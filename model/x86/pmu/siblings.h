/* Defects that only a machine with several CPUs can show. */
#pragma once

#include "model/x86/cpu/cpu.h"

/* Once the CPU has its type. */
void siblings_join(struct cpu *cpu, struct cpu *cpus, unsigned cpu_count);

void siblings_note_count(const struct cpu *cpu, const struct counter *counter, uint64_t events);
void siblings_note_write(const struct cpu *cpu, const struct counter *counter);
void siblings_note_pmi(const struct cpu *cpu, uint32_t lvt);
void siblings_note_halt(struct cpu *cpu);

/* Does not return on a CPU that hangs there. */
void siblings_note_rdpmc(const struct cpu *cpu);
