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

/* For a margin, the tail is the longest skid or margin in the log of `from`. */
bool measure_is_worse(const struct log_measure *measure, double from, double to, double tail);

/* Whether it is a longest skid or a margin. */
bool measure_shows_tail(const struct log_measure *measure);

/* Takes the name of a measure or histogram. */
bool counts_cycles(const char *name);

/* The chance that sampling alone makes `to` look this much higher than `from`. */
double histogram_chance_of_rise(const struct log_histogram *from, const struct log_histogram *to);
