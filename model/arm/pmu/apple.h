/* The PMU of Apple's M1 and M2, as far as Linux's driver describes it. */
#pragma once

#include "model/arm/cpu/access.h"

extern const struct arm_pmu apple_pmu;
extern const struct register_group apple_registers;
