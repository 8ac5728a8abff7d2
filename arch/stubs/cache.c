#include "arch/cache.h"

bool cache_evict(const volatile void *address)
{
    (void)address;
    return false;
}
