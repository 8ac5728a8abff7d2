/* Overflows under repetition and in combination. A rare loss or duplicate is a failure. */
#include "tests/support/observe.h"

#define PERIOD 200
#define ITERATIONS 400
#define REPEATS 200
#define REARMS 16
#define REARM_PERIOD 3000

static uint64_t program_overflowing(struct pmu *pmu)
{
    uint64_t counters = program_all(pmu) & ~pmu->no_overflow;

    if (!counters)
        case_skip("no counter of this PMU signals an overflow");
    return counters;
}

/* Runs preset counters until each is past its overflow, and leaves them stopped. */
static void wrap(struct pmu *pmu, uint64_t counters)
{
    struct work work = work_at(cpu_level(), workload_plain.run, ITERATIONS);
    uint64_t presets[PMU_MAX_COUNTERS];
    uint64_t left = counters;
    struct counts counts;

    for_each_bit(counter, counters)
        presets[counter] = pmu_preset(pmu, counter, PERIOD);
    for (uint32_t window = 0; left && window < PERIOD; window++) {
        count_window(pmu, left, &work, &counts);
        for_each_bit(counter, left) {
            if (pmu_distance(pmu, counter, presets[counter], pmu_read(pmu, counter)) > PERIOD)
                left &= ~BIT(counter);
        }
    }
    for_each_bit(counter, left)
        fail_rule(counts_past_overflow,
                  "counter %u: expected it to count on past its overflow, read 0x%lx from %s",
                  counter, pmu_read(pmu, counter), pmu_describe(pmu, counter).text);
}

static bool expect_flags(const struct pmu *pmu, uint64_t expected, const char *when)
{
    return expect(pmu_overflowed(pmu) == expected, "expected overflow flags 0x%lx %s, read %s",
                  expected, when, pmu->driver->describe_status(pmu).text);
}

CASE(overflow, counts_on, "a counter loses no event as it wraps")
{
    uint64_t counters = program_overflowing(pmu);
    struct work work = work_at(cpu_level(), workload_plain.run, ITERATIONS);
    bool has_exact_event = false;

    case_rule(counts_past_overflow);
    for_each_bit(counter, counters) {
        const struct pmu_event *event = pmu_reference_event(pmu, counter);
        uint64_t least = events_in(event, &workload_plain, ITERATIONS);
        struct counts counts;

        if (least == INEXACT) {
            wrap(pmu, BIT(counter));
            continue;
        }
        has_exact_event = true;
        pmu_preset(pmu, counter, PERIOD);
        count_window(pmu, BIT(counter), &work, &counts);
        expect((uint64_t)counts.of[counter] - least < FAR_PERIOD,
               "counter %u: expected at least %lu %s across its overflow, read %ld from %s",
               counter, least, event->name, counts.of[counter], pmu_describe(pmu, counter).text);
    }
    if (!has_exact_event)
        case_skip("no counter that overflows has an event whose count is known");
}

CASE(overflow, acknowledge, "flags stay set until each is cleared, one at a time")
{
    uint64_t pending = program_overflowing(pmu);

    case_rule(flag_stays_until_cleared);
    if (!(pmu->features & PMU_OVERFLOW_FLAGS))
        case_skip("this PMU has no overflow flags");
    wrap(pmu, pending);
    if (!expect_flags(pmu, pending, "once every counter has wrapped"))
        return;
    for_each_bit(counter, pending) {
        pmu_acknowledge(pmu, BIT(counter));
        pending &= ~BIT(counter);
        if (!expect_flags(pmu, pending, phrase("after clearing counter %u's", counter).text))
            return;
    }
}

CASE(overflow, unasked, "a counter whose interrupt is not enabled raises none")
{
    uint64_t counters = program_overflowing(pmu);
    struct listener *listener = listener_open(pmu, ROUTE_IRQ);

    case_rule(interrupt_needs_overflow);
    if (pmu->features & PMU_ALWAYS_INTERRUPTS)
        case_skip("this PMU's interrupt cannot be turned off for one counter");
    wrap(pmu, counters);
    expect_interrupts(listener, lowest_bit(counters), 0, "from counters that ask for none");
}

static bool overflow_repeatedly(struct pmu *pmu, uint32_t counter, enum route route,
                                uint32_t overflows)
{
    struct sampler sampler = {
        .pmu = pmu, .event = pmu_reference_event(pmu, counter), .counter = counter, .route = route};
    bool right = expect(sampler_open(&sampler, overflows),
                        "counter %u: expected %s to advance, read 0 from %s", counter,
                        sampler.event->name, pmu_describe(pmu, counter).text);

    for (uint32_t overflow = 0; right && overflow < overflows; overflow++) {
        uint32_t strays;

        sampler_take(&sampler, PERIOD + overflow);
        sampler_linger(&sampler);
        strays = route == ROUTE_NMI && !pmu_erratum(pmu, SYMPTOM_LATE_NMI)
                     ? sampler.sample.stray_nmis
                     : 0;
        right = sampler_expect_one_interrupt(&sampler) &&
                expect(!strays, "counter %u: expected one NMI, but it was doubled: %u came; %s, %s",
                       counter, strays + 1, pmu_describe(pmu, counter).text,
                       overflow_interrupt.describe(route).text);
        if (!right)
            case_note("that was overflow %u of %u", overflow + 1, overflows);
    }
    interrupt_disconnect(&overflow_interrupt);
    return right;
}

CASE(overflow, repeated, "each of many overflows interrupts exactly once")
{
    case_rule(overflow_interrupts);
    overflow_repeatedly(pmu, need_interrupting_counter(pmu), ROUTE_IRQ, REPEATS);
}

CASE(overflow, nmi, "each overflow of each counter raises exactly one NMI, many times over")
{
    uint64_t counters = program_overflowing(pmu);
    uint32_t overflows = REPEATS / 2;

    case_rule(overflow_interrupts);
    need_route(ROUTE_NMI);
    for_each_bit(counter, counters) {
        if (!overflow_repeatedly(pmu, counter, ROUTE_NMI, overflows))
            return;
        overflows = 2;
    }
}

/* One interrupt may serve several overflows, so the flags say whether any went missing. */
CASE(overflow, several, "counters that overflow together all get their flags, and interrupt")
{
    uint64_t counters = program_overflowing(pmu);
    struct listener *listener = listener_open(pmu, ROUTE_IRQ);
    uint32_t first = lowest_bit(counters);
    uint64_t flagged;

    case_rule(overflow_interrupts);
    for_each_bit(counter, counters)
        program_interrupting(pmu, counter);
    wrap(pmu, counters);
    listener_await(listener, 1);
    listener_linger();
    flagged = listener->flagged | pmu_overflowed(pmu);
    expect(flagged == counters, "expected the flags 0x%lx, saw 0x%lx; %s", counters, flagged,
           pmu->driver->describe_status(pmu).text);
    expect_unless_erratum(listener->interrupts ? NULL
                                               : pmu_erratum(pmu, SYMPTOM_LOST_SHARED_INTERRUPT),
                          listener->interrupts && listener->interrupts <= count_bits(counters),
                          "expected 1 to %u interrupts for as many overflows, took %u; %s, %s",
                          count_bits(counters), listener->interrupts, pmu_describe(pmu, first).text,
                          overflow_interrupt.describe(ROUTE_IRQ).text);
}

CASE(overflow, pending, "another counter's flag neither holds an interrupt back nor goes with it")
{
    case_rule(flag_stays_until_cleared);
    uint32_t counter = need_interrupting_counter(pmu);
    uint64_t others = program_overflowing(pmu) & ~BIT(counter);

    if (!others)
        case_skip("this needs two counters");
    wrap(pmu, others);
    if (overflow_repeatedly(pmu, counter, ROUTE_IRQ, 2))
        expect_flags(pmu, others, "to outlast another counter's interrupt");
}

static void rearm(struct listener *listener, struct interruption *interruption)
{
    uint32_t counter = need_interrupting_counter(listener->pmu);

    (void)interruption;
    pmu_acknowledge(listener->pmu, BIT(counter));
    if (listener->interrupts < REARMS)
        pmu_preset(listener->pmu, counter, REARM_PERIOD);
}

CASE(overflow, rearm, "a running counter interrupts again for as long as its handler reloads it")
{
    case_rule(write_sets_period);
    uint32_t counter = need_interrupting_counter(pmu);
    struct listener *listener = listener_open(pmu, ROUTE_IRQ);
    uint32_t awaited = 1;

    listener->on_interrupt = rearm;
    start_overflow(pmu, counter, REARM_PERIOD);
    while (awaited < REARMS && listener_await(listener, awaited))
        awaited++;
    expect_interrupts(listener, counter, REARMS, "from as many periods");
    expect(!listener->unexplained,
           "counter %u: expected an overflow behind each interrupt, but %u had none; %s", counter,
           listener->unexplained, pmu_describe(pmu, counter).text);
}
