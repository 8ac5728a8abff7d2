/*
 * Thresholds and edges. No count is promised for them, but counters that watch the same cycles
 * under opposite conditions have to add up.
 */
#include "tests/armv8/sysreg_checks.h"

#define ITERATIONS 500
/* Counters that one write starts need not see the same first and last cycle. */
#define EDGE_CYCLES 8

RULE(threshold_condition,
     "With a threshold, a counter adds a cycle's events, or one, only if their number meets its "
     "condition.",
     "The hypervisor advertises PMMIR_EL1.THWIDTH and drops the upper half of the event type.",
     ARM_PSEUDOCODE("PMUCountValue"));

RULE(threshold_edge, "With TE, a counter adds one each time that its condition starts or changes.",
     "The condition of the last cycle is not kept.", ARM_PSEUDOCODE("PMUCountValue"));

struct trial {
    struct pmu *pmu;
    const struct pmu_event *event;
    uint32_t counters[3];
    int64_t counted[3], cycles;
};

/* Not every cycle has a branch, however many instructions it has. */
static struct trial need_thresholds(struct pmu *pmu)
{
    struct trial trial = {.pmu = pmu, .event = &pmu->events[EVENT_BRANCHES]};
    uint64_t able;

    if (pmu->version < PMUV3P4 || !PMMIR_THWIDTH(sysreg_read(PMMIR_EL1)))
        case_skip("PMMIR_EL1 offers no thresholds");
    if (!trial.event->counters)
        trial.event = need_event(pmu, EVENT_INSTRUCTIONS);
    able = trial.event->counters & need_event_counters(pmu, ARRAY_SIZE(trial.counters));
    for (size_t at = 0; at < ARRAY_SIZE(trial.counters); at++, able &= able - 1)
        trial.counters[at] = first_of(able);
    program_plainly(pmu, ARMV8_CYCLE_COUNTER, need_event(pmu, EVENT_CYCLES));
    return trial;
}

/* The divides leave cycles with no branch between those with one. */
static void count_under(struct trial *trial, const uint64_t conditions[3])
{
    struct work work = work_at(cpu_level(), workload_divide.run, ITERATIONS);
    uint64_t all = CYCLE_BIT;
    struct counts counts;

    for (size_t at = 0; at < ARRAY_SIZE(trial->counters); at++) {
        struct pmu_event event = *trial->event;

        event.config |= conditions[at];
        program_plainly(trial->pmu, trial->counters[at], &event);
        all |= BIT(trial->counters[at]);
    }
    count_window(trial->pmu, all, &work, &counts);
    for (size_t at = 0; at < ARRAY_SIZE(trial->counters); at++)
        trial->counted[at] = counts.of[trial->counters[at]];
    trial->cycles = counts.of[ARMV8_CYCLE_COUNTER];
}

static bool is_near(int64_t value, int64_t expected)
{
    return MAX(value - expected, expected - value) <= EDGE_CYCLES;
}

/* A condition and its opposite share out the cycles, or the events, between them. */
static void check_opposites(struct trial *trial, uint32_t condition, uint32_t threshold)
{
    const uint64_t conditions[] = {PMEVTYPER_TC(condition) | PMEVTYPER_TH(threshold),
                                   PMEVTYPER_TC(condition ^ TC_EQUAL) | PMEVTYPER_TH(threshold), 0};
    int64_t whole = 0;

    for_each_attempt(attempt) {
        count_under(trial, conditions);
        whole = condition & TC_COUNT ? trial->cycles : trial->counted[2];
        if (is_near(trial->counted[0] + trial->counted[1], whole)) {
            case_pass_rule(NULL);
            return;
        }
    }
    case_fail("expected opposite conditions to share %ld %s, read %ld from %s and %ld from %s",
              whole, condition & TC_COUNT ? "cycles" : trial->event->name, trial->counted[0],
              pmu_describe(trial->pmu, trial->counters[0]).text, trial->counted[1],
              pmu_describe(trial->pmu, trial->counters[1]).text);
}

/* Less than one event is none, and a cycle with at least one is no cycle with none. */
static void check_direction(struct trial *trial)
{
    const uint64_t conditions[] = {PMEVTYPER_TC(TC_LESS) | PMEVTYPER_TH(1),
                                   PMEVTYPER_TC(TC_EQUAL) | PMEVTYPER_TH(0), 0};

    count_under(trial, conditions);
    for (size_t at = 0; at < 2; at++)
        expect(!trial->counted[at],
               "counter %u: expected no %s from the cycles that have none, read %ld from %s",
               trial->counters[at], trial->event->name, trial->counted[at],
               pmu_describe(trial->pmu, trial->counters[at]).text);
}

ARMV8_CASE(count, threshold, "a condition on a cycle's events, and its opposite, add up to all")
{
    struct trial trial = need_thresholds(pmu);

    case_rule(threshold_condition);
    check_direction(&trial);
    for (uint32_t counts_one = 0; counts_one <= TC_COUNT; counts_one++) {
        check_opposites(&trial, TC_NOT_EQUAL | counts_one, 1);
        check_opposites(&trial, TC_AT_LEAST | counts_one, 1);
    }
}

ARMV8_CASE(count, threshold_edge, "a condition starts as often as it ends, and changes twice that")
{
    struct trial trial = need_thresholds(pmu);
    const uint64_t edge = PMEVTYPER_TE | PMEVTYPER_TH(1);
    const uint64_t conditions[] = {edge | PMEVTYPER_TC(TC_AT_LEAST | TC_COUNT),
                                   edge | PMEVTYPER_TC(TC_LESS | TC_COUNT),
                                   edge | PMEVTYPER_TC(TC_EITHER_EDGE)};
    const int64_t *counted = trial.counted;

    case_rule(threshold_edge);
    if (!PMMIR_EDGE(sysreg_read(PMMIR_EL1)))
        case_skip("PMMIR_EL1 offers no edges");
    for_each_attempt(attempt) {
        count_under(&trial, conditions);
        if (counted[0] && is_near(counted[1], counted[0]) &&
            is_near(counted[2], counted[0] + counted[1])) {
            case_pass_rule(NULL);
            return;
        }
    }
    case_fail("expected as many starts as ends of cycles with %s, and their sum as changes, read "
              "%ld, %ld and %ld; the first from %s",
              trial.event->name, counted[0], counted[1], counted[2],
              pmu_describe(pmu, trial.counters[0]).text);
}
