/*
 * The only process of the booted Linux. It counts and samples the workload on each CPU through
 * perf_event_open, and prints what it saw. run.sh judges the figures.
 */
#include <glob.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <sys/reboot.h>
#include <sys/stat.h>
#include <unistd.h>

#include "check/crosscheck/guest.h"

#define COUNTED_ITERATIONS UINT64_C(10000)
#define COUNT_ATTEMPTS 9
#define PMU_TYPE_SHIFT 32

struct sample {
    struct perf_event_header header;
    uint64_t ip;
    uint64_t branch_count;
    struct perf_branch_entry branches[];
};

struct tally {
    uint64_t samples, in_workload, exact, right_stacks, deepest_stack;
    uint64_t in_step, previous_ip;
};

static bool list_has_cpu(char *list, size_t cpu)
{
    for (char *end = list; *end && *end != '\n'; list = end + 1) {
        size_t first = strtoul(list, &end, 10);
        size_t last = *end == '-' ? strtoul(end + 1, &end, 10) : first;

        if (cpu >= first && cpu <= last)
            return true;
    }
    return false;
}

/* Where core types differ, a generic event must name its PMU. Elsewhere this is 0. */
static uint64_t pmu_type(void)
{
    uint64_t type = 0;
    glob_t pmus;
    char text[256];

    if (glob("/sys/bus/event_source/devices/*", 0, NULL, &pmus) != 0)
        return 0;
    for (size_t i = 0; i < pmus.gl_pathc; i++) {
        if (read_text(pmus.gl_pathv[i], "cpus", text, sizeof(text)) &&
            list_has_cpu(text, current_cpu) &&
            read_text(pmus.gl_pathv[i], "type", text, sizeof(text)))
            type = strtoul(text, NULL, 10);
    }
    globfree(&pmus);
    return type;
}

static int open_user_event(const char *name, struct perf_event_attr attr)
{
    attr.type = PERF_TYPE_HARDWARE;
    attr.config |= pmu_type() << PMU_TYPE_SHIFT;
    attr.exclude_kernel = attr.exclude_hv = 1;
    return open_event(name, attr);
}

/* A timer interrupt can count as a branch. */
static uint64_t least_count(int event, uint64_t iterations)
{
    uint64_t least = UINT64_MAX;

    for (unsigned i = 0; i < COUNT_ATTEMPTS; i++) {
        uint64_t count;

        run_enabled(event, iterations);
        if (read(event, &count, sizeof(count)) == sizeof(count) && count < least)
            least = count;
    }
    return least;
}

static void count(const char *name, uint64_t config)
{
    int event = open_user_event(name, (struct perf_event_attr){.config = config});

    if (event < 0)
        return;
    print_measure("count", name,
                  least_count(event, 2 * COUNTED_ITERATIONS) -
                      least_count(event, COUNTED_ITERATIONS));
    close(event);
}

/* Whether the stack, newest first, walks the path backwards from a position. */
static bool follows_path(const struct sample *sample, uint64_t position)
{
    for (uint64_t i = 0; i < sample->branch_count; i++) {
        const struct perf_branch_entry *entry = &sample->branches[i];

        /* An interrupt and its return may be recorded, with the kernel's address or without. */
        if (is_in_workload(entry->from) != is_in_workload(entry->to))
            continue;
        if (entry->from != workload_path[position].from || entry->to != workload_path[position].to)
            return false;
        position = (position + workload_path_length - 1) % workload_path_length;
    }
    return sample->branch_count > 0;
}

static void tally_stack(struct tally *tally, const struct sample *sample)
{
    bool right = false;

    for (uint64_t position = 0; position < workload_path_length; position++)
        right = right || follows_path(sample, position);
    tally->right_stacks += right;
    if (sample->branch_count > tally->deepest_stack)
        tally->deepest_stack = sample->branch_count;
}

/* An overflow only arms PEBS, so a record comes one event more than a period after the last. */
static bool is_a_period_later(uint64_t previous, uint64_t ip)
{
    for (size_t at = 0; at < WORKLOAD_INSTRUCTIONS; at++) {
        if (workload_order[at] == previous &&
            workload_order[(at + SAMPLE_PERIOD + 1) % WORKLOAD_INSTRUCTIONS] == ip)
            return true;
    }
    return false;
}

/* The ring is large enough never to wrap. */
static struct tally tally_samples(const struct perf_event_mmap_page *ring, bool with_branches)
{
    const char *data = (const char *)ring + ring->data_offset;
    struct tally tally = {0};

    for (uint64_t offset = 0; offset < ring->data_head;) {
        const struct sample *sample = (const void *)(data + offset);

        offset += sample->header.size;
        if (sample->header.type != PERF_RECORD_SAMPLE)
            continue;
        tally.samples++;
        tally.in_workload += is_in_workload(sample->ip);
        tally.exact += (sample->header.misc & PERF_RECORD_MISC_EXACT_IP) != 0;
        tally.in_step += is_a_period_later(tally.previous_ip, sample->ip);
        tally.previous_ip = sample->ip;
        if (with_branches)
            tally_stack(&tally, sample);
    }
    return tally;
}

static void sample(const char *name, struct perf_event_attr attr)
{
    attr.config = PERF_COUNT_HW_INSTRUCTIONS;
    attr.sample_period = SAMPLE_PERIOD;
    attr.sample_type = PERF_SAMPLE_IP | (attr.branch_sample_type ? PERF_SAMPLE_BRANCH_STACK : 0);

    int event = open_user_event(name, attr);

    if (event < 0)
        return;

    void *ring = map_ring(event);

    if (ring) {
        run_enabled(event, SAMPLED_ITERATIONS);

        struct tally tally = tally_samples(ring, attr.branch_sample_type);

        print_measure(name, "samples", tally.samples);
        print_measure(name, "in_workload", tally.in_workload);
        print_measure(name, "exact", tally.exact);
        print_measure(name, "in_step", tally.in_step);
        print_measure(name, "right_stacks", tally.right_stacks);
        print_measure(name, "deepest_stack", tally.deepest_stack);
        unmap_ring(ring);
    }
    close(event);
}

static bool move_to_cpu(size_t cpu)
{
    cpu_set_t set;

    CPU_ZERO(&set);
    CPU_SET(cpu, &set);
    return sched_setaffinity(0, sizeof(set), &set) == 0;
}

int main(void)
{
    mkdir("/sys", S_IRWXU);
    if (mount("sysfs", "/sys", "sysfs", 0, NULL) != 0)
        perror("mount /sys");
    for (current_cpu = 0; move_to_cpu(current_cpu); current_cpu++) {
        count("instructions", PERF_COUNT_HW_INSTRUCTIONS);
        count("branches", PERF_COUNT_HW_BRANCH_INSTRUCTIONS);
        sample("plain", (struct perf_event_attr){0});
        sample("precise", (struct perf_event_attr){.precise_ip = 2});
        sample("stack", (struct perf_event_attr){.branch_sample_type = PERF_SAMPLE_BRANCH_ANY |
                                                                       PERF_SAMPLE_BRANCH_USER});
        sample_with_ibs();
        sample_with_spe();
    }
    puts("# crosscheck finished");
    fflush(stdout);
    return reboot(RB_POWER_OFF);
}
