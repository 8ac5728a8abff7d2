/*
 * One CPU's branch recorder, whoever made it.
 *
 *     recorder_open(), then recorder_configure(), recorder_invalidate(), recorder_start(), the
 *     work, recorder_stop() and recorder_read() as often as needed, then recorder_close().
 *
 * Cases open it with need_recorder() of tests/support/recording.h.
 */
#pragma once

#include "arch/toggle.h"
#include "pmu/pmu.h"

#define RECORDER_MAX_DEPTH 256

enum branch_type {
    BRANCH_CONDITIONAL,
    BRANCH_JUMP,
    BRANCH_INDIRECT_JUMP,
    BRANCH_CALL,
    BRANCH_INDIRECT_CALL,
    BRANCH_RETURN,
    BRANCH_EXCEPTION, /* also interrupts and system calls */
    BRANCH_EXCEPTION_RETURN,
    BRANCH_TYPES
};

#define BRANCH_BIT(type) (UINT32_C(1) << (type))
#define ALL_BRANCHES (BRANCH_BIT(BRANCH_TYPES) - 1)
#define FAR_BRANCHES (BRANCH_BIT(BRANCH_EXCEPTION) | BRANCH_BIT(BRANCH_EXCEPTION_RETURN))
#define NEAR_BRANCHES (ALL_BRANCHES & ~FAR_BRANCHES)
#define CALL_BRANCHES (BRANCH_BIT(BRANCH_CALL) | BRANCH_BIT(BRANCH_INDIRECT_CALL))
#define CALL_STACK_BRANCHES (CALL_BRANCHES | BRANCH_BIT(BRANCH_RETURN))

/* In place of an address that the recorder withheld. */
#define BRANCH_BLANK UINT64_MAX

struct branch_record {
    uint64_t source, target;
    uint32_t types;         /* what it may be: ALL_BRANCHES where records carry no type */
    uint32_t target_levels; /* likewise, as level_bit() */
    bool has_cycles;
    uint64_t cycles; /* since the record before */
    uint64_t raw[3]; /* the source, target and information registers */
};

struct branch_stack {
    uint32_t count;
    uint32_t discarded; /* entries that take up room but are no retired branch */
    struct branch_record records[RECORDER_MAX_DEPTH]; /* oldest first */
};

struct branch_filter {
    uint32_t types;  /* a mask of BRANCH_BIT() */
    uint32_t levels; /* a mask of level_bit() */
    bool inverted;   /* record the near types that `types` lacks */
    bool call_stack; /* a return removes the newest call; `types` plays no part */
    bool freeze;     /* stop when a counter overflows, until the next recorder_configure() */
};

enum recorder_feature {
    RECORDER_TYPE_FILTER = 1 << 0,
    RECORDER_LEVEL_FILTER = 1 << 1,
    RECORDER_SPLITS_FAR = 1 << 2, /* exceptions and their returns have a filter each */
    RECORDER_INVERTS = 1 << 3,
    RECORDER_CALL_STACK = 1 << 4,
    RECORDER_FREEZES = 1 << 5,
    RECORDER_WRITABLE = 1 << 6, /* records can be invalidated and loaded */
    RECORDER_CYCLES = 1 << 7,
    RECORDER_MARKS_GAPS = 1 << 8, /* the first record after a pause has no cycle count */
};

/* What becomes of a branch between a recorded level and an excluded one. */
enum boundary_rule {
    BOUNDARY_BY_TARGET,       /* whole if its target's level is recorded, otherwise absent */
    BOUNDARY_BLANKS_SOURCE,   /* the same, but an excluded source is blank */
    BOUNDARY_BLANKS_EITHER,   /* always present, with the excluded end blank */
    BOUNDARY_BY_HIGHER_LEVEL, /* present if its more privileged end is recorded; the other is blank
                               */
};

struct recorder {
    const struct recorder_driver *driver; /* NULL when there is none to use */
    struct pmu *pmu;
    char description[200]; /* without a driver: why */
    bool broken;           /* without a driver: one is advertised, but its registers fail */
    bool withheld;         /* without a driver: one is advertised, and cannot be tried */
    char missing[160];     /* with a driver: a part that should work and does not, or empty */

    uint32_t depth;
    uint32_t depths; /* bit n: recorder_resize() takes 8 * (n + 1) */
    uint32_t features;
    enum boundary_rule boundary;
    uint64_t high_half; /* the sign bits of a kernel address that a record can hold */
    uint32_t format;    /* the driver's own */

    /* The one register write that starts or stops it: an MSR, BRBFCR_EL1 or sctrctl. */
    struct toggle toggle;

    /* What firmware left, as first seen on this CPU. */
    uint32_t records_at_entry;

    uint64_t saved_controls[4];
    struct branch_stack saved_stack;
};

struct recorder_driver {
    /*
     * Fills in the recorder and leaves its registers as they were. One that returns false either
     * says why in `description`, or leaves that empty because the CPU is not its kind.
     */
    bool (*probe)(struct recorder *recorder);

    /* Saving stops the recorder. Restoring also loads `saved_stack`. */
    void (*save)(struct recorder *recorder);
    void (*restore)(struct recorder *recorder);

    void (*configure)(struct recorder *recorder, const struct branch_filter *filter);
    void (*write_toggle)(const struct recorder *recorder, uint64_t value);

    /* Appends the records, newest first. */
    void (*read)(const struct recorder *recorder, struct branch_stack *stack);

    /* With RECORDER_WRITABLE. Loading follows invalidating, and takes only flags from `raw`. */
    void (*invalidate)(const struct recorder *recorder);
    void (*load)(const struct recorder *recorder, const struct branch_stack *stack);

    /* With `depths`. */
    void (*resize)(struct recorder *recorder, uint32_t depth);

    struct phrase (*describe_control)(const struct recorder *recorder);
};

#define RECORDER_DRIVER(driver)                                                                    \
    static const struct recorder_driver *const registered_##driver TABLE_ENTRY(                    \
        "recorder_drivers") = &(driver)

/* Finds the current CPU's recorder, saves its state and stops it. False when there is none. */
bool recorder_open(struct recorder *recorder, struct pmu *pmu);

/* Puts back the controls and records that recorder_open() found. */
void recorder_close(struct recorder *recorder);

/* Leaves it stopped and not frozen, with its records kept. What it cannot filter, it records. */
void recorder_configure(struct recorder *recorder, const struct branch_filter *filter);

/* The branches that return from the one and call the other are recorded like any others. */
void recorder_start(const struct recorder *recorder);
void recorder_stop(const struct recorder *recorder);

/* These need it stopped. The last two do nothing without RECORDER_WRITABLE. */
void recorder_read(const struct recorder *recorder, struct branch_stack *stack);
void recorder_invalidate(const struct recorder *recorder);
void recorder_load(const struct recorder *recorder, const struct branch_stack *stack);

/* Also invalidates. */
static inline void recorder_resize(struct recorder *recorder, uint32_t depth)
{
    recorder->driver->resize(recorder, depth);
}

/* For messages: "IA32_LBR_CTL=0x7f0006". */
static inline struct phrase recorder_describe(const struct recorder *recorder)
{
    return recorder->driver->describe_control(recorder);
}

/* For drivers: the next record of a stack, with no type, level or cycle count yet. */
struct branch_record *branch_stack_add(struct branch_stack *stack, uint64_t source,
                                       uint64_t target);
