/* Loops whose every instruction is of a known kind, for finding out what an event counts. */
#pragma once

#include "lib/inference.h"

struct mix {
    void (*run)(uint64_t iterations); /* at least one; works at every level */
    const char *name;
    struct composition composition;
};

extern const struct mix mixes[MIXES];

/*
 * Waiting for a timer: time passes and almost no instruction retires. doze_begin() is false unless
 * it has seen that the timer will wake this CPU. Call doze_end() either way.
 */
bool doze_begin(void);
void doze(uint64_t microseconds);
void doze_end(void);
