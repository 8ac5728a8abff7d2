/* HLT stops the core's cycles too, so dozing would tell nothing here. */
#include "arch/workloads/mix.h"

bool doze_begin(void)
{
    return false;
}

void doze(uint64_t microseconds)
{
    (void)microseconds;
}

void doze_end(void)
{
}
