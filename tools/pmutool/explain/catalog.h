/* Every rule and case under tests/. The build writes the tables with catalog.awk. */
#pragma once

#include "lib/rule.h"

struct catalog_case {
    const char *name, *summary;
    const struct rule *const *rules; /* that it can check; ends with NULL */
};

/* These end with NULL, and with an entry that has no name. */
extern const struct rule *const catalog_rules[];
extern const struct catalog_case catalog_cases[];
