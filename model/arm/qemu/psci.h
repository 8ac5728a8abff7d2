/* Defects of the firmware that starts the other CPUs. */
#pragma once

#include "model/arm/cpu/cpu.h"
#include "model/core/qemu_api.h"

void psci_instrument(struct qemu_plugin_insn *insn, uint32_t instruction);
/* QEMU has just served a PSCI call. */
void psci_served(struct arm_cpu *cpu);
