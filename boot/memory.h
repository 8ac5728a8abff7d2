/* The firmware's memory map, and leaving boot services. */
#pragma once

#include "boot/uefi/firmware.h"

/* Each returns a problem, or NULL. */
const char *memory_map_read(void);

/* Gives `machine` its pool, and maps all RAM and the image's code. */
const char *memory_prepare(void);

const char *memory_exit_boot_services(void);

/* For the table parsers: NULL unless the firmware's map covers the whole range. */
const void *memory_view(void *context, uint64_t address, uint64_t size);

/* How many bytes from here on the map covers without a gap. */
uint64_t memory_extent(uint64_t address);
