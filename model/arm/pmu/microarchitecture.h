/* A branch predictor and two data caches: enough for their events to follow the workload. */
#pragma once

#include "model/arm/cpu/cpu.h"

/* Both add to the tally. A site is any page offset that identifies the branch. */
bool predictor_misses(struct arm_cpu *cpu, unsigned site, enum occurrence branch, uint64_t target);
void cache_access(struct arm_cpu *cpu, uint64_t address, bool is_store);
