/* Power-on, on the thread of the CPU concerned. */
#pragma once

#include "model/arm/cpu/cpu.h"

void cpu_reset(unsigned index);
