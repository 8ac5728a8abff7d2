/* Placing an event of the user's in the plain workload, as the generic ones are. */
#pragma once

#include "tests/support/counting.h"

/*
 * Finds out whether the event counts each instruction of the plain workload, or its one branch, as
 * an event for conditional or for taken branches does. If so, it gives the event that meaning,
 * which holds in that workload alone.
 */
bool fit_event_to_loop(struct pmu *pmu, struct pmu_event *event, enum level level);
