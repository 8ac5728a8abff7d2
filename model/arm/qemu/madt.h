/* Edits the MADT in memory, for the defects in which firmware names no PMU interrupt. */
#pragma once

#include "model/arm/cpu/cpu.h"

/* For instructions that run before the PMU is first used. */
void madt_instrument(struct qemu_plugin_insn *insn, uint32_t instruction);
