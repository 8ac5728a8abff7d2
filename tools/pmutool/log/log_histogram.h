/* A histogram from a log, and the test of whether two of them differ. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "tools/pmutool/util/memory.h"

struct distribution_bin {
    int64_t low, high;
    uint64_t count;
};

struct log_histogram {
    char *name;
    LIST_OF(struct distribution_bin) bins;
    size_t sorted_bins;
    uint64_t samples;
};

/* Adds the words V:COUNT and LO-HI:COUNT. Returns false at the first that is malformed. */
bool log_histogram_add_bins(struct log_histogram *distribution, const char *words);

/* Sorts the bins and joins equal ones. The functions below need it. */
void log_histogram_sort(struct log_histogram *distribution);

/* The top of the bin that holds the nearest-rank percentile; for 0, the lowest value. */
int64_t log_histogram_percentile(const struct log_histogram *distribution, unsigned percent);

/* An upper bound on the chance that samples of one distribution would look this much higher. */
double log_histogram_chance_of_rise(const struct log_histogram *before,
                                    const struct log_histogram *after);
