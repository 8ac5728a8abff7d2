/*
 * What `perf stat -a` does to a guest, at its worst: takes every counter of every CPU for a second.
 * With an argument it takes one exclusive event instead, and keeps it, so that no other is counted.
 */
#include <errno.h>
#include <linux/perf_event.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define EVENTS_PER_CPU 16
#define MAX_EVENTS 960 /* within the usual limit of open files */
#define INTEL_BRANCHES 0xc4

static int open_event(struct perf_event_attr event, int cpu)
{
    event.size = sizeof(event);
    event.pinned = 1;
    return (int)syscall(SYS_perf_event_open, &event, -1, cpu, -1, 0);
}

static int refuse(const char *why)
{
    fprintf(stderr, "take-counters: %s\n", why);
    return 1;
}

int main(int argc, char **argv)
{
    const struct perf_event_attr instructions = {.type = PERF_TYPE_HARDWARE,
                                                 .config = PERF_COUNT_HW_INSTRUCTIONS};
    const struct perf_event_attr exclusive = {
        .type = PERF_TYPE_RAW, .config = INTEL_BRANCHES, .exclusive = 1};
    int cpus = (int)sysconf(_SC_NPROCESSORS_CONF), events[MAX_EVENTS], count = 0;
    uint64_t total = 0, value;

    (void)argv;
    if (argc > 1)
        return open_event(exclusive, 0) < 0 ? refuse(strerror(errno)) : pause();
    for (int index = 0; index < cpus * EVENTS_PER_CPU && count < MAX_EVENTS; index++) {
        events[count] = open_event(instructions, index % cpus);
        count += events[count] >= 0;
    }
    if (!count)
        return refuse(errno == EACCES ? "this needs root, or kernel.perf_event_paranoid=0"
                                      : strerror(errno));
    sleep(1);
    /* A pinned event that found no counter reads as the end of a file. */
    while (count--)
        total += read(events[count], &value, sizeof(value)) == sizeof(value) ? value : 0;
    return total ? 0 : refuse("the host counted nothing");
}
