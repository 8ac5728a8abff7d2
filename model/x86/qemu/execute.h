/* The callbacks through which QEMU's execution drives the model. */
#pragma once

#include "model/core/qemu_api.h"
#include "model/x86/cpu/cpu.h"

void execute_install(qemu_plugin_id_t id, unsigned cpu_count);
/* Starts following every instruction, if the PMU's state now calls for that. */
void execute_note_pmu_access(const struct cpu *cpu);
