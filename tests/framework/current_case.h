/* The case that is running, for the files that implement case.h. */
#pragma once

#include "tests/framework/case.h"

#define RULES_PER_CASE 64

#define FORMAT_INTO(buffer, pattern)                                                               \
    do {                                                                                           \
        smp_heartbeat();                                                                           \
        FORMAT_ARGUMENTS(buffer, pattern);                                                         \
    } while (0)

extern struct current_case {
    const struct test_case *test;
    struct tested_cpu *home;    /* the CPU that it is run for */
    struct tested_cpu *visited; /* during case_on_cpu() */
    const char *prefix;
    const struct rule *rule, *last_announced;
    struct checked_rule {
        const struct rule *rule;
        uint32_t failures, known_failures;
    } checked[RULES_PER_CASE];
    uint32_t checked_count;
    bool met_foreign_rule; /* one with no source for this PMU */
    uint32_t failures, known_failures, failures_not_shown;
    const char *erratum;      /* from case_expect_failure() */
    const char *known_reason; /* of the last known failure */
    bool skipped, errored;
    char reason[240];
    uint64_t next_progress, deadline;
} current;

static inline struct tested_cpu *cpu_at_work(void)
{
    return current.visited ? current.visited : current.home;
}

static inline struct phrase whereabouts(void)
{
    return current.visited ? phrase("CPU %u: ", current.visited->number) : phrase("%s", "");
}

void case_start_clocks(void);

/* Once the case has ended. A verdict that needs a reason leaves it in `current`. */
enum verdict case_judge(void);
void case_publish_checked_rules(void);
