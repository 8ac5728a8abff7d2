#include "boot/uefi/memory_map.h"

#include "boot/info/boot_info.h"
#include "boot/uefi/firmware.h"
#include "lib/pool.h"

/* Room for the entries that our own allocations add before the exit. */
#define MAP_SLACK (64 * PAGE_SIZE)
#define EXIT_ATTEMPTS 8

static struct {
    uint8_t *descriptors;
    UINTN capacity, size, stride, key;
} map;

static EFI_STATUS fetch_map(void)
{
    UINT32 version;

    map.size = map.capacity;
    return boot_services->GetMemoryMap(&map.size, (EFI_MEMORY_DESCRIPTOR *)map.descriptors,
                                       &map.key, &map.stride, &version);
}

/* As Linux's is_usable_memory(): only what allows write-back may be mapped so. */
static bool is_ram(const EFI_MEMORY_DESCRIPTOR *range)
{
    return range->Type != EfiReservedMemoryType && range->Type != EfiUnusableMemory &&
           range->Type < EfiMemoryMappedIO && range->Attribute & EFI_MEMORY_WB;
}

const char *memory_map_read(void)
{
    EFI_STATUS status = fetch_map();
    struct memory_range *ranges = NULL;

    if (status == EFI_BUFFER_TOO_SMALL) {
        map.capacity = map.size + MAP_SLACK;
        map.descriptors = firmware_allocate(map.capacity);
        status = map.descriptors ? fetch_map() : EFI_OUT_OF_RESOURCES;
    }
    if (!EFI_ERROR(status) && map.stride)
        ranges = firmware_allocate(map.size / map.stride * sizeof(*ranges));
    if (!ranges)
        return "the firmware's memory map cannot be read";
    for (UINTN at = 0; at + map.stride <= map.size; at += map.stride) {
        const EFI_MEMORY_DESCRIPTOR *range = (const void *)(map.descriptors + at);

        ranges[boot_info.memory_count++] = (struct memory_range){
            range->PhysicalStart, range->NumberOfPages * PAGE_SIZE, is_ram(range)};
    }
    boot_info.memory = ranges;
    return NULL;
}

const char *memory_map_exit_boot_services(void)
{
    /* A timer event can change the map. After a failed exit, only these two calls are allowed. */
    for (uint32_t attempt = 0; attempt < EXIT_ATTEMPTS; attempt++) {
        if (!EFI_ERROR(fetch_map()) &&
            !EFI_ERROR(boot_services->ExitBootServices(image_handle, map.key)))
            return NULL;
    }
    return "ExitBootServices keeps failing";
}
