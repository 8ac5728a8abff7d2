/* perf's event syntax, cut into events. What the words mean depends on the PMU: see resolve.c. */
#pragma once

#include "pmu/events/catalog.h"

struct spec_event {
    struct span text;  /* all of it, as written */
    struct span head;  /* an event's name; with terms, also a PMU's */
    struct span terms; /* between the slashes; `start` is NULL when there are none */
    uint32_t modifiers, precision;
    uint32_t group;
};

struct spec_reader {
    const struct events_catalog *catalog;
    struct span rest;       /* `start` is NULL at the end */
    struct span group_rest; /* likewise, inside braces */
    struct span group_modifiers;
    uint32_t groups;
};

struct spec_reader spec_open(const struct events_catalog *catalog, const char *spec);
bool spec_at_end(const struct spec_reader *reader);
bool spec_next(struct spec_reader *reader, struct spec_event *event, struct events_message *error);
