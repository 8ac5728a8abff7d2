/* Precise sampling: the PMU itself notes where the CPU was, so no interrupt's skid gets in. */
#pragma once

#include "pmu/pmu.h"

enum sampling_feature {
    SAMPLING_NAMES_INSTRUCTION = 1 << 0,   /* a record has the address of the event's instruction */
    SAMPLING_HOLDS_STATE = 1 << 1,         /* and the PC and the workloads' loop register */
    SAMPLING_STATE_IS_AFTER = 1 << 2,      /* that state is from just after the instruction */
    SAMPLING_DESCRIBES_OPERATION = 1 << 3, /* and the instruction's kind, target or data address */
    SAMPLING_LEVEL_FILTER = 1 << 4,
    SAMPLING_FIXED_SIZE = 1 << 5, /* every record takes `record_size`; otherwise that is the most */
    SAMPLING_RANDOMISES = 1 << 6,
    /*
     * It has an interval counter of its own, which counts operations. An instruction may be several
     * or share one, and some never retire.
     */
    SAMPLING_COUNTS_OPERATIONS = 1 << 7,
};

#define SAMPLING_MAX_RECORDS 16
#define SAMPLING_NO_THRESHOLD UINT32_MAX

struct sampling_setup {
    const struct pmu_event *event;
    uint32_t counter, levels;
    uint64_t period, reload;      /* events to the first record, and to each later one */
    uint32_t capacity, threshold; /* records that fit, and that raise the interrupt */
    bool randomised;              /* the unit varies each period by a little */
};

enum operation_kind {
    OPERATION_OTHER,
    OPERATION_LOAD,
    OPERATION_STORE,
    OPERATION_TAKEN_BRANCH,
    OPERATION_UNTAKEN_BRANCH,
};

/* What a record lacks is zero. */
struct sampling_record {
    bool unusable; /* it says that its operation did not retire, or that its address is invalid */
    uint64_t instruction;
    uint64_t pc, loop;
    uint64_t size; /* in bytes, where the record gives it */
    enum operation_kind kind;
    uint64_t target, data_address;
};

struct sampling_unit {
    struct pmu *pmu;
    const struct sampling_driver *driver;
    struct phrase description; /* without a driver: why there is none */
    const char *withheld;      /* without a driver: one that is advertised, and cannot be tried */
    uint32_t features;
    struct pmu_event instructions, branches; /* with the counters that can sample them */
    uint64_t min_period, period_step;
    uint32_t most_records; /* 1 where the sample is in registers */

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

    /* Takes on unit->setup. Sampling stays off. */
    void (*program)(struct sampling_unit *unit);

    /* Drops the records and starts a new period. Returns the value written to the counter. */
    uint64_t (*rearm)(struct sampling_unit *unit, uint64_t period);

    /* Samples the work, and leaves the records ready to be read. */
    void (*run)(struct sampling_unit *unit, const struct work *work);

    /*
     * With SAMPLING_COUNTS_OPERATIONS: the same for `sled`, which directly follows the write that
     * starts sampling. Returns which of its instructions, from 1, ends the period.
     */
    uint64_t (*run_sled)(struct sampling_unit *unit, uint64_t period);
    const struct sled *sled;

    /* Whole records, up to one more than SAMPLING_MAX_RECORDS. */
    uint32_t (*count)(const struct sampling_unit *unit);

    /* How much has been written; and, with a buffer, whether nothing was written beyond that. */
    uint64_t (*bytes)(const struct sampling_unit *unit);
    bool (*rest_is_untouched)(const struct sampling_unit *unit);

    /* Record 0 is the oldest. */
    struct sampling_record (*read)(const struct sampling_unit *unit, uint32_t number);

    /* For messages: the registers that control it. */
    struct phrase (*describe)(const struct sampling_unit *unit);
};

/* Straight-line code of equal instructions, one operation each, so that an address is a count. */
struct sled {
    uint64_t first, end;
    uint64_t instruction_size;
};

#define SAMPLING_DRIVER(driver)                                                                    \
    static const struct sampling_driver *const registered_##driver TABLE_ENTRY(                    \
        "sampling_drivers") = &(driver)

/* Finds the current CPU's unit. With none, `driver` is NULL. */
bool sampling_probe(struct sampling_unit *unit, struct pmu *pmu);

void sampling_program(struct sampling_unit *unit, const struct sampling_setup *setup);

static inline uint32_t sampling_count(const struct sampling_unit *unit)
{
    return unit->driver->count(unit);
}

static inline struct phrase sampling_describe(const struct sampling_unit *unit)
{
    return unit->driver->describe(unit);
}

/* For drivers: a buffer that shows where it has been written. CPUs take turns, so they share it. */
#define SAMPLING_BUFFER_SIZE 32768

/* Aligned to its size, or NULL without memory. */
uint8_t *sampling_buffer(void);
void sampling_buffer_wipe(uint64_t from, uint64_t to);
bool sampling_buffer_is_untouched(uint64_t from, uint64_t to);
