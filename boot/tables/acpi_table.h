/* Bounds-checked access to an ACPI table or one of its entries. */
#pragma once

#include "boot/tables/platform_builder.h"

/* A Generic Address Structure. */
enum {
    GAS_SPACE = 0,
    GAS_BIT_WIDTH = 1,
    GAS_ACCESS_SIZE = 3,
    GAS_ADDRESS = 4,
    GAS_SIZE = 12,
    SPACE_MEMORY = 0,
    SPACE_IO = 1,
};

struct acpi_bytes {
    const uint8_t *data;
    uint32_t size;
};

/* A little-endian field. One that an older, shorter revision lacks reads as zero. */
static inline uint64_t acpi_field(struct acpi_bytes bytes, uint32_t offset, uint32_t width)
{
    uint64_t value = 0;

    if (offset > bytes.size || width > bytes.size - offset)
        return 0;
    while (width--)
        value = value << 8 | bytes.data[offset + width];
    return value;
}

/* Empty when the range is not wholly inside `bytes`. */
static inline struct acpi_bytes acpi_slice(struct acpi_bytes bytes, uint64_t offset, uint64_t size)
{
    if (offset > bytes.size || size > bytes.size - offset)
        return (struct acpi_bytes){0};
    return (struct acpi_bytes){bytes.data + offset, (uint32_t)size};
}

void acpi_parse_madt(struct platform *platform, struct acpi_bytes table);
void acpi_parse_spcr(struct platform *platform, struct acpi_bytes spcr);
void acpi_parse_dbg2(struct platform *platform, struct acpi_bytes dbg2);
