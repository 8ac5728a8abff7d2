/* Amends the machine's MADT and device tree, which QEMU writes for a CPU with no SPE. */
#pragma once

#include "model/core/qemu_api.h"

/* Before the first instruction. */
void tables_amend_device_tree(void);
void tables_instrument(struct qemu_plugin_insn *insn, uint32_t instruction);
