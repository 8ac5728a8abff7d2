/*
 * A counter counts the privilege levels that its filter includes, and no others. Known work runs
 * at each level in turn, under every combination of levels.
 */
#include "tests/support/counting.h"

SUITE(filter, 60);

#define EXACT_ITERATIONS 200
#define CLOCK_ITERATIONS 2000

/* No architecture fixes a cycle count, so cycles are judged against the same work unfiltered. */
#define CLOCK_FACTOR 4

struct tested_counter {
    struct pmu *pmu;
    uint32_t counter;
    const struct pmu_event *event;
    int64_t unfiltered[LEVEL_COUNT];
};

struct totals {
    int64_t expected, counted;
};

static struct phrase levels_name(uint32_t levels)
{
    static const char *const words[LEVEL_COUNT] = {"user", "kernel", "hyp"};
    struct phrase name = phrase("%s", levels ? "" : "none");

    for_each_bit(level, levels)
        format_append(name.text, sizeof(name.text), "%s%s", name.text[0] ? "_" : "", words[level]);
    return name;
}

/* Each level gets its own amount of work, so that no two combinations add up alike. */
static struct work work_for(const struct tested_counter *tested, enum level level)
{
    return work_at(level, workload_plain.run,
                   event_is_exact(tested->event) ? (uint64_t)EXACT_ITERATIONS << level
                                                 : CLOCK_ITERATIONS);
}

static int64_t count_filtered(const struct tested_counter *tested, uint32_t levels,
                              enum level level, uint64_t expected)
{
    struct work work = work_for(tested, level);

    pmu_program(tested->pmu, tested->counter,
                &(struct pmu_setup){.event = tested->event, .levels = levels});
    return count_on(tested->pmu, tested->counter, &work, expected);
}

static bool clock_is_right(int64_t counted, int64_t unfiltered, bool included)
{
    if (unfiltered <= 0)
        return false;
    if (included)
        return counted >= unfiltered / CLOCK_FACTOR && counted / CLOCK_FACTOR <= unfiltered;
    return counted < unfiltered / CLOCK_FACTOR && counted > -unfiltered / CLOCK_FACTOR;
}

static void check_level(struct tested_counter *tested, uint32_t levels, enum level level,
                        struct totals *totals)
{
    bool included = levels & level_bit(level);
    bool exact = event_is_exact(tested->event);
    int64_t *unfiltered = &tested->unfiltered[level];
    int64_t counted = 0;
    bool right = false;

    if (exact) {
        *unfiltered =
            (int64_t)events_in(tested->event, &workload_plain, work_for(tested, level).argument);
        counted = count_filtered(tested, levels, level, included ? (uint64_t)*unfiltered : 0);
        right = counted == (included ? *unfiltered : 0);
    }
    /* The clock's speed can change between the reference and the test. */
    retry_long_while(attempt, !exact && !right) {
        if (attempt || !*unfiltered)
            *unfiltered = count_filtered(tested, cpu_levels(), level, INEXACT);
        counted = count_filtered(tested, levels, level, INEXACT);
        right = clock_is_right(counted, *unfiltered, included);
    }
    totals->expected += included ? *unfiltered : 0;
    totals->counted += counted;
    expect_unless_erratum(
        miscount_erratum(tested->pmu, tested->counter, tested->event,
                         included ? (uint64_t)*unfiltered : 0, counted),
        right, "counter %u, filter %s: expected %s%ld %s for work in %s, read %ld from %s%s",
        tested->counter, levels_name(levels).text, exact ? "" : "about ",
        included ? *unfiltered : 0, tested->event->name, level_name(level), counted,
        pmu_describe(tested->pmu, tested->counter).text,
        *unfiltered > 0 ? "" : ", which does not count it unfiltered either");
}

static void check_filters(struct pmu *pmu, enum counter_kind kind)
{
    uint64_t counters = need_filters(pmu, need_counters(pmu, kind));

    for_each_bit(counter, counters) {
        struct tested_counter tested = {pmu, counter, pmu_reference_event(pmu, counter), {0}};

        for (uint32_t levels = 0; levels <= cpu_levels(); levels++) {
            struct phrase name =
                phrase("filter.%s.%s", counter_kind_name(kind), levels_name(levels).text);
            struct totals totals = {0};

            for_each_bit(level, cpu_levels())
                check_level(&tested, levels, (enum level)level, &totals);
            if (counter != lowest_bit(counters))
                continue;
            case_measure(totals.expected, "events", "%s.expected", name.text);
            case_measure(totals.counted, "events", "%s.counted", name.text);
        }
    }
}

CASE(filter, general, "general counters obey every combination of privilege filters")
{
    case_rule(level_filter);
    check_filters(pmu, COUNTER_GENERAL);
}

CASE_WITH(NULL, CASE_NEEDS_FIRMWARE, filter, fixed,
          "fixed counters obey every combination of privilege filters")
{
    case_rule(level_filter);
    check_filters(pmu, COUNTER_FIXED);
}

CASE(filter, cycle, "the cycle counter obeys every combination of privilege filters")
{
    case_rule(level_filter);
    check_filters(pmu, COUNTER_CYCLE);
}
