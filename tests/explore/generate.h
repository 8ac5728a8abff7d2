/* Makes episodes, and steers them towards what has not been tried. */
#pragma once

#include "tests/explore/episode.h"
#include "tests/explore/reference/draw.h"

#define MAX_MOVES 40
/* A counter is of two kinds, counts in three ways, and has three more bits of state. */
#define SITUATIONS (2 * 3 * 8)

struct generator {
    struct draw draw;
    uint64_t avoided; /* topics */

    /* A bit per move: tried in a situation at all, and right after another move on that counter. */
    uint64_t tried[SITUATIONS], tried_after[SITUATIONS][MAX_MOVES];
    uint8_t last_move[PMU_MAX_COUNTERS];

    /* For each statement of the last episode, the steps up to it. Comparing state is not a step. */
    uint16_t steps_at[EPISODE_CAPACITY];
};

void generate_episode(struct generator *generator, struct explorer *explorer,
                      struct episode *episode, uint64_t most_steps);

/* An episode with no step, which only compares all state. */
void generate_comparison(struct generator *generator, struct explorer *explorer,
                         struct episode *episode);

struct coverage {
    uint32_t situations, moves, pairs, triples;
};

struct coverage generator_coverage(const struct generator *generator);
