#include "arch/cache.h"

bool cache_evict(const volatile void *address)
{
    (void)address;
    return false;
}

void cache_flush(uintptr_t start, size_t size)
{
    /* The base instruction set leaves coherence to the platform. */
    (void)start;
    (void)size;
}
