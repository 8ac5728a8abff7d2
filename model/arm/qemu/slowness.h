/* Callbacks that only the delays need: on barriers, and on what raises an interrupt. */
#pragma once

#include "model/arm/cpu/cpu.h"

/* While the model follows execution. */
void slowness_instrument(struct qemu_plugin_insn *insn, uint32_t instruction, unsigned index);
