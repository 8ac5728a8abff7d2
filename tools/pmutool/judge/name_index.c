#include "tools/pmutool/judge/name_index.h"

#include <stdlib.h>
#include <string.h>

void index_add(name_index *index, const char *name, const void *item, const struct log_case *owner)
{
    struct indexed entry = {name, item, owner, .order = index->count};

    LIST_APPEND(index, entry);
}

static int by_name(const void *left, const void *right)
{
    const struct indexed *a = left, *b = right;
    int order = strcmp(a->name, b->name);

    return order ? order : (a->order > b->order) - (a->order < b->order);
}

void index_sort(name_index *index)
{
    if (index->count)
        qsort(index->items, index->count, sizeof(*index->items), by_name);
}

struct indexed *index_find(const name_index *index, const char *name)
{
    size_t low = 0, high = index->count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (strcmp(index->items[middle].name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low < index->count && strcmp(index->items[low].name, name) == 0 ? &index->items[low]
                                                                           : NULL;
}

const void *index_take(name_index *index, const char *name)
{
    struct indexed *first = index_find(index, name), *next = first ? first + first->takers : NULL;

    if (!next || next == index->items + index->count || strcmp(next->name, name) != 0)
        return NULL;
    first->takers++;
    next->taken = true;
    return next->item;
}

void index_untake_all(name_index *index)
{
    for (size_t i = 0; i < index->count; i++) {
        index->items[i].takers = 0;
        index->items[i].taken = false;
    }
}
