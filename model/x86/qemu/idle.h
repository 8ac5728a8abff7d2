/* Defects that lose PMU state while it lies untouched, as a host may while its guest waits. */
#pragma once

#include "model/x86/cpu/cpu.h"

/* Before each RDMSR, WRMSR and RDPMC. */
void idle_note_access(struct cpu *cpu);
