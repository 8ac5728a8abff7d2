/* Top-down analysis: slots, and their shares in PERF_METRICS or in fixed counters 4 to 6. */
#include "lib/random.h"
#include "pmu/intel/intel.h"
#include "tests/support/observe.h"

#define FIRST_TOPDOWN (INTEL_FIRST_FIXED + 4)
#define SLOTS_COUNTER (INTEL_FIRST_FIXED + 3)
#define ITERATIONS 2000
#define RDPMC_METRICS BIT(29)
/* Retiring, bad speculation, front-end bound and back-end bound have a byte each. */
#define LEVEL_1_METRICS 4
#define WHOLE 0xff

RULE(metrics_share_slots,
     "The four first-level fractions in PERF_METRICS add up to all the slots since it and fixed "
     "counter 3 were cleared.",
     "The hypervisor advertises the register and does not switch it, or RDPMC does not reach it.",
     LINUX(INTEL, "arch/x86/events/intel/core.c, icl_get_metrics_event_value()"));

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

/* A core is at least four slots wide, and a sibling thread takes no more than half of them. */
CASE_FOR(intel_driver, count, slots, "each counter of slots counts several to a cycle")
{
    const struct pmu_event *slots = need_event(pmu, EVENT_SLOTS);
    const struct pmu_event *cycles = need_event(pmu, EVENT_CYCLES);
    struct work work = work_at(cpu_level(), workload_plain.run, ITERATIONS);
    struct counts counts;

    case_rule(events_mean_their_name);
    for_each_bit(counter, slots->counters) {
        uint32_t clock = first_of(cycles->counters & ~BIT(counter));

        program_plainly(pmu, counter, slots);
        program_plainly(pmu, clock, cycles);
        retry_while(attempt, !attempt || counts.of[counter] <= counts.of[clock])
            count_window(pmu, BIT(counter) | BIT(clock), &work, &counts);
        expect(counts.of[counter] > counts.of[clock],
               "counter %u: expected more slots than the %ld cycles, read %ld from %s", counter,
               counts.of[clock], counts.of[counter], pmu_describe(pmu, counter).text);
        if (counter == SLOTS_COUNTER && counts.of[clock] > 0)
            case_measure_hundredths(counts.of[counter] * 100 / counts.of[clock], "slots",
                                    "count.slots.per_cycle");
    }
}

/* The order is the one that Linux says is needed. */
static void clear_metrics(void *pmu)
{
    pmu_write(pmu, SLOTS_COUNTER, 0);
    msr_write(PERF_METRICS, 0);
}

CASE_FOR(intel_driver, count, metrics, "PERF_METRICS shares out the slots, and can be cleared")
{
    struct work work = work_at(cpu_level(), branch_at_random, ITERATIONS);
    uint64_t metrics, sum = 0;
    struct gate gate;

    case_rule(metrics_share_slots);
    if (!(pmu->capabilities & PERF_CAPABILITIES_PERF_METRICS) ||
        !(pmu->present & BIT(SLOTS_COUNTER)))
        case_skip("IA32_PERF_CAPABILITIES offers no PERF_METRICS beside fixed counter 3");
    program_plainly(pmu, SLOTS_COUNTER, need_event(pmu, EVENT_SLOTS));
    case_defer(clear_metrics, pmu);
    clear_metrics(pmu);
    x86_gate(pmu, BIT(SLOTS_COUNTER), &gate, IA32_PERF_GLOBAL_CTRL);
    gate.writes[0].open |= GLOBAL_CTRL_PERF_METRICS;
    window_run(&gate, &work);
    metrics = msr_read(PERF_METRICS);
    for (uint32_t byte = 0; byte < LEVEL_1_METRICS; byte++)
        sum += field(metrics, 8 * byte + 7, 8 * byte);
    /* Each of the four is rounded. */
    expect(sum + LEVEL_1_METRICS >= WHOLE && sum <= WHOLE + LEVEL_1_METRICS && metrics & WHOLE,
           "expected four fractions that add up to 0xff, with some retiring, read "
           "PERF_METRICS=0x%lx after %lu slots",
           metrics, pmu_read(pmu, SLOTS_COUNTER));
    expect_register("RDPMC 0x20000000", rdpmc(RDPMC_METRICS), metrics, "as PERF_METRICS");
    clear_metrics(pmu);
    expect_register("PERF_METRICS", msr_read(PERF_METRICS), 0,
                    "after clearing it and fixed counter 3");
}
