/* Which way a measure is better, and how far noise may move it. docs/reports.md has the table. */
#pragma once

#include "tools/pmutool/log/details.h"

enum measure_kind {
    MEASURE_INFORMATION,
    MEASURE_CAPABILITY,  /* any less is worse */
    MEASURE_RESTRICTION, /* any more is worse */
    MEASURE_BENEFIT,     /* clearly less is worse */
    MEASURE_RATE,        /* likewise, in percent */
    MEASURE_COST,        /* clearly more is worse */
    MEASURE_MARGIN,      /* likewise, but it follows the longest skid, which chance decides */
};

enum measure_kind measure_kind(const struct log_measure *measure);

/* For a margin, the tail is the longest skid of its event in the log of `from`. */
bool measure_is_worse(const struct log_measure *measure, double from, double to, double tail);

/* The length of the event's name in a margin or a longest skid, which starts at *event; or 0. */
size_t measure_tail_event(const struct log_measure *measure, const char **event);
