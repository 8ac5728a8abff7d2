/* Random choices for one step, which favour the values at which PMUs go wrong. */
#pragma once

#include "lib/random.h"
#include "tests/explore/reference/reference.h"

struct draw {
    uint64_t random;
    const struct reference *reference;
    uint64_t focus;    /* the few counters that this episode works on */
    uint32_t counter;  /* the one that this step is about */
    bool lower_levels; /* this episode also makes accesses from below the top level */
    bool has_run_long; /* in this episode */
    uint64_t last_count;
    uint8_t long_runs[PMU_MAX_COUNTERS];
};

static inline uint32_t draw_below(struct draw *draw, uint32_t limit)
{
    return (uint32_t)((random_next(&draw->random) >> 32) * limit >> 32);
}

static inline bool one_in(struct draw *draw, uint32_t chances)
{
    return !draw_below(draw, chances);
}

/* The number of one of the set bits, or 63 if there is none. */
uint32_t draw_bit(struct draw *draw, uint64_t mask);

/* A subset of the mask. */
uint64_t draw_bits(struct draw *draw, uint64_t mask);

/* For a register with a bit per counter: mostly this counter, or others too. */
uint64_t draw_counters(struct draw *draw);

/* For the step's counter. A negative one is so many events short of the top. */
uint64_t draw_count(struct draw *draw);

/* One of the PMU's events that the step's counter takes, mostly an exact one; NULL if none. */
const struct pmu_event *draw_event(struct draw *draw);

/* A mask of level_bit(). It favours those that leave out the top, since they count exactly. */
uint32_t draw_levels(struct draw *draw);

/* Each returns true, for a move to pass on. */
bool make_write(struct statement *statement, uint64_t id, uint64_t value);
bool make_read(struct statement *statement, uint64_t id);

/* Writes draw_count() to a register that takes a whole count. */
bool make_count_write(struct draw *draw, struct statement *statement, uint64_t id);
