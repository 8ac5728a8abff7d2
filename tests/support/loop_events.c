#include "tests/support/loop_events.h"

#include "arch/workloads/mix.h"

#define ITERATIONS 100

static bool counts(struct pmu *pmu, uint32_t counter, enum level level, void (*run)(uint64_t),
                   uint64_t per_iteration)
{
    struct work work = work_at(level, run, ITERATIONS);
    uint64_t expected = per_iteration * ITERATIONS;

    return count_on(pmu, counter, &work, expected) == (int64_t)expected;
}

/* A second loop, of another length, tells instructions and branches from what only matches once. */
static bool counts_tally(struct pmu *pmu, uint32_t counter, enum level level, enum tally tally)
{
    return counts(pmu, counter, level, workload_plain.run, workload_plain.per_iteration[tally]) &&
           counts(pmu, counter, level, workload_divide.run, workload_divide.per_iteration[tally]) &&
           counts(pmu, counter, level, workload_serialising.run,
                  workload_serialising.per_iteration[tally]);
}

bool fit_event_to_loop(struct pmu *pmu, struct pmu_event *event, enum level level)
{
    uint32_t counter = lowest_bit(event->counters);

    if (event->meaning != EVENT_OTHER)
        return event_is_exact(event);
    program_plainly(pmu, counter, event);
    if (counts_tally(pmu, counter, level, TALLY_BRANCHES)) {
        event->meaning = EVENT_BRANCHES;
        event->leaves_out_jumps = counts(pmu, counter, level, mixes[KIND_INDIRECT_JUMP].run, 1);
    } else if (counts_tally(pmu, counter, level, TALLY_INSTRUCTIONS)) {
        event->meaning = EVENT_INSTRUCTIONS;
    }
    return event_is_exact(event);
}
