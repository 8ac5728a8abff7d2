/* A counter that wraps sets its flag, and interrupts exactly once. */
#include "tests/support/sampler.h"

SUITE(overflow, 50);

#define ITERATIONS 2000
#define OVERFLOWS 8
#define PERIOD 500

static bool overflows_within(struct pmu *pmu, uint32_t counter, const struct work *work,
                             uint64_t period, uint64_t *counted)
{
    struct counts counts;

    pmu_acknowledge(pmu, BIT(counter));
    pmu_preset(pmu, counter, period);
    count_window(pmu, BIT(counter), work, &counts);
    *counted = (uint64_t)counts.of[counter];
    return pmu_overflowed(pmu) & BIT(counter);
}

/*
 * The flag has to agree with the counter's own count, whatever noise added to it. The period
 * follows the last count, so that a window which repeats exactly lands on both sides of the edge.
 */
static void check_flag(struct pmu *pmu, uint32_t counter)
{
    struct work work = work_at(cpu_level(), workload_plain.run, ITERATIONS);
    uint64_t period = pmu->min_period;
    uint64_t lag = pmu_erratum(pmu, SYMPTOM_LATE_FLAG) ? 1 : 0;
    bool seen[2] = {false, false};

    program_plainly(pmu, counter, pmu_reference_event(pmu, counter));
    for_each_attempt(attempt) {
        uint64_t counted;
        bool flagged = overflows_within(pmu, counter, &work, period, &counted);

        if (!expect(
                counted && (flagged == (counted >= period) || (lag && counted == period)),
                "counter %u: expected the overflow flag %s after %lu events of a period of %lu; "
                "%s, %s",
                counter, counted && flagged ? "clear" : "set", counted, period,
                pmu_describe(pmu, counter).text, pmu->driver->describe_status(pmu).text))
            return;
        expect(!(pmu_overflowed(pmu) & ~BIT(counter)),
               "counter %u: expected no other counter's flag, read %s", counter,
               pmu->driver->describe_status(pmu).text);
        pmu_acknowledge(pmu, BIT(counter));
        if (!expect(!pmu_overflowed(pmu), "counter %u: expected the flag to clear, read %s",
                    counter, pmu->driver->describe_status(pmu).text))
            return;
        seen[flagged] = true;
        if (attempt >= 2 && seen[false] && seen[true])
            return;
        period = attempt % 2 ? counted + 1 + attempt / 2 * counted / 8 : counted - lag;
        period = MAX(period, pmu->min_period);
    }
    expect_rule(
        counters_count, seen[false] && seen[true],
        "counter %u: expected periods on both sides of its count, but the flag was always %s; %s",
        counter, seen[true] ? "set" : "clear", pmu_describe(pmu, counter).text);
}

CASE(overflow, flag, "the flag is set by the event that wraps a counter, and can be cleared")
{
    case_rule(overflow_sets_flag);
    if (!(pmu->features & PMU_OVERFLOW_FLAGS))
        case_skip("this PMU has no overflow flags");
    for_each_bit(counter, need_overflows(pmu, program_all(pmu)))
        check_flag(pmu, counter);
}

static void check_interrupts(struct pmu *pmu, enum counter_kind kind)
{
    uint32_t broken = 0;

    for_each_bit(counter, need_overflows(pmu, need_counters(pmu, kind))) {
        struct sampler sampler = {
            .pmu = pmu, .event = pmu_reference_event(pmu, counter), .counter = counter};
        bool right = expect(sampler_open(&sampler, OVERFLOWS),
                            "counter %u: expected %s to advance, read 0 from %s", counter,
                            sampler.event->name, pmu_describe(pmu, counter).text);

        for (uint32_t overflow = 0; right && overflow < OVERFLOWS; overflow++) {
            sampler_take(&sampler, PERIOD + overflow);
            sampler_linger(&sampler);
            right = sampler_expect_one_interrupt(&sampler);
        }
        interrupt_disconnect(&overflow_interrupt);
        broken += !right;
        if (broken == LOSSES_AT_MOST)
            return;
    }
}

CASE(overflow, interrupt_general, "each overflow of a general counter interrupts exactly once")
{
    case_rule(overflow_interrupts);
    check_interrupts(pmu, COUNTER_GENERAL);
}

CASE_WITH(NULL, CASE_NEEDS_FIRMWARE, overflow, interrupt_fixed,
          "each overflow of a fixed counter interrupts exactly once")
{
    case_rule(overflow_interrupts);
    check_interrupts(pmu, COUNTER_FIXED);
}

CASE(overflow, interrupt_cycle, "each overflow of the cycle counter interrupts exactly once")
{
    case_rule(overflow_interrupts);
    check_interrupts(pmu, COUNTER_CYCLE);
}
