/* Gathers, from the results as they come, what the pages on the screen say. */
#pragma once

#include <stdbool.h>

/* Before the take-over. */
void digest_open(void);

/* Once, after the run: adds the sections that only the whole run can give. */
void digest_finish(void);

/* The names of the suites that failed, or that passed, each after a space. */
const char *digest_suites(bool failed);
