/* Kinds of branch, instructions that exit to a hypervisor, and the selector's modifiers. */
#include "pmu/amd/amd.h"
#include "tests/x86/msr_checks.h"

#define ITERATIONS 200
#define EXIT_ITERATIONS 64
#define CLOCK_ITERATIONS 1000

/* More instructions than any core retires in a cycle. */
#define NEVER_REACHED EVTSEL_CMASK(100)

static uint32_t first_general(const struct pmu *pmu, const struct pmu_event *event)
{
    uint64_t counters = event->counters & pmu_counters_of_kind(pmu, COUNTER_GENERAL);

    if (!counters)
        case_skip("no general counter takes %s", event->name);
    return lowest_bit(counters);
}

static void count_generic(struct pmu *pmu, enum event_meaning meaning, uint32_t per_iteration,
                          uint32_t symptoms, const struct work *work, const char *loop)
{
    const struct pmu_event *event = need_event(pmu, meaning);
    struct exercise exercise = {event->name,   event->config,
                                per_iteration, per_iteration,
                                symptoms,      work->entry == loop_of_exits ? EXIT_LOOP_EXITS : 0};

    for_each_bit(counter, event->counters)
        expect_exercise(pmu, counter, &exercise, work, ALL_LEVELS, loop);
}

CASE(count, every_branch, "calls, returns, jumps and LOOP each count as one instruction and branch")
{
    struct work work = work_at(cpu_level(), loop_of_branches, ITERATIONS);

    case_rule(branches_exact);
    count_generic(pmu, EVENT_INSTRUCTIONS, BRANCH_LOOP_INSTRUCTIONS, SYMPTOM_EXTRA_INSTRUCTIONS,
                  &work, "every kind of branch");
    count_generic(pmu, EVENT_BRANCHES, BRANCH_LOOP_BRANCHES, SYMPTOM_EXTRA_BRANCHES, &work,
                  "every kind of branch");
}

CASE(count, branch_kinds, "the core's own events tell conditional, taken, call and return apart")
{
    case_rule(events_mean_their_name);
    struct work work = work_at(cpu_level(), loop_of_branches, ITERATIONS);
    uint32_t counter = first_general(pmu, need_event(pmu, EVENT_BRANCHES));
    struct branch_events events = need_branch_events(pmu, counter);

    expect_exercise(pmu, counter, &events.conditional, &work, ALL_LEVELS, "every kind of branch");
    for (size_t at = 0; at < ARRAY_SIZE(events.others) && events.others[at].event_name; at++)
        expect_exercise(pmu, counter, &events.others[at], &work, ALL_LEVELS,
                        "every kind of branch");
}

CASE(count, exits, "CPUID and RDMSR count once each, although a hypervisor emulates them")
{
    struct work work = work_at(cpu_level(), loop_of_exits, EXIT_ITERATIONS);

    case_rule(emulated_instructions_count);
    count_generic(pmu, EVENT_INSTRUCTIONS, EXIT_LOOP_INSTRUCTIONS,
                  SYMPTOM_EXTRA_INSTRUCTIONS | SYMPTOM_EXTRA_INSTRUCTIONS_AT_EXITS, &work,
                  "CPUID and RDMSR");
    count_generic(pmu, EVENT_BRANCHES, EXIT_LOOP_BRANCHES,
                  SYMPTOM_EXTRA_BRANCHES | SYMPTOM_EXTRA_BRANCHES_AT_EXITS, &work,
                  "CPUID and RDMSR");
}

static uint32_t need_modifiers(const struct pmu *pmu, const struct pmu_event *event)
{
    if (x86_is_amd() && x86_model().family < AMD_FAMILY_ZEN)
        case_skip("large counter masks are reserved on AMD's older cores");
    return first_general(pmu, event);
}

/* The count over a workload, with more bits in the event's selector. */
static int64_t count_modified(struct pmu *pmu, const struct pmu_event *event, uint64_t modifiers,
                              const struct workload *workload, uint64_t expected)
{
    struct work work = work_at(cpu_level(), workload->run, CLOCK_ITERATIONS);
    uint32_t counter = need_modifiers(pmu, event);
    struct pmu_event modified = *event;

    modified.config |= modifiers;
    program_plainly(pmu, counter, &modified);
    return count_on(pmu, counter, &work, expected);
}

static void expect_modified(struct pmu *pmu, const struct pmu_event *event, uint64_t modifiers,
                            const struct workload *workload, int64_t least, int64_t most,
                            const char *what)
{
    uint32_t counter = need_modifiers(pmu, event);
    int64_t counted = INT64_MIN;

    retry_long_while(attempt, counted < least || counted > most)
        counted = count_modified(pmu, event, modifiers, workload, INEXACT);
    expect(counted >= least && counted <= most,
           "counter %u: expected %ld to %ld %s, read %ld from %s", counter, least, most, what,
           counted, pmu_describe(pmu, counter).text);
}

/* A fence keeps each iteration's one branch in a cycle of its own. Errata add a few. */
#define ONE_PER_ITERATION CLOCK_ITERATIONS, CLOCK_ITERATIONS + CLOCK_ITERATIONS / 8

CASE(count, counter_mask, "CMASK counts the cycles with at least that many events")
{
    case_rule(counter_mask);
    expect_modified(pmu, need_event(pmu, EVENT_INSTRUCTIONS), NEVER_REACHED, &workload_plain, 0, 0,
                    "cycles that retire 100 instructions");
    expect_modified(pmu, need_event(pmu, EVENT_BRANCHES), EVTSEL_CMASK(1), &workload_serialising,
                    ONE_PER_ITERATION, "cycles that retire a branch");
}

CASE(count, invert, "INV counts the cycles that fall short of CMASK")
{
    int64_t cycles =
        count_modified(pmu, need_event(pmu, EVENT_CYCLES), 0, &workload_plain, INEXACT);

    case_rule(counter_mask);
    /* No architecture fixes a cycle count, even from one run to the next. */
    expect_modified(pmu, need_event(pmu, EVENT_INSTRUCTIONS), NEVER_REACHED | EVTSEL_INV,
                    &workload_plain, MAX(cycles / 4, 1), cycles * 4,
                    "cycles that retire under 100 instructions");
}

CASE(count, edge, "edge detection counts how often a condition begins, not how long it lasts")
{
    case_rule(edge_detect);
    expect_modified(pmu, need_event(pmu, EVENT_INSTRUCTIONS),
                    NEVER_REACHED | EVTSEL_INV | EVTSEL_EDGE, &workload_plain, 0, 0,
                    "edges of a condition that always holds");
    expect_modified(pmu, need_event(pmu, EVENT_BRANCHES), EVTSEL_CMASK(1) | EVTSEL_EDGE,
                    &workload_serialising, ONE_PER_ITERATION, "edges of retiring a branch");
}
