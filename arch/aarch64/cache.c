#include "arch/cache.h"

#include "arch/aarch64/registers.h"

bool cache_evict(const volatile void *address)
{
    __asm__ volatile("dc civac, %0; dsb sy" ::"r"(address) : "memory");
    return true;
}

void cache_flush(uintptr_t start, size_t size)
{
    /* CTR_EL0.DminLine, in words. */
    uint64_t line = UINT64_C(4) << field(sysreg_read(CTR_EL0), 19, 16);

    for (uintptr_t at = start & ~(line - 1); at < start + size; at += line)
        __asm__ volatile("dc civac, %0" ::"r"(at) : "memory");
    __asm__ volatile("dsb sy" ::: "memory");
}
