/* AMD's Instruction-Based Sampling. An instruction is one fetch and one operation. */
#pragma once

#include "model/x86/cpu/msr.h"

void ibs_reset(struct cpu *cpu);
enum msr_result ibs_msr(struct cpu *cpu, struct msr_access *access);

/* These are for a CPU on which it is running. */
uint64_t ibs_headroom(const struct cpu *cpu);
void ibs_count(struct cpu *cpu, uint64_t instructions, uint64_t cycles);
/* Samples the instruction, if it has been tagged. */
void ibs_retire(struct cpu *cpu, const struct instruction *instruction, uint32_t signals,
                uint64_t next_pc);
