/* Starting, stopping, reprogramming and rewriting a counter do that, and nothing else. */
#include "tests/support/observe.h"

SUITE(control, 40);

#define ITERATIONS 200
#define EARLIER_ITERATIONS 2000
#define PERIOD 500

CASE(control, stop, "each counter runs only while it is enabled, whatever the others do")
{
    uint64_t counters = program_all(pmu);
    struct gate gate;

    case_rule(enable_controls_counting);
    expect_motion(pmu, 0, counters, "before it is enabled");
    for_each_bit(counter, counters) {
        uint64_t others = counters & ~BIT(counter);

        pmu_gate(pmu, others, &gate);
        gate_open(&gate);
        expect_motion(pmu, others, BIT(counter),
                      phrase("with all but counter %u enabled", counter).text);
        gate_close(&gate);
        if (!expect_motion(pmu, 0, counters, "once it is disabled"))
            return;
    }
}

CASE(control, resume, "starting and stopping a counter keeps its count")
{
    uint64_t counters = program_all(pmu);
    struct work work = work_at(cpu_level(), workload_plain.run, ITERATIONS);

    case_rule(count_survives_control);
    for_each_bit(counter, counters) {
        uint32_t top = takes_any_value(pmu, counter) ? pmu->counters[counter].width : 31;
        uint64_t start = BIT(top - 1);
        struct counts counts;

        pmu_write(pmu, counter, start);
        count_window(pmu, BIT(counter), &work, &counts);
        count_window(pmu, BIT(counter), &work, &counts);
        expect(pmu_distance(pmu, counter, start, pmu_read(pmu, counter)) < FAR_PERIOD,
               "counter %u: expected a little over 0x%lx after two short runs, read 0x%lx from %s",
               counter, start, pmu_read(pmu, counter), pmu_describe(pmu, counter).text);
    }
}

CASE(control, reprogram, "choosing another event or filter keeps the count")
{
    const uint64_t value = 0x12345678;

    case_rule(count_survives_control);
    need_direct_writes(pmu);
    for_each_bit(counter, pmu->present) {
        pmu_write(pmu, counter, value);
        for (uint32_t meaning = 0; meaning < EVENT_OTHER; meaning++) {
            struct pmu_setup setup = {.event = &pmu->events[meaning],
                                      .levels = meaning % 2 ? ALL_LEVELS : level_bit(LEVEL_USER)};

            if (!(setup.event->counters & BIT(counter)))
                continue;
            pmu_program(pmu, counter, &setup);
            if (!expect_value(pmu, counter, value, "after reprogramming it"))
                break;
        }
    }
}

static struct {
    struct pmu *pmu;
    uint32_t counter;
    const struct pmu_event *outside, *inside;
    uint64_t least_inside[2]; /* of the base work, and of the longer one */
} change;

static void work_under_other_event(uint64_t iterations)
{
    program_plainly(change.pmu, change.counter, change.inside);
    workload_plain.run(iterations);
    program_plainly(change.pmu, change.counter, change.outside);
}

/* Cycles differ from run to run, so those around the work must stay out of its count. */
static void read_under_other_event(uint64_t iterations)
{
    uint64_t *least = &change.least_inside[iterations != BASE_ITERATIONS];
    uint64_t before, after;

    program_plainly(change.pmu, change.counter, change.inside);
    before = pmu_read(change.pmu, change.counter);
    workload_plain.run(iterations);
    after = pmu_read(change.pmu, change.counter);
    program_plainly(change.pmu, change.counter, change.outside);
    *least = MIN(*least, pmu_distance(change.pmu, change.counter, before, after));
}

static int64_t count_under_other_event(uint64_t expected)
{
    struct work work = work_at(cpu_level(), work_under_other_event, ITERATIONS);

    if (change.outside->meaning == EVENT_BRANCHES)
        return count_on(change.pmu, change.counter, &work, expected);
    work = work_at(cpu_level(), read_under_other_event, ITERATIONS);
    change.least_inside[0] = change.least_inside[1] = UINT64_MAX;
    count_on(change.pmu, change.counter, &work, expected);
    return (int64_t)(change.least_inside[1] - change.least_inside[0]);
}

CASE(control, reprogram_running, "a running counter changes to its new event at once")
{
    uint64_t expected = events_in(&pmu->events[EVENT_INSTRUCTIONS], &workload_plain, ITERATIONS);

    case_rule(selector_takes_effect);
    change.pmu = pmu;
    change.inside = need_event(pmu, EVENT_INSTRUCTIONS);
    change.outside = pmu->events[EVENT_BRANCHES].counters ? &pmu->events[EVENT_BRANCHES]
                                                          : need_event(pmu, EVENT_CYCLES);
    if (!(change.inside->counters & change.outside->counters))
        case_skip("no counter takes both %s and %s", change.inside->name, change.outside->name);
    for_each_bit(counter, change.inside->counters & change.outside->counters) {
        int64_t counted;

        change.counter = counter;
        program_plainly(pmu, counter, change.outside);
        counted = count_under_other_event(expected);
        expect_unless_erratum(
            miscount_erratum(pmu, counter, change.inside, expected, counted),
            counted == (int64_t)expected,
            "counter %u: expected %lu instructions once changed to them while running, "
            "read %ld from %s, as changed back to %s",
            counter, expected, counted, pmu_describe(pmu, counter).text, change.outside->name);
    }
}

CASE(control, write_spares_user, "writing one running counter leaves another counting in user mode")
{
    struct user_count count = count_user_work_after_write(pmu);

    case_rule(counters_independent);
    if (!count.expected)
        case_skip("this needs one counter of instructions and another of cycles");
    expect(count.counted >= count.expected,
           "counter %u: expected at least %lu instructions from %s after a write to counter %u, "
           "read %lu from %s",
           count.counter, count.expected, level_name(LEVEL_USER), count.written, count.counted,
           pmu_describe(pmu, count.counter).text);
}

CASE(control, filter_running, "taking every level out of its filter stops just that counter")
{
    uint64_t counters = program_all(pmu);
    struct gate gate;

    case_rule(level_filter);
    pmu_gate(pmu, counters, &gate);
    gate_open(&gate);
    for_each_bit(counter, need_filters(pmu, counters)) {
        struct pmu_setup setup = {.event = pmu_reference_event(pmu, counter)};

        pmu_program(pmu, counter, &setup);
        expect_motion(pmu, counters & ~BIT(counter), BIT(counter),
                      phrase("with no level left in counter %u's filter", counter).text);
        program_plainly(pmu, counter, setup.event);
    }
    expect_motion(pmu, counters, 0, "with its filter put back");
    gate_close(&gate);
}

/* How far from `value` the counter ends, when that is written after some work. */
static uint64_t count_after_write(struct pmu *pmu, uint32_t counter, uint64_t iterations,
                                  uint64_t *earlier)
{
    const uint64_t value = 0x40000000;
    struct gate gate;

    pmu_write(pmu, counter, 0);
    pmu_gate(pmu, BIT(counter), &gate);
    gate_open(&gate);
    workload_plain.run(iterations);
    *earlier = MIN(*earlier, pmu_read(pmu, counter));
    pmu_write(pmu, counter, value);
    gate_close(&gate);
    return pmu_distance(pmu, counter, value, pmu_read(pmu, counter));
}

CASE(control, write_running, "a write to a running counter replaces its count")
{
    uint64_t counters = program_all(pmu);

    case_rule(write_replaces_count);
    for_each_bit(counter, counters) {
        uint64_t short_count = UINT64_MAX;
        uint64_t long_count = UINT64_MAX;
        uint64_t after_short = UINT64_MAX;
        uint64_t after_long = UINT64_MAX;
        bool right = false;

        /* What follows the write costs the same, however much was counted before it. */
        retry_while(attempt, !right) {
            uint64_t rest = count_after_write(pmu, counter, 1, &short_count);

            after_short = MIN(after_short, rest);
            rest = count_after_write(pmu, counter, EARLIER_ITERATIONS, &long_count);
            after_long = MIN(after_long, rest);
            right = after_long < FAR_PERIOD / 2 && long_count > short_count &&
                    after_long <= after_short + (long_count - short_count) / 2;
        }
        expect(right,
               "counter %u: expected a write while running to replace a count of %lu, read %lu "
               "more than was written from %s",
               counter, long_count, after_long, pmu_describe(pmu, counter).text);
    }
}

/* Interrupts stay masked, so the freeze lasts until the case itself ends it. */
CASE(control, freeze, "freeze on overflow stops every general counter until it is acknowledged")
{
    uint64_t counters = need_counters(pmu, COUNTER_GENERAL);
    uint32_t first = first_of(counters);
    struct gate gate;

    case_rule(freeze_stops_counters);
    need_freeze(pmu);
    listener_open(pmu, ROUTE_IRQ);
    program_all(pmu);
    program_interrupting(pmu, first);
    pmu_preset(pmu, first, PERIOD);
    pmu_gate(pmu, counters, &gate);
    gate_open(&gate);
    for (uint32_t stretch = 0; stretch < RUN_ON_EVENTS / 1000; stretch++) {
        if (!counters_moving(pmu, counters, cpu_level()))
            break;
    }
    if (!expect_motion(pmu, 0, counters,
                       phrase("frozen with %s", pmu->driver->describe_status(pmu).text).text))
        return;
    pmu_acknowledge(pmu, BIT(first));
    gate_open(&gate);
    expect_motion(pmu, counters, 0, "once the freezing overflow is acknowledged");
}
