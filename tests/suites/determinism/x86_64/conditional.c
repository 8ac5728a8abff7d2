/* rr counts conditional branches on x86, because interrupts and exceptions are not among them. */
#include "tests/suites/determinism/sources.h"
#include "tests/x86/msr_checks.h"

CASE_WITH(NULL, CASE_MAY_ONLY_REPORT, determinism, conditional_branches,
          "what disturbs a user-mode count of conditional branches")
{
    uint64_t counters = need_counters(pmu, COUNTER_GENERAL);
    struct pmu_event event = {.name = "conditional branches",
                              .meaning = EVENT_OTHER,
                              .config =
                                  need_branch_events(pmu, first_of(counters)).conditional.config,
                              .counters = counters};

    case_rule(branches_exact);
    judge_determinism(pmu, &event, TALLY_CONDITIONAL);
}
