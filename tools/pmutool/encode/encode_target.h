/* What `pmutool encode --pmu NAME` encodes for. */
#pragma once

#include "pmu/events/events.h"

#define ENCODE_MOST_PMUS 256

struct encode_target {
    struct events_machine machine;
    const char *pmu_name; /* NULL for every PMU of the machine */
    bool is_hybrid;
};

/* NULL means whatever the files describe. Fails for a name that is not known. */
bool encode_target_parse(struct encode_target *target, const char *name);

/* Returns how many PMUs it stored, which is at least one. */
size_t encode_target_pmus(const struct encode_target *target, const struct events_catalog *catalog,
                          struct events_pmu pmus[ENCODE_MOST_PMUS]);
