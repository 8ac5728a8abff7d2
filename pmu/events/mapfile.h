/* The rows of Intel's and Linux's mapfile.csv that name core events. */
#pragma once

#include "pmu/events/catalog.h"

struct mapfile_row {
    struct span pattern;
    struct span target; /* a file or folder, relative to the mapfile's */
    enum events_vendor vendor;
    enum core_role role;
    uint32_t hybrid_id; /* as CPUID.1AH:EAX, or 0 */
};

/* Consumes lines of `*rest` up to the next such row. */
bool mapfile_next_row(struct span *rest, struct mapfile_row *row);
