/* What the PMU offers, and whether it really counts. */
#include "arch/interrupt.h"
#include "tests/support/counting.h"

SUITE(probe, 10);

#define ITERATIONS 2000

static void describe_offer(const struct pmu *pmu)
{
    char events[200] = "";

    for (uint32_t kind = 0; kind < COUNTER_KINDS; kind++) {
        uint64_t counters = pmu_counters_of_kind(pmu, (enum counter_kind)kind);
        const char *name = counter_kind_name((enum counter_kind)kind);

        case_measure(count_bits(counters), "counters", "probe.%s.counters", name);
        if (counters)
            case_measure(pmu->counters[lowest_bit(counters)].width, "bits", "probe.%s.width", name);
    }
    for (uint32_t meaning = 0; meaning < EVENT_OTHER; meaning++) {
        if (pmu->events[meaning].counters)
            format_append(events, sizeof(events), " %s", pmu->events[meaning].name);
    }
    case_note("events:%s", events);
    for (uint32_t index = 0; pmu_erratum_at(pmu, index); index++)
        case_note("allowing for %s", pmu_erratum_at(pmu, index));
    case_note("interrupt: %s", overflow_interrupt.unavailable(ROUTE_IRQ)
                                   ? overflow_interrupt.unavailable(ROUTE_IRQ)
                                   : overflow_interrupt.describe(ROUTE_IRQ).text);
}

/* The runner fails a case on any fault that it did not ask about. */
CASE_WITH(NULL, CASE_NEEDS_NO_COUNTS, probe, reset,
          "the advertised registers can be reached, and the counters zeroed")
{
    case_rule(counter_holds_value);
    describe_offer(pmu);
    pmu_reset(pmu);
    for_each_bit(counter, pmu->present) {
        uint64_t value = pmu_read(pmu, counter);

        expect(!value, "counter %u: expected 0 after writing 0 and stopping it, read 0x%lx from %s",
               counter, value, pmu_describe(pmu, counter).text);
    }
}

CASE_WITH(NULL, CASE_NEEDS_NO_COUNTS, probe, counts, "every advertised counter advances")
{
    struct work work = work_at(cpu_level(), workload_plain.run, ITERATIONS);
    uint32_t tried = 0;

    case_rule(counters_count);
    for_each_bit(counter, pmu->present) {
        const struct pmu_event *event = pmu_reference_event(pmu, counter);
        struct counts counts;

        if (!event)
            continue;
        tried++;
        program_plainly(pmu, counter, event);
        count_window(pmu, BIT(counter), &work, &counts);
        /* A hypervisor adds the few instructions that it emulates, even if nothing else counts. */
        expect(counts.of[counter] > (event_is_exact(event) ? ITERATIONS / 2 : 0),
               "counter %u: expected %s to advance, read %ld from %s", counter, event->name,
               counts.of[counter], pmu_describe(pmu, counter).text);
    }
    if (!tried)
        case_skip("no counter has an event that is sure to occur");
}
