/* Choosing and running the suites. */
#pragma once

#include "tests/framework/results.h"
#include "tests/framework/settings.h"

/* Refuses a run= that matches no case, and a wrong cpus=. */
void run_check_selection(void);

void run_list(void);

/* Needs the CPU taken over. The callback publishes what boot/ knows, after the plan. */
void run_suites(void (*describe_platform)(void));

/* Publishes the end of the run, and returns its status. */
enum status run_end(void);
