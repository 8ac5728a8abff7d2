/* A run of statements from a reset PMU, with what the reference predicts for each. */
#pragma once

#include "tests/explore/reference/reference.h"

#define EPISODE_CAPACITY 2048

struct episode {
    uint32_t length;
    struct statement statements[EPISODE_CAPACITY];
    struct prediction predictions[EPISODE_CAPACITY];
};

struct explorer {
    struct subject subject;
    struct session session;
    struct reference reference;
    struct outcome outcome; /* of the last statement that ran */
    uint64_t steps, steps_wanted;
    bool pads;     /* this run spends more time between its statements */
    uint64_t runs; /* of episodes, replays included */
};

/* Predicts every statement afresh. False if one of them is UNDEFINED. */
bool episode_predict(struct explorer *explorer, struct episode *episode);

/* Runs up to the first mismatch, and resets the PMU. Returns that index, or else the length. */
uint32_t episode_run(struct explorer *explorer, const struct episode *episode);

/* All that the expectation of one statement rests on. */
uint64_t episode_topics(const struct episode *episode, uint32_t index);

/* Whether it has a mismatch in each of so many runs. It then ends at the last run's. */
bool episode_always_fails(struct explorer *explorer, struct episode *episode, uint32_t runs);

/* Which reads stay ahead of the last statement. */
enum kept_reads {
    KEEP_NONE,
    KEEP_ITS_REGISTER,
    KEEP_ITS_KIND, /* also every count, if it reads a count */
};

void episode_drop_reads(struct episode *trial, const struct episode *best, enum kept_reads kept);

/* Makes a failing episode as short and plain as it can be while it still fails. */
void episode_shrink(struct explorer *explorer, struct episode *episode, struct episode *scratch);
