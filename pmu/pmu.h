/* One CPU's counters, whoever made them. A counter's index is its bit in every mask. */
#pragma once

#include "arch/window.h"
#include "lib/rule.h"
#include "pmu/errata.h"

#define PMU_MAX_COUNTERS 64

enum event_meaning {
    EVENT_INSTRUCTIONS,
    EVENT_BRANCHES,
    EVENT_CYCLES,
    EVENT_REF_CYCLES,
    EVENT_SLOTS,
    EVENT_BRANCH_MISSES,
    EVENT_CACHE_REFERENCES,
    EVENT_CACHE_MISSES,
    EVENT_OTHER,
};

struct pmu_event {
    const char *name;
    enum event_meaning meaning;
    uint64_t config;   /* the selector, without enable, interrupt and privilege bits */
    uint64_t counters; /* those that can count it; 0 when the PMU lacks the event */
    uint32_t extra_register;
    uint64_t extra_value;
    bool leaves_out_jumps; /* it means branches only in a loop whose branches are conditional */
};

enum counter_kind {
    COUNTER_GENERAL,
    COUNTER_FIXED,
    COUNTER_CYCLE,
    COUNTER_KINDS
};

enum pmu_side {
    SIDE_BOTH,
    SIDE_HOST,
    SIDE_GUEST
};

struct pmu_counter {
    char name[24]; /* of the register that holds the count */
    enum counter_kind kind;
    uint32_t width; /* it overflows on a carry into this bit */
    uint64_t mask;  /* of the bits below that */
    uint64_t max_period;
    uint64_t reader;                           /* for the interrupt vector and workload_launch() */
    uint32_t control_register, value_register; /* where registers have numbers */
    enum pmu_side side;
    uint64_t control; /* what the driver last programmed */
};

struct pmu_setup {
    const struct pmu_event *event;
    uint32_t levels; /* a mask of level_bit() */
    bool interrupt;
    enum pmu_side side; /* needs PMU_SIDE_FILTER */
};

enum pmu_feature {
    PMU_ADVERTISED = 1 << 0,     /* CPUID or an ID register promises it */
    PMU_OVERFLOW_FLAGS = 1 << 1, /* or else the driver infers overflow from the count */
    PMU_GLOBAL_CONTROL = 1 << 2, /* one write starts or stops any set of counters */
    PMU_FULL_WIDTH_WRITES = 1 << 3,
    PMU_SIDE_FILTER = 1 << 4,
    PMU_WRITES_AT_START = 1 << 5,   /* a written value waits in the driver until a gate opens */
    PMU_ALWAYS_INTERRUPTS = 1 << 6, /* an overflow interrupts whether or not that was asked for */
    PMU_JUMPS_UNSPECIFIED = 1 << 7, /* whether jumps, calls and returns count as branches */
    PMU_FREEZES = 1 << 8,           /* its version promises freeze on overflow */
    PMU_HIDDEN_FIRMWARE = 1 << 9,   /* firmware can run and be counted, and leave no sign */
};

struct pmu {
    const struct pmu_driver *driver;
    char name[32];         /* as Linux has it */
    char description[128]; /* without a driver: why there is no PMU */
    struct cpu_model model;
    uint32_t version;
    uint32_t features;
    uint64_t capabilities;  /* the driver's own */
    bool risky;             /* the user allows accesses that may never return */
    bool firmware_may_trap; /* some advertised registers, and never return; see open_trapped */
    bool firmware_tried;    /* the run has come to the cases that access those */
    bool alive;             /* some counter has been seen to count */
    uint32_t dead_events;   /* a bit per meaning: advertised, but it moves no counter */
    uint64_t errata;        /* see pmu_erratum() */
    uint64_t
        workaround_applied; /* counters that a work-around frees from overcounting, as programmed */

    void *state; /* the driver's own */

    uint64_t present;
    uint64_t no_overflow; /* counters that wrap with no flag and no interrupt */
    uint64_t no_filter;   /* counters that count every level, whatever they are told */
    uint64_t min_period;
    struct pmu_counter counters[PMU_MAX_COUNTERS];
    struct pmu_event events[EVENT_OTHER];
    struct pmu_event intrusions; /* an event for entries into firmware or a hypervisor, if any */

    uint64_t armed; /* preset and not yet acknowledged */
    bool freezing;
    uint64_t interrupting; /* counters that are programmed to interrupt */
    bool interrupt_due;    /* one of them was preset, and no handler has run since */

    uint64_t running_at_entry; /* seen to advance before the first reset */
    uint64_t free_running;     /* those for which that is normal */

    /* What firmware left, in the driver's own order. */
    struct pmu_saved_register {
        uint32_t number;
        uint64_t value;
    } saved[2 * PMU_MAX_COUNTERS + 16];
    uint32_t saved_count;

    /* Kept by recorder_open(). */
    bool recorder_seen;
    uint32_t records_at_entry;
};

struct pmu_driver {
    const char *name;
    enum pmu_family family;

    /* Fills in the PMU from identification alone; or says why not, and returns false. */
    bool (*probe)(struct pmu *pmu);
    void (*save)(struct pmu *pmu);
    void (*restore)(struct pmu *pmu);

    /* Everything stopped, zero and without overflow, and counters readable at every level. */
    void (*reset)(struct pmu *pmu);

    /* Optional, once the PMU is ours: looks for an interrupt that firmware's tables leave out. */
    void (*find_interrupt)(struct pmu *pmu);

    /* Leaves the count alone. A stopped counter stays so until a gate opens. */
    void (*program)(struct pmu *pmu, uint32_t counter, const struct pmu_setup *setup);

    /* The gate of programmed counters. With a global control, only one may be open at a time. */
    void (*gate)(const struct pmu *pmu, uint64_t counters, struct gate *gate);

    uint64_t (*read)(const struct pmu *pmu, uint32_t counter);
    void (*write)(struct pmu *pmu, uint32_t counter, uint64_t value);
    uint64_t (*overflowed)(const struct pmu *pmu);
    void (*acknowledge)(struct pmu *pmu, uint64_t counters);

    /* Makes an overflow stop counting until it is acknowledged. Returns why not, or NULL. */
    const char *(*freeze_on_overflow)(struct pmu *pmu);

    /* Optional: who says that the CPU lacks the event that a counter has just run, or NULL. */
    const char *(*event_denied_by)(const struct pmu *pmu, uint32_t counter);

    /* Optional: a count of SMIs that needs no counter. False if this CPU has none. */
    bool (*read_smi_count)(const struct pmu *pmu, uint64_t *count);

    /* With `firmware_may_trap`: makes the first access, and adds the counters that it finds. */
    void (*open_trapped)(struct pmu *pmu);

    /* For messages: the registers that control a counter, and those that flag overflow. */
    struct phrase (*describe_control)(const struct pmu *pmu, uint32_t counter);
    struct phrase (*describe_status)(const struct pmu *pmu);
};

#define PMU_DRIVER(driver)                                                                         \
    static const struct pmu_driver *const registered_##driver TABLE_ENTRY("pmu_drivers") = &(driver)

/* Finds, saves and resets the current CPU's PMU. With none, `driver` is NULL. */
void pmu_discover(struct pmu *pmu, bool risky);

/* For drivers. */
struct pmu_counter *pmu_add_counter(struct pmu *pmu, uint32_t index, enum counter_kind kind,
                                    uint32_t width, const char *name);
void pmu_add_event(struct pmu *pmu, enum event_meaning meaning, uint64_t config, uint64_t counters);

uint64_t pmu_counters_of_kind(const struct pmu *pmu, enum counter_kind kind);

/* The best-behaved event that a counter takes: instructions if it can. NULL if none is sure to. */
const struct pmu_event *pmu_reference_event(const struct pmu *pmu, uint32_t counter);

void pmu_reset(struct pmu *pmu);

/* With the interrupt disconnected: outwaits the skid of an overflow that was never served. */
void pmu_await_late_interrupt(struct pmu *pmu);

/* "IA32_PMC3 (IA32_PERFEVTSEL3=0x4300c4)" */
struct phrase pmu_describe(const struct pmu *pmu, uint32_t counter);

/* Whether registers that firmware may trap for ever must still be left alone. */
static inline bool pmu_awaits_firmware(const struct pmu *pmu)
{
    return pmu->firmware_may_trap && !pmu->firmware_tried;
}

static inline void pmu_program(struct pmu *pmu, uint32_t counter, const struct pmu_setup *setup)
{
    pmu->interrupting = (pmu->interrupting & ~BIT(counter)) | (setup->interrupt ? BIT(counter) : 0);
    pmu->driver->program(pmu, counter, setup);
}

static inline void pmu_gate(const struct pmu *pmu, uint64_t counters, struct gate *gate)
{
    pmu->driver->gate(pmu, counters, gate);
}

static inline uint64_t pmu_read(const struct pmu *pmu, uint32_t counter)
{
    return pmu->driver->read(pmu, counter);
}

static inline void pmu_write(struct pmu *pmu, uint32_t counter, uint64_t value)
{
    pmu->driver->write(pmu, counter, value);
}

/* Makes the `period`-th event from now overflow the counter. Returns the value written. */
static inline uint64_t pmu_preset(struct pmu *pmu, uint32_t counter, uint64_t period)
{
    uint64_t value = pmu->counters[counter].mask - period + 1;

    pmu_write(pmu, counter, value);
    pmu->armed |= BIT(counter);
    pmu->interrupt_due |= pmu->interrupting >> counter & 1;
    return value;
}

static inline void pmu_acknowledge(struct pmu *pmu, uint64_t counters)
{
    pmu->armed &= ~counters;
    pmu->driver->acknowledge(pmu, counters);
}

static inline uint64_t pmu_overflowed(const struct pmu *pmu)
{
    return pmu->driver->overflowed(pmu);
}

/* The events between two values of a counter. */
static inline uint64_t pmu_distance(const struct pmu *pmu, uint32_t counter, uint64_t from,
                                    uint64_t to)
{
    return (to - from) & pmu->counters[counter].mask;
}
