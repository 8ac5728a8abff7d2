/* PEBS: through the DS area, with record formats 0 to 6, or architectural. */
#pragma once

#include "pmu/intel/intel.h"
#include "pmu/sampling.h"

#define PERF_CAPABILITIES_PEBS_FORMAT(capabilities) field(capabilities, 11, 8)
#define PEBS_FORMAT_STATUS 1
#define PEBS_FORMAT_EVENTING_IP 2
#define PEBS_FORMAT_APPLICABLE_COUNTERS 3
#define PEBS_FORMAT_ADAPTIVE 4
#define PEBS_FORMAT_ARCHITECTURAL 15

/* Broadwell needs a multiple of 64 (BDM55), and precise distribution at least 256. */
#define PEBS_PERIOD_STEP 64
#define PEBS_MIN_PERIOD 256

/* Groups of a record, by their bits in MSR_PEBS_DATA_CFG. */
#define PEBS_MEMORY_INFO BIT(0)
#define PEBS_GPRS BIT(1)
#define PEBS_XMMS BIT(2)
#define PEBS_LBRS BIT(3)
#define PEBS_COUNTERS BIT(4)
#define PEBS_LBR_ENTRIES 8

/* Quadwords of the register group. */
#define PEBS_GPRS_RIP 1
#define PEBS_GPRS_RDI 9

/* Of the open unit. CPUs are tested one at a time, so they share it. */
extern struct pebs_state {
    uint32_t format;
    uint64_t offered_groups;
    uint64_t threshold_flag; /* in IA32_PERF_GLOBAL_STATUS */
    struct pebs_record (*read)(const struct sampling_unit *unit, uint32_t number);

    /* A case may change these ahead of sampling_program(). */
    uint64_t groups;
    bool adaptive;             /* the counter asks for those groups */
    uint32_t snapshot_counter; /* with PEBS_COUNTERS: a general one, which runs too */
} pebs;

/* What a record lacks is zero. */
struct pebs_record {
    struct sampling_record common;
    uint64_t counters, groups;
    const struct pebs_lbr_entry {
        uint64_t from, to, info;
    } * lbr;
    const struct pebs_snapshot {
        uint32_t general, fixed, metrics, reserved; /* the first two say which values follow */
        uint64_t values[];
    } * snapshot;
};

static inline uint64_t pebs_groups_in_use(void)
{
    return pebs.adaptive ? pebs.groups & pebs.offered_groups : 0;
}

/* Operations that both drivers have. */
void pebs_run(struct sampling_unit *unit, const struct work *work);
struct sampling_record pebs_read(const struct sampling_unit *unit, uint32_t number);
