/* Runs a user's statements inside a CASE_ONCE case, and reports on each. */
#pragma once

#include "lib/script/parse.h"

/* On the first CPU that has a PMU. Skips the case if none has. */
void interpreter_begin(void);

/* Why this machine cannot run the statement, or an empty text. */
struct phrase interpreter_refusal(const struct statement *statement);

/* Their repeats have to be whole. */
void interpreter_run(const struct statement *statements, uint32_t count);
