/*
 * Stopping on exactly the Nth event, as a record-and-replay debugger does: interrupt a measured
 * margin early, ask the counter how many are left, and single-step those.
 */
#pragma once

#include "tests/support/sampler.h"

/*
 * Runs `samples=` trials at N = `period=`, and reports them as NAME.exact and so on. The sampler
 * needs its PMU, an exact event and a workload. `before_trial` may be NULL.
 */
void stop_and_report(struct sampler *sampler, const char *name, void (*before_trial)(void));
