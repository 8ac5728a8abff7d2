/* PMUv3's System registers, and who may reach them. */
#pragma once

#include "model/arm/cpu/access.h"

extern const struct register_group pmuv3_registers;
