/* For instruction sets that boot as a Linux Image, with a device tree. */
#include "boot/direct/handover.h"

#include "boot/direct/initrd.h"
#include "boot/direct/ram.h"
#include "boot/tables/fdt_tree.h"
#include "lib/pool.h"
#include "lib/string.h"

#define HEADER_TOTALSIZE 1
#define HEADER_OFF_MEM_RSVMAP 4
#define HEADER_SIZE 40
#define RESERVATION_CELLS 4
/* Too high, so that every wait is long enough. */
#define ASSUMED_CLOCK_HZ 1000000000

static void *allocate(size_t size)
{
    return (void *)ram_take(size, PAGE_SIZE, UINT64_MAX);
}

static uint64_t assume_clock(void)
{
    return ASSUMED_CLOCK_HZ;
}

static fdt_node node_at(const struct fdt *fdt, const char *path)
{
    return fdt_find_path(fdt, path, strlen(path));
}

static void read_memory(const struct fdt *fdt)
{
    fdt_node node = fdt_first_child(fdt, fdt->root);
    uint64_t base;
    uint64_t size;

    for (; node != FDT_NONE; node = fdt_next_sibling(fdt, node)) {
        if (!fdt_has_string(fdt, node, "device_type", "memory") || !fdt_is_enabled(fdt, node))
            continue;
        for (uint32_t index = 0; fdt_region(fdt, node, index, &base, &size); index++)
            ram_add(base, size);
    }
    node = fdt_first_child(fdt, node_at(fdt, "/reserved-memory"));
    for (; node != FDT_NONE; node = fdt_next_sibling(fdt, node)) {
        for (uint32_t index = 0; fdt_region(fdt, node, index, &base, &size); index++)
            ram_reserve(base, size, fdt_property(fdt, node, "no-map").data);
    }
}

/* The blob itself, and the ranges in its memory reservation block. */
static void reserve_blob(const void *blob)
{
    struct fdt_property cells = {blob, HEADER_SIZE};
    uint32_t at = (uint32_t)fdt_cells(cells, HEADER_OFF_MEM_RSVMAP, 1) / 4;

    cells.size = (uint32_t)fdt_cells(cells, HEADER_TOTALSIZE, 1);
    ram_add_readable((uintptr_t)blob, cells.size);
    ram_reserve((uintptr_t)blob, cells.size, false);
    for (; fdt_cells(cells, at + 2, 2); at += RESERVATION_CELLS)
        ram_reserve(fdt_cells(cells, at, 2), fdt_cells(cells, at + 2, 2), false);
}

void handover_read(const void *handover)
{
    const char *command_line;
    struct fdt fdt;
    fdt_node chosen;
    uint64_t initrd;

    boot_info.firmware_name = phrase("none; started as a Linux Image");
    boot_info.allocate = allocate;
    boot_info.measure_clock = assume_clock;
    if (fdt_open(&fdt, handover, SIZE_MAX)) {
        boot_info.problem = "the loader passed no device tree";
        return;
    }
    boot_info.device_tree = handover;
    read_memory(&fdt);
    reserve_blob(handover);

    chosen = node_at(&fdt, "/chosen");
    command_line = fdt_next_string(fdt_property(&fdt, chosen, "bootargs"), NULL);
    boot_info.command_line = (const uint8_t *)command_line;
    boot_info.command_line_size = command_line ? strlen(command_line) : 0;
    initrd = fdt_number(&fdt, chosen, "linux,initrd-start");
    initrd_open(initrd, fdt_number(&fdt, chosen, "linux,initrd-end") - initrd);
}
