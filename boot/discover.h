/* Fills in `machine` from the firmware's tables. */
#pragma once

#include "lib/platform.h"

/* The platform and the clock's rate. Returns a problem, or NULL. */
const char *discover_platform(void);

/* The entry of the CPU that runs this. */
const struct platform_cpu *discover_boot_cpu(void);
