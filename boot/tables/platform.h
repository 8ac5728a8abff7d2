/*
 * Firmware tables to a platform description. Each parser first clears everything but `cpus` and
 * `cpu_capacity`. A broken table adds to `problems`, and whatever is sound is still used.
 */
#pragma once

#include <stddef.h>

#include "lib/platform.h"

struct memory_reader {
    /* Returns NULL for memory that is not there. A view stays valid until the parser returns. */
    const void *(*view)(void *context, uint64_t address, uint64_t size);
    void *context;
};

void platform_parse_acpi(struct platform *platform, uint64_t rsdp,
                         const struct memory_reader *memory);

/* Reads no further than `limit` bytes from `blob`, whatever its header claims. */
void platform_parse_fdt(struct platform *platform, const void *blob, size_t limit);
