/* What the name of a vendor's event says that it counts in a loop of known make-up. */
#pragma once

#include "arch/workloads/mix.h"
#include "pmu/pmu.h"

struct expectation {
    const char *names;  /* globs, separated by spaces */
    uint32_t kinds;     /* of instruction: each adds one */
    uint32_t may_kinds; /* each may add one, where the vendor's description leaves that open */
    const char *loop;   /* the special loop in which each iteration adds one, or NULL */
};

/* NULL where the name fixes no count. Modifiers are ignored. */
const struct expectation *expectation_of(const char *name);

struct count_range {
    int64_t least, most;
};

struct count_range expected_range(const struct expectation *expectation,
                                  const struct composition *composition, uint64_t iterations);

/*
 * Checks a counter that is programmed with the event, over `work->argument` iterations of a loop.
 * Noise only adds, so a count that is out of range is taken again.
 */
int64_t count_in_range(struct pmu *pmu, uint32_t counter, const struct work *work,
                       struct count_range range);
bool expect_in_range(const struct pmu *pmu, uint32_t counter, const struct pmu_event *event,
                     const char *loop, struct count_range range, int64_t counted);
