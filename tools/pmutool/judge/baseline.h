/* Compares each boot with the baseline's boot of the same number, or else with its last one. */
#pragma once

#include "tools/pmutool/judge/name_index.h"
#include "tools/pmutool/log/whole_boot.h"

struct baseline {
    struct log_reader *reader;
    bool every_case; /* a case that run= or skip= left out has vanished too */

    struct whole_boot old;
    bool comparing; /* .old is the partner of the boot being read */
    name_index cases, measures, histograms;
    double tails[2]; /* the longest skid or margin in it, of other events and of cycles */
};

/* These two record what has changed in the boot. */
void baseline_compare_case(struct baseline *baseline, struct log_boot *boot,
                           const struct log_case *result);
void baseline_compare_boot(struct baseline *baseline, struct log_boot *boot);

/* Closes the reader too. */
void baseline_free(struct baseline *baseline);
