/* Linux's ibs_op driver hands on the registers of each sample. They are held against the loop. */
#include <unistd.h>

#include "check/crosscheck/guest.h"

#define COUNT_OPERATIONS (UINT64_C(1) << 19)
#define PERIOD 100000 /* a multiple of 16 */
#define DATA_TAKEN (UINT64_C(1) << 35)

/* The raw data's order, from perf_ibs_handle_irq(). */
enum {
    OP_CTL,
    OP_RIP,
    OP_DATA,
    OP_DATA2,
    OP_DATA3,
    LINEAR_ADDRESS,
    PHYSICAL_ADDRESS,
    BRANCH_TARGET
};

struct sample {
    struct perf_event_header header;
    uint64_t ip;
    uint32_t raw_size, capabilities;
    uint64_t registers[];
};

static bool describes_its_instruction(const struct sample *sample)
{
    bool is_instruction = false;
    bool is_taken_branch = false;
    bool has_its_target = false;

    for (size_t at = 0; at < WORKLOAD_INSTRUCTIONS; at++)
        is_instruction |= workload_order[at] == sample->ip;
    for (size_t at = 0; at < workload_path_length; at++) {
        if (workload_path[at].from == sample->ip) {
            is_taken_branch = true;
            has_its_target |= workload_path[at].to == sample->registers[BRANCH_TARGET];
        }
    }
    return is_instruction && sample->header.misc & PERF_RECORD_MISC_EXACT_IP &&
           (sample->registers[OP_DATA] & DATA_TAKEN ? has_its_target : !is_taken_branch);
}

static void tally(const struct perf_event_mmap_page *ring)
{
    const char *data = (const char *)ring + ring->data_offset;
    uint64_t in_workload = 0;
    uint64_t described = 0;

    for (uint64_t offset = 0; offset < ring->data_head;) {
        const struct sample *sample = (const void *)(data + offset);

        offset += sample->header.size;
        if (sample->header.type == PERF_RECORD_SAMPLE && is_in_workload(sample->ip)) {
            in_workload++;
            described += describes_its_instruction(sample);
        }
    }
    print_measure("ibs", "in_workload", in_workload);
    print_measure("ibs", "described", described);
}

void sample_with_ibs(void)
{
    struct perf_event_attr attr = {.config = COUNT_OPERATIONS,
                                   .sample_period = PERIOD,
                                   .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_RAW};
    int event = find_pmu("ibs_op", &attr.type) ? open_event("ibs", attr) : -1;

    if (event < 0)
        return;

    struct perf_event_mmap_page *ring = map_ring(event);

    if (ring) {
        run_enabled(event, SAMPLED_ITERATIONS);
        tally(ring);
        unmap_ring(ring);
    }
    close(event);
}
