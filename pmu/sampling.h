/* Precise sampling: the PMU itself notes where the CPU was, so no interrupt's skid gets in. */
#pragma once

#include "pmu/pmu.h"

enum sampling_feature {
    SAMPLING_NAMES_INSTRUCTION = 1 << 0, /* a record has the address of the event's instruction */
    SAMPLING_HOLDS_STATE = 1 << 1,       /* and the PC and the workloads' loop register */
    SAMPLING_STATE_IS_AFTER = 1 << 2,    /* that state is from just after the instruction */
};

#define SAMPLING_MAX_RECORDS 16
#define SAMPLING_NO_THRESHOLD UINT32_MAX

struct sampling_setup {
    const struct pmu_event *event;
    uint32_t counter, levels;
    uint64_t period, reload;      /* events to the first record, and to each later one */
    uint32_t capacity, threshold; /* records that fit, and that raise the interrupt */
};

/* What a record lacks is zero. */
struct sampling_record {
    uint64_t instruction;
    uint64_t pc, loop;
    uint64_t size; /* in bytes, where the record gives it */
};

struct sampling_unit {
    struct pmu *pmu;
    const struct sampling_driver *driver;
    struct phrase description; /* without a driver: why there is none */
    uint32_t features;
    struct pmu_event instructions, branches; /* with the counters that can sample them */
    uint64_t min_period, period_step;

    /* From sampling_program(). */
    struct sampling_setup setup;
    uint64_t record_size;
};

struct sampling_driver {
    /*
     * Whether this PMU offers it. One that returns false either says why in `description`, or
     * leaves that empty because the CPU is not its kind. One that returns true has tried its
     * registers, and leaves any fault for access_faulted().
     */
    bool (*probe)(struct sampling_unit *unit);

    /* Fills in the unit and saves firmware's state, which closing restores. False without memory.
     */
    bool (*open)(struct sampling_unit *unit);
    void (*close)(struct sampling_unit *unit);

    /* Takes on unit->setup. Sampling stays off until a gate opens. */
    void (*program)(struct sampling_unit *unit);

    /* Drops the records and starts a new period. Returns the value written to the counter. */
    uint64_t (*rearm)(struct sampling_unit *unit, uint64_t period);
    void (*gate)(const struct sampling_unit *unit, struct gate *gate);

    /* How much has been written, and whether nothing was written beyond that. */
    uint64_t (*bytes)(const struct sampling_unit *unit);
    bool (*rest_is_untouched)(const struct sampling_unit *unit);

    /* Record 0 is the oldest. */
    struct sampling_record (*read)(const struct sampling_unit *unit, uint32_t number);

    /* For messages: the registers that control it. */
    struct phrase (*describe)(const struct sampling_unit *unit);
};

#define SAMPLING_DRIVER(driver)                                                                    \
    static const struct sampling_driver *const registered_##driver TABLE_ENTRY(                    \
        "sampling_drivers") = &(driver)

/* Finds the current CPU's unit. With none, `driver` is NULL. */
bool sampling_probe(struct sampling_unit *unit, struct pmu *pmu);

void sampling_program(struct sampling_unit *unit, const struct sampling_setup *setup);

/* Whole records. */
uint32_t sampling_count(const struct sampling_unit *unit);

static inline struct phrase sampling_describe(const struct sampling_unit *unit)
{
    return unit->driver->describe(unit);
}
