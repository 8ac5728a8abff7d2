/* The firmware's memory map, and leaving boot services. Each returns a problem, or NULL. */
#pragma once

/* Into boot_info. */
const char *memory_map_read(void);

const char *memory_map_exit_boot_services(void);
