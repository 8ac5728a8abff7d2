/* Which instructions leave the fast path when they retire, and the defects that need that. */
#pragma once

#include "model/x86/cpu/cpu.h"

/* Decides what the fast path must leave alone, after cpu->counted or a recorder has changed. */
void signals_choose_watched(struct cpu *cpu);
/* Returns the signals to count. */
uint32_t signals_apply_defects(struct cpu *cpu, uint32_t signals);
