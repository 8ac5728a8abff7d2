/* For instruction sets whose CPUs can read their own number. */
#include <stddef.h>

#include "boot/uefi/processors.h"

const char *processors_find_boot_cpu(void)
{
    return NULL;
}
