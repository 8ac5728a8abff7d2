/* Loops in assembly whose every instruction is known. */
#pragma once

#include "lib/bits.h"

/* What a workload's position can tell exactly. */
enum tally {
    TALLY_INSTRUCTIONS,
    TALLY_BRANCHES,
    TALLY_COUNT
};

/*
 * Each iteration runs every step once, in address order, and ends by decrementing the loop
 * register and branching back. The macros of workload.inc build this from the code itself.
 */
struct workload {
    void (*run)(uint64_t iterations); /* at least one; works at every level and in a guest */
    const char *name;
    uint64_t loop, end; /* the first step, and the return that follows the last */
    uint32_t per_iteration[TALLY_COUNT];
    struct workload_step {
        uint32_t offset; /* from `loop` */
        uint32_t branches_before;
    } steps[];
};

extern const struct workload workload_plain, workload_branchy, workload_divide, workload_cachemiss,
    workload_serialising;

/* Its totals are right, but its steps do not give a position. */
extern const struct workload workload_returns;

/*
 * One step of each kind, in this order. The load reads the first word of workload_scratch, the
 * store writes the second, and the jump goes to the next step.
 */
enum operations_step {
    STEP_ADDRESS,
    STEP_LOAD,
    STEP_ADD,
    STEP_STORE,
    STEP_COMPARE,
    STEP_UNTAKEN_BRANCH,
    STEP_JUMP,
    STEP_DECREMENT,
    STEP_LOOP_BRANCH,
    OPERATIONS_STEPS
};

extern const struct workload workload_operations;
extern uint64_t workload_scratch[2];

/*
 * At the image's own level only. Each iteration masks interrupts, runs MASKED_STEPS, and unmasks
 * them for the few steps that are left.
 */
#define MASKED_STEPS 200
extern const struct workload workload_masked;

/* What workload_cachemiss reads from: any memory will do, of a size that is a power of two. */
extern struct workload_arena {
    uint64_t base, mask;
} workload_arena;

/*
 * What has retired since the loop's first step, when `pc`, which is inside the loop, is next and
 * the loop register has gone down by `decrements`.
 */
uint64_t workload_position(const struct workload *workload, uint64_t pc, uint64_t decrements,
                           enum tally tally);

/* The number of the step that starts at an address, or -1. */
int32_t workload_step_at(const struct workload *workload, uint64_t address);

static inline uint64_t workload_step_address(const struct workload *workload, uint32_t step)
{
    return workload->loop + workload->steps[step].offset;
}

/* Whether the step at `pc`, which is inside the loop, adds to a tally. */
bool workload_step_counts(const struct workload *workload, uint64_t pc, enum tally tally);

static inline bool workload_contains(const struct workload *workload, uint64_t pc)
{
    return pc >= workload->loop && pc < workload->end;
}

/* A run that notes a counter's value just ahead of the loop, at the loop's own level. */
struct launch {
    uint64_t reader, iterations, loop;
    uint64_t reading;
};

/* A work's entry; the argument is a struct launch. */
void workload_launch(uint64_t launch);

/* What retires from that reading, itself included, to the loop's first step. */
extern const uint32_t workload_lead_in[TALLY_COUNT];
