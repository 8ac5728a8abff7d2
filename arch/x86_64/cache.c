#include "arch/cache.h"

bool cache_evict(const volatile void *address)
{
    __asm__ volatile("mfence; clflush (%0); mfence" ::"r"(address) : "memory");
    return true;
}

void cache_flush(uintptr_t start, size_t size)
{
    /* Every reader snoops the caches. */
    (void)start;
    (void)size;
}
