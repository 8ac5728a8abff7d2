/* What the parts of the booted Linux's only process share. */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>

#include "check/crosscheck/workload.h"

#define SAMPLED_ITERATIONS 1000000
#define SAMPLE_PERIOD 100003
#define RING_BYTES (1 << 20)

extern size_t current_cpu;

void print_measure(const char *group, const char *name, uint64_t value);
bool read_text(const char *folder, const char *name, char *text, int size);
bool is_in_workload(uint64_t address);

/* False if the kernel has no such PMU. */
bool find_pmu(const char *name, uint32_t *type);

/* The event is disabled. A refusal is printed, and gives -1. */
int open_event(const char *name, struct perf_event_attr attr);
void run_enabled(int event, uint64_t iterations);

/* NULL if the kernel refuses. */
struct perf_event_mmap_page *map_ring(int event);
void unmap_ring(struct perf_event_mmap_page *ring);

/* Each does nothing where its driver has not bound. */
void sample_with_ibs(void);
void sample_with_spe(void);
