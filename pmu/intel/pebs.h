/* PEBS through the DS area: record formats 0 to 3, and the adaptive formats 4 to 6. */
#pragma once

#include "pmu/intel/intel.h"
#include "pmu/sampling.h"

#define PEBS_FORMAT_STATUS 1
#define PEBS_FORMAT_EVENTING_IP 2
#define PEBS_FORMAT_APPLICABLE_COUNTERS 3
#define PEBS_FORMAT_ADAPTIVE 4

/* MSR_PEBS_DATA_CFG */
#define PEBS_MEMORY_INFO BIT(0)
#define PEBS_GPRS BIT(1)
#define PEBS_XMMS BIT(2)
#define PEBS_LBRS BIT(3)
#define PEBS_LBR_ENTRIES(count) ((uint64_t)((count)-1) << 24)

extern const struct sampling_driver pebs_driver;

/* Of the open unit. CPUs are tested one at a time, so they share it. */
extern struct pebs_state {
    uint32_t format;
    bool has_groups; /* PEBS_BASELINE */

    /* A case may change these ahead of sampling_program(). */
    uint64_t groups; /* for MSR_PEBS_DATA_CFG */
    bool adaptive;   /* the counter asks for those groups */

    uint64_t saved_enable, saved_ds_area, saved_data_cfg;
} pebs;

/* What a record lacks is zero. */
struct pebs_record {
    struct sampling_record common;
    uint64_t counters, groups;
    const struct pebs_lbr_entry {
        uint64_t from, to, info;
    } * lbr;
};

struct pebs_record pebs_record(const struct sampling_unit *unit, uint32_t number);
