/* For instruction sets whose CPUs can read their own number. */
#include <stddef.h>

#include "boot/discover.h"

const char *discover_boot_cpu_id(void)
{
    return NULL;
}
