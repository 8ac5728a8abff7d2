#include "boot/discover.h"

#include "arch/cpu.h"
#include "boot/memory.h"
#include "boot/tables/platform.h"

#define CALIBRATION_MICROSECONDS 10000

static void parse_tables(struct platform *platform)
{
    const void *rsdp = firmware_table((EFI_GUID)ACPI_20_TABLE_GUID);
    const void *tree = firmware_table((EFI_GUID)DEVICE_TREE_GUID);

    rsdp = rsdp ? rsdp : firmware_table((EFI_GUID)ACPI_TABLE_GUID);
    platform->source = "no ACPI tables or device tree";
    if (rsdp)
        platform_parse_acpi(platform, (uintptr_t)rsdp, &(struct memory_reader){memory_view, NULL});
    if (tree && !platform->cpu_count)
        platform_parse_fdt(platform, tree, memory_extent((uintptr_t)tree));
}

static uint64_t measure_clock(void)
{
    uint64_t start = clock_now();

    boot_services->Stall(CALIBRATION_MICROSECONDS);
    return (clock_now() - start) * (1000000 / CALIBRATION_MICROSECONDS);
}

const char *discover_platform(void)
{
    struct platform *platform = &machine.platform;
    const char *problem = memory_map_read();

    /* The first pass only counts the CPUs, and may give the clock's rate. */
    if (!problem)
        parse_tables(platform);
    machine.clock_hz = clock_nominal_hz();
    if (!machine.clock_hz)
        machine.clock_hz = measure_clock();
    if (problem)
        return problem;
    /* One spare entry is for a boot CPU that is missing. */
    platform->cpu_capacity = platform->cpu_count + 1;
    platform->cpus = firmware_allocate(platform->cpu_capacity * sizeof(*platform->cpus));
    if (!platform->cpus)
        return "no memory for the list of CPUs";
    platform->cpu_count = 0;
    parse_tables(platform);
    return discover_boot_cpu_id();
}

const struct platform_cpu *discover_boot_cpu(void)
{
    struct platform *platform = &machine.platform;
    uint64_t id = cpu_hardware_id();

    for (uint32_t at = 0; at < platform->cpu_count; at++) {
        if (platform->cpus[at].hardware_id == id)
            return &platform->cpus[at];
    }
    platform->cpus[platform->cpu_count] = (struct platform_cpu){.hardware_id = id};
    return &platform->cpus[platform->cpu_count++];
}
