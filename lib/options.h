/* What the user asked of this run. boot/options/options.c fills it in. */
#pragma once

#include "lib/bits.h"

#define OPTION_LIST_CAPACITY 4096
#define OPTION_UNSET UINT64_MAX

struct option_list {
    const char *items[OPTION_LIST_CAPACITY];
    uint32_t count;
};

enum after {
    AFTER_DEFAULT,
    AFTER_POWEROFF,
    AFTER_REBOOT,
    AFTER_HALT
};

struct options {
    struct option_list run, skip, require, known, events, event_files, cpus;
    bool list, help, strict, risky;
    uint64_t samples, period, seed;
    uint64_t order;            /* a seed, or OPTION_UNSET */
    uint64_t case_timeout;     /* in seconds, or 0 for the default */
    uint64_t pause;            /* seconds, or 0 */
    uint64_t repeat, duration; /* of a soak; 0 when not given */
    uint64_t max_skid, margin; /* or OPTION_UNSET */
    const char *console, *save, *label, *backend;
    enum after after;

    /* For explore and script. */
    uint64_t steps; /* 0 for the default, which also has a time limit */
    const char *script;
    bool prompt, unpaced;

    /* For stat and identify. */
    struct option_list workloads, codes, umasks;
    uint64_t iterations;
    bool multiplex, json;
};
