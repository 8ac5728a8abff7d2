/* FEAT_FGT and FEAT_FGT2, as far as they trap the PMU's and BRBE's registers. */
#pragma once

#include "model/arm/cpu/access.h"

extern const struct register_group fgt_registers;

void fgt_reset(struct arm_cpu *cpu);
/* PMUv3p9 comes with FEAT_FGT2, which QEMU lacks. */
bool fgt_has_second_set(const struct arm_cpu *cpu);
/* Turns an access that is otherwise allowed into a trap, if its bit says so. */
enum verdict fgt_apply(const struct arm_cpu *cpu, const struct access *access,
                       enum verdict verdict);
