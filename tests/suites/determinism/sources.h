/* Tries each thing that can disturb a user-mode count, one at a time. */
#pragma once

#include "tests/support/special_loops.h"

#define TALLY_UNKNOWN UINT32_MAX
#define MOST_SOURCES 16

enum effect {
    EFFECT_NONE,
    EFFECT_NOT_TRIED,
    EFFECT_IS_A_BRANCH, /* an exception counts as one branch, as the manuals allow */
    EFFECT_CONSTANT,    /* it adds as much in every run */
    EFFECT_VARIES,
};

struct finding {
    const char *id, *subject;
    enum effect effect;
    int64_t hundredths;    /* events added each time; for the background, per million */
    const char *why_not;   /* it was not tried */
    bool in_program_order; /* a replay meets it at the same instruction */
    bool per_million;
};

struct trial {
    struct pmu *pmu;
    const struct pmu_event *event;
    uint32_t tally; /* what the event counts, or TALLY_UNKNOWN */
    uint32_t counter;
    struct finding findings[MOST_SOURCES];
    uint32_t count;
};

/* Fills in the findings. The first is of a loop with nothing special in it. */
void try_sources(struct trial *trial);

/* Tries an event, and prints its table and its conclusion. */
void judge_determinism(struct pmu *pmu, const struct pmu_event *event, uint32_t tally);
