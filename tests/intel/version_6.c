/* What CPUID leaf 0x23 adds to a counter: a second unit mask, an equality test and reloading. */
#include "pmu/intel/intel.h"
#include "tests/support/observe.h"

#define CPUID_23_EBX_EQ BIT(1)
#define CPUID_23_RELOAD_SUBLEAF 2
#define EVTSEL_EQ BIT(36)

#define ITERATIONS 2000
/* More than any core retires in a cycle. */
#define WIDEST_RETIREMENT 24
/* Counters that one write starts need not see the same first and last cycle. */
#define EDGE_CYCLES 4
#define RELOAD_PERIOD 1000
#define NEVER_REACHED 1000000 /* so only the other counter's overflow can reload it */

RULE(counter_mask_equal,
     "With EQ, a counter adds one in each cycle that has exactly as many events as its counter "
     "mask.",
     "The hypervisor advertises the bit and does not pass it on.",
     SECOND_HAND(INTEL, "Linux commit dce0c74d2d18, which names the flag and no more"));

RULE(overflow_reloads_counters,
     "With auto counter reload, an overflow puts the reload value into each counter that asked for "
     "that.",
     "IA32_PMC_GPn_CFG_B is accepted and ignored, or reloads only the counter that overflowed.",
     LINUX(INTEL, "tools/perf/Documentation/intel-acr.txt"),
     LINUX(INTEL, "arch/x86/events/intel/core.c, intel_pmu_config_acr()"));

CASE_FOR(intel_driver, registers, umask2, "the second unit mask holds each of its bits")
{
    case_rule(selector_holds_value);
    if (!(intel_extended_leaf(0).ebx & CPUID_23_EBX_UMASK2))
        case_skip("CPUID leaf 0x23 offers no UMASK2");
    for_each_bit(counter, need_counters(pmu, COUNTER_GENERAL)) {
        uint32_t msr = pmu->counters[counter].control_register;

        for_each_bit(bit, EVTSEL_UMASK2(UINT8_MAX)) {
            msr_write(msr, BIT(bit));
            if (!expect_register(phrase("IA32_PERFEVTSEL%u", counter).text, msr_read(msr), BIT(bit),
                                 "after setting a bit of UMASK2"))
                break;
        }
    }
}

/* Cycles with exactly that many instructions are those with at least that many, and not one more.
 */
static bool check_equal(struct pmu *pmu, const uint32_t counters[3], uint32_t mask)
{
    struct work work = work_at(cpu_level(), workload_plain.run, ITERATIONS);
    const uint64_t conditions[] = {EVTSEL_CMASK(mask) | EVTSEL_EQ, EVTSEL_CMASK(mask),
                                   EVTSEL_CMASK(mask + 1)};
    uint64_t all = 0;
    int64_t expected = 0;
    struct counts counts;

    for (size_t at = 0; at < ARRAY_SIZE(conditions); at++) {
        struct pmu_event event = pmu->events[EVENT_INSTRUCTIONS];

        event.config |= conditions[at];
        program_plainly(pmu, counters[at], &event);
        all |= BIT(counters[at]);
    }
    for_each_attempt(attempt) {
        count_window(pmu, all, &work, &counts);
        expected = counts.of[counters[1]] - counts.of[counters[2]];
        if (MAX(counts.of[counters[0]] - expected, expected - counts.of[counters[0]]) <=
            EDGE_CYCLES) {
            case_pass_rule(NULL);
            return counts.of[counters[1]];
        }
    }
    case_fail("counter %u: expected %ld cycles with exactly %u instruction%s, read %ld from %s",
              counters[0], expected, mask, plural(mask), counts.of[counters[0]],
              pmu_describe(pmu, counters[0]).text);
    return false;
}

CASE_FOR(intel_driver, count, equal, "with EQ, the counter mask is matched exactly")
{
    uint64_t able =
        need_event(pmu, EVENT_INSTRUCTIONS)->counters & need_counters(pmu, COUNTER_GENERAL);
    uint32_t counters[3];

    case_rule(counter_mask_equal);
    if (!(intel_extended_leaf(0).ebx & CPUID_23_EBX_EQ))
        case_skip("CPUID leaf 0x23 offers no EQ");
    for (size_t at = 0; at < ARRAY_SIZE(counters); at++, able &= able - 1)
        counters[at] = first_of(able);
    for (uint32_t mask = 1; mask <= WIDEST_RETIREMENT && check_equal(pmu, counters, mask); mask++)
        continue;
}

static void stop_reloading(void *context)
{
    for_each_bit(counter, *(const uint64_t *)context) {
        msr_write(intel_counter_msr(counter, IA32_PMC_CFG_B), 0);
        msr_write(intel_counter_msr(counter, IA32_PMC_CFG_C), 0);
    }
}

/* A reload may come some cycles after its overflow, and so a count can be a little past zero. */
static bool is_within_period(const struct pmu *pmu, uint32_t counter, uint64_t period)
{
    return pmu_distance(pmu, counter, -period, pmu_read(pmu, counter)) <= 3 * RELOAD_PERIOD / 2;
}

/* Each overflow of the first reloads both, so the second, with its longer period, never wraps. */
CASE_FOR(intel_driver, overflow, auto_reload, "an overflow reloads its own counter and another")
{
    static uint64_t reloading;
    const struct pmu_event *event = need_event(pmu, EVENT_INSTRUCTIONS);
    struct cpuid leaf = intel_extended_leaf(CPUID_23_RELOAD_SUBLEAF);
    uint64_t able = leaf.eax & leaf.ecx & event->counters;
    uint32_t counters[] = {lowest_bit(able), lowest_bit(able & (able - 1))};
    const uint64_t periods[] = {RELOAD_PERIOD, NEVER_REACHED};
    struct work work = work_at(cpu_level(), workload_plain.run, 2 * ITERATIONS);
    struct gate gate;
    bool right = false;

    case_rule(overflow_reloads_counters);
    if (count_bits(able) < ARRAY_SIZE(counters))
        case_skip("CPUID leaf 0x23 offers no auto counter reload between two general counters");
    reloading = BIT(counters[0]) | BIT(counters[1]);
    case_defer(stop_reloading, &reloading);
    pmu_gate(pmu, reloading, &gate);
    retry_while(attempt, !right) {
        for (size_t at = 0; at < ARRAY_SIZE(counters); at++) {
            program_plainly(pmu, counters[at], event);
            msr_write(intel_counter_msr(counters[at], IA32_PMC_CFG_B), reloading);
            msr_write(intel_counter_msr(counters[at], IA32_PMC_CFG_C), (uint32_t)-periods[at]);
            pmu_preset(pmu, counters[at], periods[at]);
        }
        window_run(&gate, &work);
        right = is_within_period(pmu, counters[0], periods[0]) &&
                is_within_period(pmu, counters[1], periods[1]);
    }
    for (size_t at = 0; at < ARRAY_SIZE(counters); at++)
        expect(is_within_period(pmu, counters[at], periods[at]),
               "counter %u: expected a reload to -%lu within the last %u instructions, read 0x%lx "
               "from %s (CFG_B=0x%lx)",
               counters[at], periods[at], RELOAD_PERIOD, pmu_read(pmu, counters[at]),
               pmu_describe(pmu, counters[at]).text,
               msr_read(intel_counter_msr(counters[at], IA32_PMC_CFG_B)));
}
