#include "pmu/events/mapfile.h"

#include "pmu/events/cpu_id.h"

#define MOST_CELLS 16

/* Spreadsheets save with semicolons or tabs, and may quote any cell. */
static void split_cells(struct span line, struct span cells[MOST_CELLS])
{
    char separator = ',';

    if (span_find(line, ';') < span_find(line, separator))
        separator = ';';
    if (span_find(line, '\t') < span_find(line, separator))
        separator = '\t';
    for (size_t column = 0; column < MOST_CELLS; column++) {
        struct span cell = span_trim(span_split(&line, separator));

        if (cell.length >= 2 && span_starts_with(cell, "\"") && span_ends_with(cell, "\""))
            cell = span_trim((struct span){cell.start + 1, cell.length - 2});
        cells[column] = cell;
    }
}

static void read_hybrid_cells(const struct span cells[COLUMNS], struct mapfile_row *row)
{
    const uint64_t intel_atom = 0x20;
    uint64_t core_type;
    uint64_t native_model;

    if (!span_number(cells[COLUMN_CORE_TYPE], 10, &core_type))
        return;
    if (span_number(cells[COLUMN_NATIVE_MODEL], 10, &native_model))
        row->hybrid_id = (uint32_t)(core_type << 24 | native_model);
    if (span_starts_with(cells[COLUMN_ROLE], "LowPower"))
        row->role = ROLE_LOW_POWER;
    else
        row->role = core_type == intel_atom ? ROLE_ATOM : ROLE_CORE;
}

static struct span next_line(struct span *rest)
{
    struct span line = {rest->start, 0};

    while (line.length < rest->length && line.start[line.length] != '\n' &&
           line.start[line.length] != '\r')
        line.length++;
    *rest = span_from(*rest, line.length + 1);
    return line;
}

/* A line that names the first and third of the usual columns says where each one is. */
static void read_header(struct mapfile_reader *reader, const struct span cells[MOST_CELLS])
{
    static const char *const names[COLUMNS] = {"Family-model",  "Version",   "Filename",
                                               "EventType",     "Core Type", "Native Model ID",
                                               "Core Role Name"};
    uint8_t places[COLUMNS];

    for (enum mapfile_column column = 0; column < COLUMNS; column++) {
        places[column] = 0;
        while (places[column] < MOST_CELLS && !span_is(cells[places[column]], names[column]))
            places[column]++;
    }
    if (places[COLUMN_PATTERN] == MOST_CELLS || places[COLUMN_FILENAME] == MOST_CELLS)
        return;
    reader->has_header = true;
    for (enum mapfile_column column = 0; column < COLUMNS; column++)
        reader->places[column] = places[column];
}

bool mapfile_next_row(struct mapfile_reader *reader, struct mapfile_row *row)
{
    while (reader->rest.length) {
        struct span in_file[MOST_CELLS + 1] = {[MOST_CELLS] = span_of("")}, cells[COLUMNS];

        split_cells(next_line(&reader->rest), in_file);
        read_header(reader, in_file);
        for (enum mapfile_column column = 0; column < COLUMNS; column++)
            cells[column] = in_file[reader->has_header ? reader->places[column] : column];
        *row = (struct mapfile_row){.pattern = cells[COLUMN_PATTERN],
                                    .target = cells[COLUMN_FILENAME],
                                    .vendor = cpu_id_vendor(cells[COLUMN_PATTERN])};
        if (span_starts_with(row->target, "/"))
            row->target = span_from(row->target, 1);
        if (row->vendor == EVENTS_VENDORS || !row->target.length)
            continue;
        if (span_is(cells[COLUMN_EVENT_TYPE], "hybridcore")) {
            read_hybrid_cells(cells, row);
            return true;
        }
        if (span_is(cells[COLUMN_EVENT_TYPE], "core"))
            return true;
    }
    return false;
}
