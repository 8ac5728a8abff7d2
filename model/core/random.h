/* Seeded random numbers. A stream per CPU and purpose keeps one use from shifting another. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct random {
    uint64_t state;
};

struct random random_stream(uint64_t seed, unsigned cpu, const char *purpose);
uint64_t random_next(struct random *random);
/* Both ends are included. */
uint64_t random_between(struct random *random, uint64_t low, uint64_t high);
bool random_one_in(struct random *random, uint64_t odds);
/* Fills codes with a permutation of 0 to count - 1. */
void random_permutation(struct random *random, uint16_t *codes, unsigned count);
