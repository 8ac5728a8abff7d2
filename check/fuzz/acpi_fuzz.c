/* Any bytes, as the memory that holds ACPI's tables, and as the body of each table. */
#include "boot/tables/acpi_table.h"
#include "check/fuzz/platform_checks.h"

#define RSDP_ADDRESS 8

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const void *view(void *context, uint64_t address, uint64_t size)
{
    return size <= UINT32_MAX ? acpi_slice(*(struct acpi_bytes *)context, address, size).data
                              : NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct acpi_bytes memory = {data, (uint32_t)size};
    struct platform_cpu cpus[2];
    struct platform platform = {.cpus = cpus, .cpu_capacity = 2};

    platform_parse_acpi(&platform, RSDP_ADDRESS, &(struct memory_reader){view, &memory});
    check_platform(&platform);

    platform_begin(&platform, "ACPI");
    acpi_parse_madt(&platform, memory);
    acpi_parse_dbg2(&platform, memory);
    acpi_parse_spcr(&platform, memory);
    check_platform(&platform);
    return 0;
}
