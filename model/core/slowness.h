/*
 * The ways in which silicon is slower and less tidy than an emulator. None is a defect. Each has
 * its own argument, and noise=on sets those that were not given.
 */
#pragma once

#include "model/core/skid.h"

/* All are in retired instructions. */
enum delay {
    DELAY_IPI,   /* from raising an interrupt by software until it is pending */
    DELAY_LINE,  /* from clearing the cause until a level-sensitive line falls */
    DELAY_READ,  /* what a counter read with no barrier ahead of it misses */
    DELAY_FLAG,  /* from an overflow until a read with no barrier shows its flag */
    DELAY_WRITE, /* from a control write with no barrier after it until it takes effect */
    DELAY_EL3,   /* what firmware runs to serve an SMC */
    DELAY_EXIT,  /* in cycles: a write to an MSR that a hypervisor emulates */
    DELAY_COUNT,
};

enum slowness_switch {
    SWITCH_JUNK,           /* state that resets to UNKNOWN is not zero */
    SWITCH_TRAPS_RETIRE,   /* an instruction that traps counts where it was tried */
    SWITCH_VMRUN_IN_GUEST, /* VMRUN counts on the guest's side, as a branch */
    SWITCH_COUNT,
};

extern struct slowness {
    struct skid delays[DELAY_COUNT];
    bool switches[SWITCH_COUNT];
    unsigned retire_width;      /* instructions to a cycle */
    unsigned lost_at_interrupt; /* the odds, or 0 */
} slowness;

/* After the arguments. */
void slowness_apply_defaults(void);

static inline bool delay_is_on(enum delay delay)
{
    return slowness.delays[delay].tail_end != 0;
}

static inline uint64_t delay_draw(enum delay delay, struct random *random)
{
    return delay_is_on(delay) ? skid_draw(&slowness.delays[delay], random) : 0;
}
