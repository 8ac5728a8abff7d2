/* A boot's failures by rule, since one defect tends to break the same rule in many cases. */
#pragma once

#include "tools/pmutool/log/whole_boot.h"

struct breach {
    const struct log_case *result;
    const struct log_rule *rule;
};

typedef LIST_OF(struct breach) breach_list;

/* In the order of their first failures. Leaves out what is known. They point into the boot. */
typedef LIST_OF(breach_list) broken_rules;

broken_rules broken_rules_gather(const struct whole_boot *whole);
void broken_rules_free(broken_rules *rules);

/* Whether the list shows all that is wrong with a case: not so for an error, or with no rule. */
bool broken_rules_cover(const struct log_case *result);
