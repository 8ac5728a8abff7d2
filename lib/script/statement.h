/* One line of a register script. docs/scripts.md defines the language. */
#pragma once

#include "lib/script/registers.h"

enum verb {
    VERB_WRITE,
    VERB_READ, /* also `expect REGISTER` */
    VERB_CALL,
    VERB_RUN,
    VERB_WAIT,
    VERB_INTERRUPTS, /* `expect interrupts` */
    VERB_SETTLE,
    VERB_RESET,
    VERB_CPU,
    VERB_REPEAT,
    VERB_END,
    VERB_LOAD,
    VERB_PRINT,
};

/* What a statement expects. Unless that is a fault, it also expects none. */
enum check {
    CHECK_NOTHING,
    CHECK_BITS,   /* the bits of `mask` equal `low` */
    CHECK_RANGE,  /* `low` to `high`, through the top and on from 0 if `low` is the greater */
    CHECK_GAIN,   /* the count has risen by `low` to `high` since it was last read */
    CHECK_FAULT,  /* taken to `fault_level`; under `mask`, its cause is `low` */
    CHECK_ERROR,  /* a call returns the error `low` */
    CHECK_RETURN, /* and also the value `high` */
};

/* The levels are those of arch/cpu.h. This stands for the image's own, or for any. */
#define LEVEL_UNSTATED 3
#define SCRIPT_LEVELS 3

enum script_workload {
    WORK_PLAIN,
    WORK_BRANCHY,
    WORK_DIVIDE,
    WORK_CACHEMISS,
    WORK_SERIALISING,
    WORK_RETURNS,
    WORK_EXITS,
    WORK_TIMER_CALLS, /* RISC-V only */
    WORK_FIRST_LOADED,
};

#define CALL_ARGUMENTS 5
#define FAULT_CAUSE_MASK 0x3f

struct statement {
    uint8_t verb, check, level, fault_level;
    uint8_t workload;
    uint8_t slot;  /* register_slot() of the target */
    bool unmasked; /* a run takes interrupts */
    bool negative; /* `value` was written with a minus sign, so a count cuts it to its width */
    uint32_t line;
    uint64_t target; /* a register's id */
    uint64_t low, high, mask;
    union {
        uint64_t value; /* to write; iterations, instructions, repeats or a CPU */
        uint64_t arguments[CALL_ARGUMENTS];
        const char *text; /* to print */
    };
};

static inline struct statement statement_of(enum verb verb, uint64_t target, uint64_t value)
{
    return (struct statement){.verb = (uint8_t)verb,
                              .level = LEVEL_UNSTATED,
                              .fault_level = LEVEL_UNSTATED,
                              .slot = NO_SLOT,
                              .target = target,
                              .value = value};
}

/* "user" on x86, "EL0" on Arm. */
const char *script_level_name(uint32_t level, uint32_t families);

/* NULL from WORK_FIRST_LOADED on, and for one that the families lack. */
const char *script_workload_name(uint32_t workload, uint32_t families);

/* NULL for an error that has no name. */
const char *script_error_name(uint64_t error);

struct script_line {
    char text[224];
};

/* A line that parses to the same statement. Not for one that names a loaded workload. */
struct script_line statement_text(const struct statement *statement, uint32_t families);

/* Only what it expects, for messages: "0x5 under the mask 0xf". */
struct phrase expectation_text(const struct statement *statement, uint32_t families);
