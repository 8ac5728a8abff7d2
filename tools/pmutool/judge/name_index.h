/* Finds the cases, measures or histograms of a boot by name. */
#pragma once

#include "tools/pmutool/log/results.h"

struct indexed {
    const char *name;
    const void *item;
    const struct log_case *owner;
    size_t order;
    size_t takers; /* in the first of equal names: how many of them were taken */
    bool taken;
};

typedef LIST_OF(struct indexed) name_index;

void index_add(name_index *index, const char *name, const void *item, const struct log_case *owner);

/* Call after the last addition. */
void index_sort(name_index *index);

/* The first entry of that name, or NULL. */
struct indexed *index_find(const name_index *index, const char *name);

/* Where a name repeats, each call takes the next of its entries. NULL when none is left. */
const void *index_take(name_index *index, const char *name);

void index_untake_all(name_index *index);
