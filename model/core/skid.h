/* How many instructions retire between an overflow and its interrupt. */
#pragma once

#include "model/core/random.h"

/* Uniform from low to high, but one draw in 32 lies between high and a greater tail_end. */
struct skid {
    uint64_t low;
    uint64_t high;
    uint64_t tail_end;
};

/* Reads N, A-B or tail:A-B:MAX and moves *text past it. */
bool skid_scan(const char **text, struct skid *skid);
void skid_add_noisy_tail(struct skid *skid);
uint64_t skid_draw(const struct skid *skid, struct random *random);
