/* What the loader of a direct boot passes: PVH's start_info on x86, and a device tree elsewhere. */
#pragma once

#include "lib/bits.h"

/* Fills in the tables, the command line and the clock of boot_info, the RAM and the initrd. */
void handover_read(const void *handover);
