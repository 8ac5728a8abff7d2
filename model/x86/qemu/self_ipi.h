/* ipi-delay=: QEMU's APIC delivers at once, so the model takes over the write that sends. */
#pragma once

#include "model/x86/cpu/cpu.h"

/* For the xAPIC. Comes after the instruction's own callback has been registered. */
void self_ipi_instrument(struct qemu_plugin_insn *insn, const struct instruction *instruction,
                         struct cpu *all_cpus);

/* For the x2APIC. Does not return if the write sends a self-IPI. */
void self_ipi_note_msr_write(struct cpu *cpu, uint32_t index, uint64_t value);
