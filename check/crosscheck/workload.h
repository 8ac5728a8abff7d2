/* The known user program. Each architecture supplies it, in ARCH.S. */
#pragma once

#include <stdint.h>

struct workload_branch {
    uint64_t from, to;
};

void workload(uint64_t iterations);
extern const char workload_end[];

/* The taken branches of one iteration, in the order in which they run. */
extern const struct workload_branch workload_path[];
extern const uint64_t workload_path_length;

/* Every instruction of one iteration, likewise. */
#define WORKLOAD_INSTRUCTIONS 10
extern const uint64_t workload_order[WORKLOAD_INSTRUCTIONS];
