/* The memory map of a direct boot, and what is still free in it. Add all RAM first. */
#pragma once

#include "lib/bits.h"

void ram_add(uint64_t base, uint64_t size);

/* Not RAM, but tables there may be read. */
void ram_add_readable(uint64_t base, uint64_t size);

/* Never handed out, and with `unmapped` not even mapped. */
void ram_reserve(uint64_t base, uint64_t size, bool unmapped);

/* Whole pages, from within the bounds. 0 when there are none. */
uint64_t ram_take(uint64_t size, uint64_t lowest, uint64_t end);
