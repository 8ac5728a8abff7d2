/* Many samples of skid, and their report. */
#pragma once

#include "tests/support/sampler.h"

struct skid_series {
    struct phrase name;
    uint64_t period, samples;
    bool may_be_dead; /* a counter that never interrupts at all is no failure */

    struct histogram *histogram; /* one for the whole run: the next series replaces it */
    uint64_t lost, disturbed, stray_nmis;
    uint64_t outside, negative; /* samples that are left out, and why */
    uint64_t added_to_period;   /* because starting the counter used it up */
    int64_t entry_cost;         /* the least by which the vector's reading exceeded the true skid */
    uint64_t at_entry_cost, one_above; /* the samples in which it did by that, and by one more */
};

/* Named "skid.EVENT.ROUTE" and so on, with the options' period and samples. */
struct skid_series series_for(const struct pmu_event *event, const char *route_and_variant);

/* Empties the histogram, for a caller that adds its own samples. */
void series_begin(struct skid_series *series);

/* Varies a period by the seed, so that samples do not lock to one step of the loop. */
uint64_t vary_period(uint64_t period, uint64_t *random);

/*
 * Opens the sampler and takes the samples. An early, lost or doubled interrupt fails the case.
 * False when there is nothing to report.
 */
bool series_take(struct skid_series *series, struct sampler *sampler);

/* Prints NAME.min and the rest, and applies max-skid=. */
void series_report(const struct skid_series *series, const struct pmu_event *event);

/*
 * As series_take(), on the first of a few counters that interrupts at all. That the others
 * do not is for the overflow suite to report.
 */
bool series_take_anywhere(struct skid_series *series, struct sampler *sampler);

/* As series_take(), of what a counter adds before it freezes. Freezing must be on. */
bool series_take_frozen(struct skid_series *series, struct sampler sampler);
