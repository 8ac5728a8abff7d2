#include "boot/discover.h"

#include "arch/cpu.h"
#include "boot/info/boot_info.h"
#include "boot/tables/platform.h"

static void parse_tables(struct platform *platform)
{
    const void *tree = boot_info.device_tree;

    platform->source = "no ACPI tables or device tree";
    if (boot_info.rsdp)
        platform_parse_acpi(platform, (uintptr_t)boot_info.rsdp,
                            &(struct memory_reader){memory_view, NULL});
    if (tree && !platform->cpu_count)
        platform_parse_fdt(platform, tree, memory_extent((uintptr_t)tree));
}

const char *discover_platform(void)
{
    struct platform *platform = &machine.platform;

    /* The first pass only counts the CPUs, and may give the clock's rate. */
    parse_tables(platform);
    machine.clock_hz = clock_nominal_hz();
    if (!machine.clock_hz)
        machine.clock_hz = boot_info.measure_clock();
    if (boot_info.problem)
        return boot_info.problem;
    /* One spare entry is for a boot CPU that is missing. */
    platform->cpu_capacity = platform->cpu_count + 1;
    platform->cpus = boot_info.allocate(platform->cpu_capacity * sizeof(*platform->cpus));
    if (!platform->cpus)
        return "no memory for the list of CPUs";
    platform->cpu_count = 0;
    parse_tables(platform);
    return boot_info.find_boot_cpu ? boot_info.find_boot_cpu() : NULL;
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
