/*
 * Waiting for hardware that is slow. The bound is in instructions and not in time, so that a
 * virtual CPU which its host has put aside does not run out of it.
 */
#pragma once

#include "lib/bits.h"

/* What has not happened after this many instructions is taken never to happen. */
#define LONGEST_DELAY 1000000

/* Retires at least that many instructions, and touches neither memory nor a device. */
static inline void spin(uint64_t instructions)
{
    for (uint64_t left = instructions / 2; left; left--)
        __asm__ volatile("" ::: "memory");
}

/* Yields whether the condition came true. It is asked ever less often, since asking may trap. */
#define wait_for(condition)                                                                        \
    ({                                                                                             \
        bool came_true;                                                                            \
        for (uint64_t pause = 16; !(came_true = (condition)) && pause < LONGEST_DELAY; pause *= 2) \
            spin(pause);                                                                           \
        came_true;                                                                                 \
    })
