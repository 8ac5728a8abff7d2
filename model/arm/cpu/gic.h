/* The pending bits of the GICv2 or GICv3 of QEMU's virt machine. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* With a GICv2, a PPI is always that of the calling CPU. */
void gic_set_pending(unsigned cpu, unsigned intid, bool pending);
/* Whether the address is the register that makes that CPU's SGIs and PPIs pending. */
bool gic_is_private_set_pending(unsigned cpu, uint64_t address);
