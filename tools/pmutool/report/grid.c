#include "tools/pmutool/report/grid.h"

#include <stdlib.h>
#include <string.h>

struct entry {
    const char *name;
    size_t order, column;
    struct grid_cell cell;
};

struct gathering {
    LIST_OF(struct entry) entries;
    enum grid_subject subject;
    size_t column;
};

static void gather(struct gathering *all, const char *name, const void *item,
                   const struct log_case *owner)
{
    struct entry entry = {name, all->entries.count, all->column, {item, owner}};

    LIST_APPEND(&all->entries, entry);
}

static void gather_details(struct gathering *all, const struct details *details,
                           const struct log_case *owner)
{
    for (size_t i = 0; all->subject == GRID_FACTS && i < details->facts.count; i++)
        gather(all, details->facts.items[i].key, &details->facts.items[i], owner);
    for (size_t i = 0; all->subject == GRID_MEASURES && i < details->measures.count; i++)
        gather(all, details->measures.items[i].name, &details->measures.items[i], owner);
    for (size_t i = 0; all->subject == GRID_HISTOGRAMS && i < details->histograms.count; i++) {
        if (details->histograms.items[i].samples)
            gather(all, details->histograms.items[i].name, &details->histograms.items[i], owner);
    }
}

static int by_name(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    int order = strcmp(a->name, b->name);

    return order ? order : (a->order > b->order) - (a->order < b->order);
}

static int by_first_seen(const void *left, const void *right)
{
    const struct grid_row *a = left, *b = right;

    return (a->first_seen > b->first_seen) - (a->first_seen < b->first_seen);
}

/* A name that repeats within a boot gets a row for each time. */
static grid_rows join(const struct entry *sorted, size_t count)
{
    grid_rows rows = {0};
    size_t first_row_of_name = 0, row = 0;

    for (size_t i = 0; i < count; i++, row++) {
        const struct entry *entry = &sorted[i];

        if (i == 0 || strcmp(entry->name, entry[-1].name) != 0)
            row = first_row_of_name = rows.count;
        else if (entry->column != entry[-1].column)
            row = first_row_of_name;
        if (row >= rows.count)
            LIST_APPEND(&rows, (struct grid_row){.name = entry->name, .first_seen = entry->order});
        rows.items[row].cells[entry->column] = entry->cell;
    }
    if (rows.count)
        qsort(rows.items, rows.count, sizeof(*rows.items), by_first_seen);
    return rows;
}

grid_rows grid_build(const struct whole_boot *boots, size_t count, enum grid_subject subject)
{
    struct gathering all = {.subject = subject};

    for (; all.column < count; all.column++) {
        const struct whole_boot *whole = &boots[all.column];

        gather_details(&all, &whole->boot.details, NULL);
        for (size_t i = 0; i < whole->cases.count; i++) {
            const struct log_case *result = &whole->cases.items[i];

            if (subject == GRID_CASES)
                gather(&all, result->name, result, result);
            gather_details(&all, &result->details, result);
        }
    }
    if (all.entries.count)
        qsort(all.entries.items, all.entries.count, sizeof(struct entry), by_name);
    grid_rows rows = join(all.entries.items, all.entries.count);

    free(all.entries.items);
    return rows;
}

void grid_group_rows(grid_rows *rows, size_t (*group_length)(const char *name))
{
    for (size_t placed = 0; placed < rows->count;) {
        const char *name = rows->items[placed++].name;
        size_t length = group_length(name);

        for (size_t i = placed; length && i < rows->count; i++) {
            struct grid_row row = rows->items[i];

            if (group_length(row.name) == length && strncmp(row.name, name, length) == 0) {
                memmove(&rows->items[placed + 1], &rows->items[placed], (i - placed) * sizeof(row));
                rows->items[placed++] = row;
            }
        }
    }
}
