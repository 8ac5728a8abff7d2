/* The pending bits of the GICv2 or GICv3 of QEMU's virt machine. */
#pragma once

#include <stdbool.h>

/* With a GICv2, a PPI is always that of the calling CPU. */
void gic_set_pending(unsigned cpu, unsigned intid, bool pending);
