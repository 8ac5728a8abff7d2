/* Tries every event of a vendor's file, and checks each whose name fixes its count. */
#include "arch/fault.h"
#include "lib/string.h"
#include "tests/support/counting.h"
#include "tests/support/expectations.h"
#include "tests/support/sampler.h"
#include "tests/support/special_loops.h"
#include "tests/support/user_events.h"

#define ITERATIONS 200

SUITE(validate, 920, .only_when_named = true);

enum outcome {
    OUTCOME_EXACT,
    OUTCOME_ZERO,
    OUTCOME_WRONG,
    OUTCOME_MOVING,
    OUTCOME_SILENT,
    OUTCOME_REFUSED,
    OUTCOMES
};

static const char *const outcome_names[OUTCOMES] = {"exact",  "zero",   "wrong",
                                                    "moving", "silent", "refused"};

struct validation {
    struct pmu *pmu;
    uint32_t totals[OUTCOMES];
    uint32_t done;
};

struct loop {
    const char *name;
    void (*run)(uint64_t iterations);
    struct count_range range;
    int64_t counted;
};

static uint32_t loops_for(const struct expectation *expectation, struct loop loops[MIXES + 1])
{
    uint32_t count = 0;

    for (const struct mix *mix = mixes; mix < mixes + MIXES; mix++)
        loops[count++] =
            (struct loop){mix->name, mix->run,
                          .range = expected_range(expectation, &mix->composition, ITERATIONS)};
    for (const struct special_loop *loop = special_loops; loop->id && expectation->loop; loop++) {
        if (!strcmp(loop->id, expectation->loop) && !loop->prepare)
            loops[count++] = (struct loop){loop->id, loop->run, .range = {ITERATIONS, ITERATIONS}};
    }
    return count;
}

static enum outcome judge(struct pmu *pmu, uint32_t counter, const struct pmu_event *event,
                          enum level level, const struct expectation *expectation)
{
    struct loop loops[MIXES + 1];
    uint32_t count = loops_for(expectation, loops);
    bool should_move = false;
    bool moved = false;

    for (struct loop *loop = loops; loop < loops + count; loop++) {
        struct work work = work_at(level, loop->run, ITERATIONS);

        loop->counted = count_in_range(pmu, counter, &work, loop->range);
        should_move |= loop->range.least != 0;
        moved |= loop->counted != 0;
    }
    if (should_move && !moved)
        return OUTCOME_SILENT;
    for (const struct loop *loop = loops; loop < loops + count; loop++) {
        if (!expect_in_range(pmu, counter, event, loop->name, loop->range, loop->counted))
            return OUTCOME_WRONG;
    }
    return moved ? OUTCOME_EXACT : OUTCOME_ZERO;
}

static enum outcome watch(struct pmu *pmu, uint32_t counter, enum level level)
{
    void (*const runs[])(uint64_t) = {mixes[MIX_ALL].run, workload_cachemiss.run,
                                      workload_serialising.run};

    for (size_t at = 0; at < ARRAY_SIZE(runs); at++) {
        struct work work = work_at(level, runs[at], ITERATIONS);

        if (count_on(pmu, counter, &work, INEXACT) > 0)
            return OUTCOME_MOVING;
    }
    return OUTCOME_SILENT;
}

static enum outcome try_event(struct pmu *pmu, const struct user_event *chosen)
{
    const struct pmu_event *event = &chosen->event;
    const struct expectation *expectation = expectation_of(event->name);
    enum level level = highest_level_in(chosen->levels);
    uint32_t counter = lowest_bit(event->counters);

    pmu_reset(pmu);
    pmu_program(pmu, counter, &(struct pmu_setup){.event = event, .levels = chosen->levels});
    /* A hypervisor need not offer an event's extra register, or a bit of its selector. */
    if (access_faulted(NULL))
        return OUTCOME_REFUSED;
    if (expectation && !chosen->precise_only)
        return judge(pmu, counter, event, level, expectation);
    return watch(pmu, counter, level);
}

static void validate_event(void *context, const char *name, const struct user_event *event,
                           const char *refusal)
{
    struct validation *validation = context;
    enum outcome outcome = event ? try_event(validation->pmu, event) : OUTCOME_REFUSED;

    validation->totals[outcome]++;
    validation->done++;
    case_progress("validate", validation->done, validation->done);
    if (outcome == OUTCOME_REFUSED)
        case_note("refused %s: %s", name, event ? "programming it faults" : refusal);
    else if (outcome == OUTCOME_SILENT)
        case_note("silent %s", name);
    else
        case_print("%-8s %s", outcome_names[outcome], name);
}

CASE_WITH(NULL, CASE_MAY_ONLY_REPORT, validate, events,
          "every event of events=, or those of event=, counts what its name says")
{
    struct validation validation = {.pmu = pmu};
    const uint32_t *totals = validation.totals;
    struct user_event chosen;

    case_rule(events_mean_their_name);
    if (!settings.events.count)
        file_events_visit(pmu, "*", validate_event, &validation);
    for (uint32_t index = 0; user_event_get(pmu, index, &chosen); index++)
        validate_event(&validation, chosen.event.name, &chosen, NULL);
    if (validation.done == totals[OUTCOME_REFUSED])
        case_skip("events= and event= give no event that this PMU can count");
    for (uint32_t outcome = 0; outcome < OUTCOMES; outcome++)
        case_measure(totals[outcome], "events", "validate.%s", outcome_names[outcome]);
    case_note(LOG_ANSWER
              "of %u events, %u count exactly, %u rightly stay at zero and %u are wrong; "
              "%u more move, %u are silent and %u are refused",
              validation.done, totals[OUTCOME_EXACT], totals[OUTCOME_ZERO], totals[OUTCOME_WRONG],
              totals[OUTCOME_MOVING], totals[OUTCOME_SILENT], totals[OUTCOME_REFUSED]);
}
