/* Counters behind the SBI's PMU extension. A counter's index is its counter_idx. */
#pragma once

#include "arch/riscv64/registers.h"
#include "pmu/pmu.h"
#include "pmu/riscv/sbi_pmu.h"

/* A generic event's config is its event_idx. Any other's is a raw selector, unless it has this. */
#define CONFIG_FIRMWARE_EVENT BIT(63)

/*
 * A counter takes its value only as it starts, and its event only while it has none. So what the
 * suites write and program waits here until a gate opens.
 */
struct riscv_state {
    uint64_t counter_count;
    uint64_t firmware_counters;
    bool closed_until_matched; /* as under KVM: reading a counter that has no event is illegal */
    bool knows_events;
    bool has_stopped,
        stops_twice; /* firmware has let a stopped hardware counter be stopped again */

    uint64_t programmed;
    uint64_t matched; /* firmware holds the event, on the counter `serving` */
    uint64_t written; /* `value` has yet to reach the counter */
    uint64_t running;
    uint64_t watched; /* OF means overflow; on the others, firmware may set it to mask them */
    uint64_t flagged_earlier; /* not yet acknowledged when a restart cleared OF */
    struct riscv_counter {
        uint64_t event_idx, event_data, flags, value;
        uint32_t serving; /* itself, or a firmware counter */
        int64_t error;    /* of the last call that failed */
    } counters[PMU_MAX_COUNTERS];

    uint64_t scounteren_at_entry;
};

extern const struct pmu_driver riscv_driver;

bool riscv_enumerate(struct pmu *pmu);

/* Asks firmware which counters take each event. They must all be stopped and free. */
void riscv_find_events(struct pmu *pmu);

/* Stops a counter and takes its event away, whatever state it is in. */
void riscv_release(const struct pmu *pmu, uint32_t counter);

static inline struct riscv_state *riscv_state(const struct pmu *pmu)
{
    return pmu->state;
}

/* The counter's CSR itself. */
static inline uint64_t riscv_read_csr(const struct pmu *pmu, uint32_t counter)
{
    const struct pmu_counter *source = &pmu->counters[counter];

    return trace_read(REGISTER_ID(SPACE_CSR, source->value_register),
                      ((uint64_t(*)(void))source->reader)()) &
           source->mask;
}

/* The counter's bit in scountovf and scounteren. */
static inline uint64_t riscv_csr_bit(const struct pmu *pmu, uint32_t counter)
{
    return BIT(pmu->counters[counter].value_register - CSR_CYCLE);
}
