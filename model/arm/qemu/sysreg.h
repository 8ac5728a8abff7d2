/* Carrying out MRS, MSR and SYS instructions in QEMU's place. */
#pragma once

#include "model/arm/cpu/access.h"

/* Hooks the instruction if it names a register that the model has. */
void sysreg_instrument(struct qemu_plugin_insn *insn, uint32_t instruction, unsigned index,
                       bool is_alone);
