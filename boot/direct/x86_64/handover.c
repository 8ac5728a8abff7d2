/* PVH's start_info, as in Linux's include/xen/interface/hvm/start_info.h. */
#include "boot/direct/handover.h"

#include "arch/x86_64/smp.h"
#include "boot/direct/initrd.h"
#include "boot/direct/ram.h"
#include "boot/direct/x86_64/tsc.h"
#include "lib/pool.h"
#include "lib/string.h"

#define START_INFO_MAGIC 0x336ec578
#define MEMMAP_TYPE_RAM 1
/* What entry.S maps. */
#define MAPPED_END (UINT64_C(1) << 32)
#define LOW_MEMORY_END 0x100000
/* Above the loaders' own structures, and below the vectors that SIPI reserves. */
#define TRAMPOLINE_LOWEST 0x80000
#define TRAMPOLINE_END 0xa0000
#define BIOS_AREA 0xe0000
#define RSDP_ALIGNMENT 16

struct start_info {
    uint32_t magic, version, flags, module_count;
    uint64_t modules, command_line, rsdp;
    uint64_t memory_map; /* from version 1 */
    uint32_t memory_map_count;
};

struct module {
    uint64_t address, size;
};

struct memory_map_entry {
    uint64_t address, size;
    uint32_t type, reserved;
};

static void *allocate(size_t size)
{
    return (void *)ram_take(size, LOW_MEMORY_END, MAPPED_END);
}

static void reserve_trampoline(void)
{
    x86_startup.trampoline =
        ram_take(TRAMPOLINE_PAGES * PAGE_SIZE, TRAMPOLINE_LOWEST, TRAMPOLINE_END);
    if (!x86_startup.trampoline)
        x86_startup.obstacle = "there is no memory below 640 KiB for it to start in";
}

/* Not every VMM passes its address. */
static const void *search_for_rsdp(void)
{
    for (uintptr_t at = BIOS_AREA; at < LOW_MEMORY_END; at += RSDP_ALIGNMENT) {
        if (!memcmp((const void *)at, "RSD PTR ", 8))
            return (const void *)at;
    }
    return NULL;
}

void handover_read(const void *handover)
{
    const struct start_info *start = handover;
    const struct memory_map_entry *map = (const void *)start->memory_map;
    const struct module *initrd = (const void *)start->modules;

    boot_info.firmware_name = phrase("none; started at the PVH entry");
    boot_info.allocate = allocate;
    boot_info.measure_clock = tsc_find_rate;
    boot_info.reserve_cpus = reserve_trampoline;
    if (start->magic != START_INFO_MAGIC || !start->version || !start->memory_map_count) {
        boot_info.problem = "the loader passed no PVH start_info with a memory map";
        return;
    }
    for (uint32_t at = 0; at < start->memory_map_count; at++) {
        if (map[at].type == MEMMAP_TYPE_RAM)
            ram_add(map[at].address, map[at].size);
    }
    /* VMMs also put ACPI's tables in the gaps of their map. */
    ram_add_readable(0, MAPPED_END);
    boot_info.rsdp = start->rsdp ? (const void *)start->rsdp : search_for_rsdp();
    if (start->command_line) {
        boot_info.command_line = (const uint8_t *)start->command_line;
        boot_info.command_line_size = strlen((const char *)start->command_line);
        ram_reserve(start->command_line, boot_info.command_line_size, false);
    }
    if (start->module_count)
        initrd_open(initrd->address, initrd->size);
}
