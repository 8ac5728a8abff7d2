/* Counting an event that only one vendor has, over a loop whose tally of it is known. */
#pragma once

#include "tests/support/counting.h"

struct exercise {
    const char *event_name;
    uint64_t config;
    uint32_t least, most; /* per iteration; they differ where the architecture leaves a choice */
    uint32_t symptoms;    /* of the errata that can add to it */
    uint32_t exits;       /* per iteration: instructions that a hypervisor emulates */
};

/* What a counter adds per `work`, repeated for longer while that is not as expected. */
int64_t exercise_count(struct pmu *pmu, uint32_t counter, const struct exercise *exercise,
                       const struct work *work, uint32_t levels);

/* Fails unless that is within the exercise's bounds. `loop` names the work. */
bool expect_exercise(struct pmu *pmu, uint32_t counter, const struct exercise *exercise,
                     const struct work *work, uint32_t levels, const char *loop);
