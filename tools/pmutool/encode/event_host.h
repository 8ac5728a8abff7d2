/* The host's heap and files, in the form that pmu/events/ asks for. */
#pragma once

#include "pmu/events/events.h"

/* Starts zeroed. */
struct event_host {
    struct event_host_block *blocks;
    char *text;
    size_t text_capacity;
};

struct events_memory event_host_memory(struct event_host *host);
struct events_files event_host_files(struct event_host *host);

/* Frees every catalog that was made from this host's memory. */
void event_host_release(struct event_host *host);
