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

/* In their usual order, which holds where there is no header. */
enum mapfile_column {
    COLUMN_PATTERN,
    COLUMN_VERSION,
    COLUMN_FILENAME,
    COLUMN_EVENT_TYPE,
    COLUMN_CORE_TYPE,
    COLUMN_NATIVE_MODEL,
    COLUMN_ROLE,
    COLUMNS
};

struct mapfile_reader {
    struct span rest;
    bool has_header;
    uint8_t places[COLUMNS];
};

/* Consumes lines up to the next such row. */
bool mapfile_next_row(struct mapfile_reader *reader, struct mapfile_row *row);
