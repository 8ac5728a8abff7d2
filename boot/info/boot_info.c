#include "boot/info/boot_info.h"

struct boot_info boot_info;

uint64_t memory_extent(uint64_t address)
{
    uint64_t end = address;
    uint64_t before;

    do {
        before = end;
        for (size_t at = 0; at < boot_info.memory_count; at++) {
            const struct memory_range *range = &boot_info.memory[at];

            if (end - range->base < range->size)
                end = range->base + range->size;
        }
    } while (end > before);
    return end - address;
}

const void *memory_view(void *context, uint64_t address, uint64_t size)
{
    (void)context;
    return address && memory_extent(address) >= size ? (const void *)address : NULL;
}
