/* The instructions that reach the PMU's registers. */
#pragma once

#include "model/x86/cpu/cpu.h"

/* Returns only if QEMU is to run the instruction itself. */
void emulate(struct cpu *cpu, const struct instruction *instruction);
