/* From a filled-in boot_info to the end of the run. */
#pragma once

#include <stdint.h>

/* Returns the run's status, and only where firmware is there to return to. */
uint32_t boot_main(void);
