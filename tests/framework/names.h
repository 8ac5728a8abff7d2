/* The names of cases, and the globs that match them. */
#pragma once

#include "tests/framework/case.h"

/* What the names of a case and its measures start with. */
const char *case_prefix(const struct test_case *test, const struct tested_cpu *cpu);

/* Before the CPUs are known, `cpu` is NULL: then any prefix and any PMU's case will do. */
bool case_matches(const char *glob, const struct tested_cpu *cpu, const struct test_case *test);
bool list_matches(const struct option_list *globs, const struct tested_cpu *cpu,
                  const struct test_case *test);
