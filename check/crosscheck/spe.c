/* Linux's arm_spe_pmu driver fills a buffer. It is printed as it is, for spe.py to judge. */
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "check/crosscheck/guest.h"

#define AUX_BYTES (1 << 16)
/* Small, so that the driver also takes the buffer's interrupt. */
#define AUX_WATERMARK 4096
#define BYTES_PER_LINE 64

static void load_driver(void)
{
    int module = open("/arm_spe_pmu.ko", O_RDONLY);

    if (module < 0)
        return;
    syscall(SYS_finit_module, module, "", 0);
    close(module);
}

static void print_buffer(const uint8_t *bytes, uint64_t size)
{
    for (size_t at = 0; at < WORKLOAD_INSTRUCTIONS; at++)
        printf("# spe instruction %" PRIx64 "\n", workload_order[at]);
    for (size_t at = 0; at < workload_path_length; at++)
        printf("# spe branch %" PRIx64 " %" PRIx64 "\n", workload_path[at].from,
               workload_path[at].to);
    for (uint64_t at = 0; at < size; at++)
        printf("%s%02x%s", at % BYTES_PER_LINE ? "" : "# spe bytes ", bytes[at],
               (at + 1) % BYTES_PER_LINE && at + 1 < size ? "" : "\n");
}

static void fill_buffer(int event, struct perf_event_mmap_page *ring)
{
    ring->aux_offset = ring->data_offset + ring->data_size;
    ring->aux_size = AUX_BYTES;

    uint8_t *bytes =
        mmap(NULL, AUX_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, event, (off_t)ring->aux_offset);

    if (bytes == MAP_FAILED)
        return;
    run_enabled(event, SAMPLED_ITERATIONS);
    print_buffer(bytes, ring->aux_head);
    munmap(bytes, AUX_BYTES);
}

void sample_with_spe(void)
{
    struct perf_event_attr attr = {
        .sample_period = SAMPLE_PERIOD, .exclude_kernel = 1, .aux_watermark = AUX_WATERMARK};

    load_driver();

    int event = find_pmu("arm_spe_0", &attr.type) ? open_event("spe", attr) : -1;

    if (event < 0)
        return;

    struct perf_event_mmap_page *ring = map_ring(event);

    if (ring) {
        fill_buffer(event, ring);
        unmap_ring(ring);
    }
    close(event);
}
