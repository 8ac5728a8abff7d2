#include "tests/support/vendor_events.h"

int64_t exercise_count(struct pmu *pmu, uint32_t counter, const struct exercise *exercise,
                       const struct work *work, uint32_t levels)
{
    struct pmu_event event = {.name = exercise->event_name,
                              .meaning = EVENT_OTHER,
                              .config = exercise->config,
                              .counters = BIT(counter)};
    uint64_t least = exercise->least * work->argument;
    uint64_t most = exercise->most * work->argument;
    uint64_t counted = 0;

    pmu_program(pmu, counter, &(struct pmu_setup){.event = &event, .levels = levels});
    if (least == most)
        return count_on(pmu, counter, work, least);
    for_each_long_attempt(attempt) {
        counted = (uint64_t)count_on(pmu, counter, work, INEXACT);
        if (counted >= least && counted <= most)
            break;
    }
    return (int64_t)counted;
}

bool expect_exercise(struct pmu *pmu, uint32_t counter, const struct exercise *exercise,
                     const struct work *work, uint32_t levels, const char *loop)
{
    int64_t counted = exercise_count(pmu, counter, exercise, work, levels);
    int64_t least = exercise->least * (int64_t)work->argument;
    int64_t most = exercise->most * (int64_t)work->argument;
    struct overcount overcount = {(uint64_t)most, (uint64_t)(counted - most),
                                  exercise->exits * work->argument, true};

    return expect_unless_erratum(pmu_overcount_erratum(pmu, exercise->symptoms, &overcount),
                                 counted >= least && counted <= most,
                                 "counter %u: expected %ld%s %s in a loop of %s, read %ld from %s",
                                 counter, least, least == most ? "" : phrase(" to %ld", most).text,
                                 exercise->event_name, loop, counted,
                                 pmu_describe(pmu, counter).text);
}
