/* The accesses that led to a failure, as a script. */
#pragma once

#include "arch/workloads/workload.h"
#include "lib/rule.h"
#include "lib/script/statement.h"

/* Forgets all that came before. */
void trace_restart(void);

void trace_print(enum pmu_family family);

/* One of those before WORK_EXITS. */
const struct workload *script_workload(enum script_workload workload);
