/* Loops over what makes real counters miscount. Each instruction set has its own. */
#pragma once

#include "tests/framework/case.h"

/* For a count of conditional branches, beside enum tally's two. */
#define TALLY_CONDITIONAL 2

struct special_loop {
    const char *id;      /* for measures */
    const char *subject; /* "locked instructions" */
    void (*run)(uint64_t iterations);
    uint32_t per_iteration[3]; /* by tally, at the level that it runs in */
    uint32_t exceptions;       /* per iteration; each may count as a branch */
    bool enters_user_mode;     /* it is run by the kernel, and each iteration is one visit */

    /* Optional. Makes it runnable until the case ends, or says why it is not. */
    const char *(*prepare)(void);
};

/* The last has no id. */
extern const struct special_loop special_loops[];

/* Each visits user mode that many times, and comes back by a system call or a page fault. */
void visit_by_system_calls(uint64_t visits);
void visit_by_page_faults(uint64_t visits);

/* In assembly: what those run in user mode. */
void special_return(uint64_t unused);
void special_page_fault(uint64_t unused);
