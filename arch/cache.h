/* The data caches. */
#pragma once

#include "lib/bits.h"

/* Takes the address out of every data cache. False where the instruction set has no way to. */
bool cache_evict(const volatile void *address);

/* Writes a range back to memory and drops it, where a reader or writer can bypass the caches. */
void cache_flush(uintptr_t start, size_t size);
