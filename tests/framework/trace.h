/* The accesses that led to a failure, as a script. */
#pragma once

#include "lib/rule.h"

/* Forgets all that came before. */
void trace_restart(void);

void trace_print(enum pmu_family family);
