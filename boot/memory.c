#include "boot/memory.h"

#include "arch/cpu.h"
#include "arch/workloads/workload.h"

/* The pool is also what the cache-missing workload reads, so larger is better. */
#define POOL_WANTED (UINT64_C(64) << 20)
#define POOL_LEAST (UINT64_C(16) << 20)
#define POOL_PER_CPU (UINT64_C(384) << 10)
#define MAP_SLACK (16 * PAGE_SIZE)
#define EXIT_ATTEMPTS 8

extern const uint8_t text_start[], text_end[];

static struct {
    uint8_t *descriptors;
    UINTN capacity, size, stride, key;
} map;

static const EFI_MEMORY_DESCRIPTOR *descriptor(UINTN offset)
{
    return (const EFI_MEMORY_DESCRIPTOR *)(map.descriptors + offset);
}

static EFI_STATUS fetch_map(void)
{
    UINT32 version;

    map.size = map.capacity;
    return boot_services->GetMemoryMap(&map.size, (EFI_MEMORY_DESCRIPTOR *)map.descriptors,
                                       &map.key, &map.stride, &version);
}

const char *memory_map_read(void)
{
    EFI_STATUS status = fetch_map();

    if (status == EFI_BUFFER_TOO_SMALL) {
        map.capacity = map.size + MAP_SLACK;
        map.descriptors = firmware_allocate(map.capacity);
        status = map.descriptors ? fetch_map() : EFI_OUT_OF_RESOURCES;
    }
    if (!EFI_ERROR(status) && map.stride)
        return NULL;
    map.size = 0;
    return "the firmware's memory map cannot be read";
}

uint64_t memory_extent(uint64_t address)
{
    uint64_t end = address;
    uint64_t before;

    do {
        before = end;
        for (UINTN at = 0; at < map.size; at += map.stride) {
            uint64_t size = descriptor(at)->NumberOfPages * PAGE_SIZE;

            if (end - descriptor(at)->PhysicalStart < size)
                end = descriptor(at)->PhysicalStart + size;
        }
    } while (end > before);
    return end - address;
}

const void *memory_view(void *context, uint64_t address, uint64_t size)
{
    (void)context;
    return address && memory_extent(address) >= size ? (const void *)address : NULL;
}

static bool is_ram(const EFI_MEMORY_DESCRIPTOR *range)
{
    return range->Type != EfiReservedMemoryType && range->Type != EfiUnusableMemory &&
           range->Type < EfiMemoryMappedIO;
}

static bool map_ram(void)
{
    for (UINTN at = 0; at < map.size;) {
        uint64_t start = descriptor(at)->PhysicalStart;
        uint64_t end = start;

        /* Joined ranges take larger pages. */
        for (; at < map.size && is_ram(descriptor(at)) && descriptor(at)->PhysicalStart == end;
             at += map.stride)
            end += descriptor(at)->NumberOfPages * PAGE_SIZE;
        if (end == start)
            at += map.stride;
        else if (!paging_map(start, end - start, MAP_MEMORY))
            return false;
    }
    return true;
}

const char *memory_prepare(void)
{
    uint64_t for_cpus = machine.platform.cpu_count * POOL_PER_CPU;

    for (uint64_t size = POOL_WANTED; size >= POOL_LEAST && !machine.pool.base; size /= 2) {
        machine.pool = (struct pool){firmware_allocate(size + for_cpus), size + for_cpus, 0};
        workload_arena = (struct workload_arena){(uintptr_t)machine.pool.base, size - 1};
    }
    if (!machine.pool.base)
        return "firmware cannot spare 16 MiB of memory";
    if (!map_ram() ||
        !paging_map((uintptr_t)text_start, (uint64_t)(text_end - text_start), MAP_CODE))
        return "the machine's memory cannot be mapped";
    return NULL;
}

const char *memory_exit_boot_services(void)
{
    /* A timer event can change the map. After a failed exit, only these two calls are allowed. */
    for (uint32_t attempt = 0; attempt < EXIT_ATTEMPTS; attempt++) {
        if (!EFI_ERROR(fetch_map()) &&
            !EFI_ERROR(boot_services->ExitBootServices(image_handle, map.key))) {
            boot_services = NULL;
            return NULL;
        }
    }
    boot_services = NULL;
    return "ExitBootServices keeps failing";
}
