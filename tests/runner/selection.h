/* The suites, and which of their cases the options choose. */
#pragma once

#include "tests/framework/names.h"

extern const struct test_case *const test_cases_start[], *const test_cases_end[];

/* Moves on to the suite that runs next; from one with no name, to the first. False at the end. */
bool suite_next(struct suite *suite);

#define for_each_suite(variable) for (struct suite variable = {0}; suite_next(&(variable));)

bool case_is_chosen(const struct suite *suite, const struct test_case *test,
                    const struct tested_cpu *cpu);

/* Refuses a run= whose prefix fits no CPU under test. */
void selection_check_prefixes(void);
