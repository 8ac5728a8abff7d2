/* The ID registers that describe the core and its PMU. */
#pragma once

#include "model/arm/cpu/access.h"

extern const struct register_group identity_registers;

/* Call for each instruction that has another before it in its block. */
void identity_instrument_successor(struct qemu_plugin_insn *insn, uint32_t previous);
