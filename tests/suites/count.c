/* Every counter that takes an event counts known work exactly. */
#include "tests/support/observe.h"

SUITE(count, 30);

#define ITERATIONS 1000
/* Enough to span many ticks of a slow reference clock. */
#define CLOCK_ITERATIONS 4000
#define CARRY_ITERATIONS 400
#define CARRY_MARGIN 64

static void count_everywhere(struct pmu *pmu, enum event_meaning meaning,
                             const struct workload *workload, uint64_t iterations)
{
    const struct pmu_event *event = need_event(pmu, meaning);
    struct work work = work_at(cpu_level(), workload->run, iterations);

    for_each_bit(counter, event->counters) {
        program_plainly(pmu, counter, event);
        expect_count(pmu, counter, event, workload, &work);
    }
}

CASE(count, instructions, "each counter counts retired instructions exactly")
{
    case_rule(instructions_exact);
    count_everywhere(pmu, EVENT_INSTRUCTIONS, &workload_plain, ITERATIONS);
    count_everywhere(pmu, EVENT_INSTRUCTIONS, &workload_branchy, ITERATIONS);
}

CASE(count, branches, "each counter counts retired branches exactly, taken or not")
{
    case_rule(branches_exact);
    count_everywhere(pmu, EVENT_BRANCHES, &workload_plain, ITERATIONS);
    count_everywhere(pmu, EVENT_BRANCHES, &workload_branchy, ITERATIONS);
}

CASE(count, cycles, "each counter counts more cycles for more work")
{
    case_rule(counters_count);
    count_everywhere(pmu, EVENT_CYCLES, &workload_plain, CLOCK_ITERATIONS);
}

/* Counter `n` takes the `n + shift`-th of the exact events where it can, or its steady event. */
static void count_together(struct pmu *pmu, uint32_t shift)
{
    struct work work = work_at(cpu_level(), workload_branchy.run, ITERATIONS);
    const struct pmu_event *events[PMU_MAX_COUNTERS];
    uint64_t counters = program_all(pmu);
    struct counts expected;
    struct counts counts;

    for_each_bit(counter, counters) {
        enum event_meaning meaning = (counter + shift) % 2 ? EVENT_BRANCHES : EVENT_INSTRUCTIONS;

        events[counter] =
            pmu->events[meaning].counters & BIT(counter) && !(pmu->dead_events & BIT(meaning))
                ? &pmu->events[meaning]
                : pmu_reference_event(pmu, counter);
        program_plainly(pmu, counter, events[counter]);
        expected.of[counter] = (int64_t)events_in(events[counter], &workload_branchy, ITERATIONS);
    }
    count_work(pmu, counters, &work, &expected, &counts);
    for_each_bit(counter, counters)
        expect_counted(pmu, counter, events[counter], &workload_branchy, ITERATIONS,
                       counts.of[counter]);
}

CASE(count, together, "all counters count at once, each its own event")
{
    case_rule(counters_independent);
    count_together(pmu, 0);
    count_together(pmu, 1);
    if (case_has_failed())
        case_note("in a virtual machine, the host's NMI watchdog may hold one counter");
}

static void check_carry(struct pmu *pmu, uint32_t counter, uint32_t bit)
{
    struct work work = work_at(cpu_level(), workload_plain.run, CARRY_ITERATIONS);
    uint64_t value = BIT(bit) - CARRY_MARGIN;
    struct counts counts;

    pmu_write(pmu, counter, value);
    /* A slow clock needs several windows. */
    for (uint32_t window = 0; window < CARRY_MARGIN && pmu_read(pmu, counter) >> bit == 0; window++)
        count_window(pmu, BIT(counter), &work, &counts);
    value = pmu_read(pmu, counter);
    expect(value >= BIT(bit) && value - BIT(bit) < FAR_PERIOD,
           "counter %u: expected a carry into bit %u, read 0x%lx from %s", counter, bit, value,
           pmu_describe(pmu, counter).text);
    if (pmu->features & PMU_OVERFLOW_FLAGS)
        expect(!pmu_overflowed(pmu),
               "counter %u: expected no overflow from a carry into bit %u, read %s", counter, bit,
               pmu->driver->describe_status(pmu).text);
    pmu_acknowledge(pmu, BIT(counter));
}

CASE(count, carry, "a count carries into bits 31, 32 and the top one, and that is no overflow")
{
    uint64_t counters = program_all(pmu);

    case_rule(counter_carries);
    for_each_bit(counter, counters) {
        uint32_t top = pmu->counters[counter].width - 1;

        check_carry(pmu, counter, 31);
        if (top > 31 && takes_any_value(pmu, counter)) {
            check_carry(pmu, counter, 32);
            check_carry(pmu, counter, top);
        }
    }
}

static void count_from(struct pmu *pmu, uint32_t counter, const struct pmu_event *event,
                       uint64_t start)
{
    struct work work = work_at(cpu_level(), workload_plain.run, CARRY_ITERATIONS);
    uint64_t least = events_in(event, &workload_plain, CARRY_ITERATIONS);
    struct counts counts;

    pmu_write(pmu, counter, start);
    count_window(pmu, BIT(counter), &work, &counts);
    expect((uint64_t)counts.of[counter] - least < FAR_PERIOD,
           "counter %u: expected at least %lu %s when started at 0x%lx, read %ld from %s", counter,
           least, event->name, start, counts.of[counter], pmu_describe(pmu, counter).text);
    pmu_acknowledge(pmu, BIT(counter));
}

/* A hypervisor turns the value into a period, and these give periods of 1, 2 and the longest. */
CASE(count, edge_values, "a counter counts on from -1, -2, 0, 1 and each side of bits 31 and 32")
{
    static const uint64_t starts[] = {UINT64_MAX, UINT64_MAX - 1, 0,          1,
                                      INT32_MAX,  BIT(31),        UINT32_MAX, BIT(32)};
    struct work work = work_at(cpu_level(), workload_plain.run, CARRY_ITERATIONS);
    bool counted = false;

    case_rule(counts_past_overflow);
    for (uint32_t meaning = EVENT_INSTRUCTIONS; meaning <= EVENT_BRANCHES; meaning++) {
        const struct pmu_event *event = &pmu->events[meaning];
        uint64_t least = events_in(event, &workload_plain, CARRY_ITERATIONS);

        for_each_bit(counter, event->counters) {
            pmu_reset(pmu);
            program_plainly(pmu, counter, event);
            if (count_on(pmu, counter, &work, least) < (int64_t)least)
                continue;
            counted = true;
            for (size_t at = 0; at < ARRAY_SIZE(starts); at++) {
                if (takes_any_value(pmu, counter) || (uint64_t)(int32_t)starts[at] == starts[at])
                    count_from(pmu, counter, event, starts[at] & pmu->counters[counter].mask);
            }
        }
    }
    if (!counted)
        case_skip("no counter counts instructions or branches");
}
