/* Lines up the things that have the same name in several boots. */
#pragma once

#include "tools/pmutool/log/whole_boot.h"

#define GRID_COLUMNS 6

enum grid_subject {
    GRID_CASES,      /* items are struct log_case */
    GRID_FACTS,      /* struct log_fact */
    GRID_MEASURES,   /* struct log_measure */
    GRID_HISTOGRAMS, /* struct log_histogram, never an empty one */
};

struct grid_cell {
    const void *item;             /* NULL where a boot lacks it */
    const struct log_case *owner; /* NULL for what belongs to no case */
};

struct grid_row {
    const char *name;
    size_t first_seen;
    struct grid_cell cells[GRID_COLUMNS];
};

/* Rows are in order of first appearance. They point into the boots; free only .items. */
typedef LIST_OF(struct grid_row) grid_rows;

grid_rows grid_build(const struct whole_boot *boots, size_t count, enum grid_subject subject);

/* Moves up the rows whose names start like an earlier one's. A length of 0 means no group. */
void grid_group_rows(grid_rows *rows, size_t (*group_length)(const char *name));
