/* Defects that show only after three or more operations in a certain order. */
#pragma once

#include "model/arm/cpu/access.h"

/* Carries out a write to a PMUv3 register by `write`, and then spoils it as the defect does. */
void order_defects_write(struct arm_cpu *cpu, const struct access *access,
                         void (*write)(struct arm_cpu *cpu, const struct access *access));
