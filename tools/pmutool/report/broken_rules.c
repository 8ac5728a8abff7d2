#include "tools/pmutool/report/broken_rules.h"

#include <stdlib.h>
#include <string.h>

static void add_breach(broken_rules *rules, struct breach breach)
{
    size_t at = 0;

    while (at < rules->count && strcmp(rules->items[at].items[0].rule->id, breach.rule->id) != 0)
        at++;
    if (at == rules->count)
        LIST_APPEND(rules, (breach_list){0});
    LIST_APPEND(&rules->items[at], breach);
}

bool broken_rules_cover(const struct log_case *result)
{
    for (size_t i = 0; result->verdict == VERDICT_FAIL && i < result->details.rules.count; i++) {
        if (!result->details.rules.items[i].known)
            return true;
    }
    return false;
}

broken_rules broken_rules_gather(const struct whole_boot *whole)
{
    broken_rules rules = {0};

    for (size_t i = 0; i < whole->cases.count; i++) {
        const struct log_case *result = &whole->cases.items[i];

        for (size_t j = 0; result->verdict == VERDICT_FAIL && j < result->details.rules.count;
             j++) {
            if (!result->details.rules.items[j].known)
                add_breach(&rules, (struct breach){result, &result->details.rules.items[j]});
        }
    }
    return rules;
}

void broken_rules_free(broken_rules *rules)
{
    for (size_t i = 0; i < rules->count; i++)
        free(rules->items[i].items);
    free(rules->items);
}
