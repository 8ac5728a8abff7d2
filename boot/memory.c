#include "boot/memory.h"

#include "arch/cpu.h"
#include "arch/workloads/workload.h"
#include "boot/info/boot_info.h"
#include "boot/info/image.h"

/* The pool is also what the cache-missing workload reads, so larger is better. */
#define POOL_WANTED (UINT64_C(64) << 20)
#define POOL_LEAST (UINT64_C(16) << 20)
#define POOL_PER_CPU (UINT64_C(384) << 10)

static bool map_ram(void)
{
    const struct memory_range *ranges = boot_info.memory;

    for (size_t at = 0; at < boot_info.memory_count;) {
        uint64_t start = ranges[at].base;
        uint64_t end = start;

        /* Joined ranges take larger pages. */
        for (; at < boot_info.memory_count && ranges[at].is_ram && ranges[at].base == end; at++)
            end += ranges[at].size;
        if (end == start)
            at++;
        else if (!paging_map(start, end - start, MAP_MEMORY))
            return false;
    }
    return true;
}

const char *memory_prepare(void)
{
    uint64_t for_cpus = machine.platform.cpu_count * POOL_PER_CPU;

    for (uint64_t size = POOL_WANTED; size >= POOL_LEAST && !machine.pool.base; size /= 2) {
        machine.pool = (struct pool){boot_info.allocate(size + for_cpus), size + for_cpus, 0};
        workload_arena = (struct workload_arena){(uintptr_t)machine.pool.base, size - 1};
    }
    if (!machine.pool.base)
        return "the machine has no 16 MiB of memory to spare";
    if (!map_ram() ||
        !paging_map((uintptr_t)text_start, (uint64_t)(text_end - text_start), MAP_CODE) ||
        !paging_map(machine.user_code, machine.user_code_size, MAP_CODE))
        return "the machine's memory cannot be mapped";
    return NULL;
}
