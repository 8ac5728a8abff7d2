#include "boot/direct/ram.h"

#include "arch/cache.h"
#include "boot/info/boot_info.h"
#include "lib/pool.h"

#define MOST_RANGES 256

struct range_list {
    struct memory_range ranges[MOST_RANGES];
    size_t count;
};

static struct range_list map, free_ram;

/* Past the capacity a range is dropped, which only loses memory. */
static void append(struct range_list *list, uint64_t base, uint64_t end, bool is_ram)
{
    if (base < end && list->count < MOST_RANGES)
        list->ranges[list->count++] = (struct memory_range){base, end - base, is_ram};
    boot_info.memory = map.ranges;
    boot_info.memory_count = map.count;
}

static void remove_from(struct range_list *list, uint64_t base, uint64_t end)
{
    for (struct memory_range *range = list->ranges; range < list->ranges + list->count; range++) {
        uint64_t range_end = range->base + range->size;

        if (!range->is_ram || end <= range->base || base >= range_end)
            continue;
        if (base > range->base) {
            range->size = base - range->base;
            append(list, end, range_end, true);
        } else {
            range->base = MIN(end, range_end);
            range->size = range_end - range->base;
        }
    }
}

static uint64_t page_below(uint64_t address)
{
    return address & ~(PAGE_SIZE - 1);
}

void ram_add(uint64_t base, uint64_t size)
{
    append(&map, align_up(base, PAGE_SIZE), page_below(base + size), true);
    append(&free_ram, align_up(base, PAGE_SIZE), page_below(base + size), true);
}

void ram_add_readable(uint64_t base, uint64_t size)
{
    append(&map, base, base + size, false);
}

void ram_reserve(uint64_t base, uint64_t size, bool unmapped)
{
    if (!size)
        return;
    remove_from(&free_ram, page_below(base), align_up(base + size, PAGE_SIZE));
    if (unmapped)
        remove_from(&map, page_below(base), align_up(base + size, PAGE_SIZE));
}

uint64_t ram_take(uint64_t size, uint64_t lowest, uint64_t end)
{
    size = align_up(MAX(size, 1), PAGE_SIZE);
    for (size_t at = 0; at < free_ram.count; at++) {
        const struct memory_range *range = &free_ram.ranges[at];
        uint64_t base = MAX(range->base, lowest);
        uint64_t limit = MIN(range->base + range->size, end);

        if (base >= limit || limit - base < size)
            continue;
        ram_reserve(base, size, false);
        /* Arm's caches are off until the take-over, when a stale line would hide our writes. */
        cache_flush(base, size);
        return base;
    }
    return 0;
}
