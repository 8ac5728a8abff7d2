/* Recording branches in a case. */
#pragma once

#include "pmu/recorder.h"
#include "tests/framework/case.h"

/* Opens the recorder until the case ends. Its `driver` is NULL when there is none to use. */
struct recorder *open_recorder(struct pmu *pmu);

/*
 * The same, but it skips the case when there is none, or it lacks one of
 * `features`; fails and ends the case when one is advertised and its registers fault.
 */
struct recorder *need_recorder(struct pmu *pmu, uint32_t features);
