/* For instruction sets that start their CPUs without boot services. */
#include "boot/uefi/processors.h"

#include "arch/smp.h"

void processors_reserve(void)
{
}

void processors_borrow(void)
{
}

bool processors_return(void)
{
    return !smp_lost_a_cpu();
}
