/* Fixed counters 4 to 6 count bad speculation, front-end stalls and retiring slots. */
#include "lib/random.h"
#include "pmu/intel/intel.h"
#include "tests/support/observe.h"

#define FIRST_TOPDOWN (INTEL_FIRST_FIXED + 4)
#define ITERATIONS 2000

/* A mispredicted branch wastes slots, and leaves the front end with nothing to deliver. */
static void branch_at_random(uint64_t iterations)
{
    static uint64_t random;

    while (iterations--) {
        if (random_next(&random) & 1)
            __asm__ volatile("nop");
    }
}

static int64_t count_at(struct pmu *pmu, uint32_t counter, const struct pmu_setup *setup)
{
    struct work work = work_at(cpu_level(), branch_at_random, ITERATIONS);
    struct counts counts;

    pmu_program(pmu, counter, setup);
    count_window(pmu, BIT(counter), &work, &counts);
    return counts.of[counter];
}

static void check_counter(struct pmu *pmu, uint32_t counter, const struct pmu_event *event)
{
    struct pmu_setup setup = {.event = event, .levels = ALL_LEVELS};
    int64_t counted = count_at(pmu, counter, &setup);
    struct listener *listener;

    if (!expect_rule(counters_count, counted > 0,
                     "counter %u: expected %s to advance, read 0 from %s", counter, event->name,
                     pmu_describe(pmu, counter).text))
        return;
    setup.levels = level_bit(LEVEL_USER);
    retry_while(attempt, counted)
        counted = count_at(pmu, counter, &setup);
    expect_rule(level_filter, !counted, "counter %u: expected nothing in ring 0, read %ld from %s",
                counter, counted, pmu_describe(pmu, counter).text);

    setup = (struct pmu_setup){.event = event, .levels = ALL_LEVELS, .interrupt = true};
    listener = listener_open(pmu, ROUTE_IRQ);
    pmu_program(pmu, counter, &setup);
    pmu_preset(pmu, counter, pmu->min_period);
    retry_while(attempt, pmu_read(pmu, counter) > FAR_PERIOD)
        count_at(pmu, counter, &setup);
    case_rule(overflow_interrupts);
    expect_interrupts(listener, counter, 1, "from one overflow");
}

CASE_FOR(intel_driver, count, topdown, "fixed counters 4 to 6 count, filter and interrupt")
{
    static const struct pmu_event events[] = {
        {.name = "bad speculation", .meaning = EVENT_OTHER},
        {.name = "front-end bound slots", .meaning = EVENT_OTHER},
        {.name = "retiring slots", .meaning = EVENT_OTHER},
    };
    uint64_t present = pmu->present >> FIRST_TOPDOWN & low_bits(ARRAY_SIZE(events));

    if (!present)
        case_skip("this PMU has no fixed counter 4, 5 or 6");
    for_each_bit(number, present)
        check_counter(pmu, FIRST_TOPDOWN + number, &events[number]);
}
