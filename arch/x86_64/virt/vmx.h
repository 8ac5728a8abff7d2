/* Intel has no host and guest filter bits: VMX loads IA32_PERF_GLOBAL_CTRL at entry and exit. */
#pragma once

#include "lib/bits.h"

bool vmx_can_load_global_control(void);

/* For this CPU's entries and exits from now on. Equal values turn the loading off. */
void vmx_load_global_control(uint64_t in_host, uint64_t in_guest);
