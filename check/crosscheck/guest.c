#include "check/crosscheck/guest.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

size_t current_cpu;

void print_measure(const char *group, const char *name, uint64_t value)
{
    printf("# measure cpu%zu.%s.%s %" PRIu64 " events\n", current_cpu, group, name, value);
}

bool read_text(const char *folder, const char *name, char *text, int size)
{
    char path[256];

    snprintf(path, sizeof(path), "%s/%s", folder, name);

    FILE *file = fopen(path, "r");

    if (!file)
        return false;

    bool found = fgets(text, size, file);

    fclose(file);
    return found;
}

void run_enabled(int event, uint64_t iterations)
{
    ioctl(event, PERF_EVENT_IOC_RESET, 0);
    ioctl(event, PERF_EVENT_IOC_ENABLE, 0);
    workload(iterations);
    ioctl(event, PERF_EVENT_IOC_DISABLE, 0);
}

bool is_in_workload(uint64_t address)
{
    return address >= (uintptr_t)workload && address < (uintptr_t)workload_end;
}

bool find_pmu(const char *name, uint32_t *type)
{
    char folder[128];
    char text[32];

    snprintf(folder, sizeof(folder), "/sys/bus/event_source/devices/%s", name);
    if (!read_text(folder, "type", text, sizeof(text)))
        return false;
    *type = (uint32_t)strtoul(text, NULL, 10);
    return true;
}

int open_event(const char *name, struct perf_event_attr attr)
{
    attr.size = sizeof(attr);
    attr.disabled = 1;

    int event = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);

    if (event < 0)
        printf("# cpu%zu.%s refused: %s\n", current_cpu, name, strerror(errno));
    return event;
}

struct perf_event_mmap_page *map_ring(int event)
{
    void *ring = mmap(NULL, RING_BYTES + (size_t)getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED,
                      event, 0);

    return ring == MAP_FAILED ? NULL : ring;
}

void unmap_ring(struct perf_event_mmap_page *ring)
{
    munmap(ring, RING_BYTES + (size_t)getpagesize());
}
