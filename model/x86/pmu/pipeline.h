/* A small branch predictor and two caches, so that their misses follow the code that runs. */
#pragma once

#include "model/x86/cpu/cpu.h"

/* Returns the misprediction and cache signals of an instruction that is retiring. */
uint32_t pipeline_outcome(struct cpu *cpu, const struct instruction *instruction, uint32_t signals,
                          uint64_t next_pc);
/* IBPB. */
void pipeline_forget_branches(struct cpu *cpu);
