/* PMCR_EL0 starts, stops, resets and divides the counters. */
#include "tests/armv8/sysreg_checks.h"

#define VALUE 0x12345678
#define DIVIDER 64
#define DIVIDER_ITERATIONS 4000

ARMV8_CASE(control, pmcr_e, "PMCR_EL0.E stops and starts every counter, and keeps their enables")
{
    case_rule(enable_controls_counting);
    uint64_t counters = start_all(pmu);

    sysreg_update(PMCR_EL0, PMCR_E, 0);
    expect_motion(pmu, 0, counters, "with PMCR_EL0.E clear");
    expect_sysreg(PMCNTENSET_EL0, UINT64_MAX, counters, "with PMCR_EL0.E clear");
    sysreg_update(PMCR_EL0, 0, PMCR_E);
    expect_motion(pmu, counters, 0, "with PMCR_EL0.E set");
}

static void check_reset(struct pmu *pmu, uint64_t bit, uint64_t zeroed, const char *when)
{
    /* With PMUv3p5, P zeroes all 64 bits even when LP is clear. */
    sysreg_update(PMCR_EL0, PMCR_LP, 0);
    for_each_bit(counter, pmu->present)
        pmu_write(pmu, counter, BIT(40) | VALUE);
    sysreg_write(PMOVSSET_EL0, pmu->present);
    sysreg_update(PMCR_EL0, 0, bit);
    for_each_bit(counter, pmu->present)
        expect_value(pmu, counter,
                     zeroed & BIT(counter) ? 0 : (BIT(40) | VALUE) & pmu->counters[counter].mask,
                     when);
    expect_sysreg(PMOVSSET_EL0, UINT64_MAX, pmu->present, when);
}

ARMV8_CASE(control, pmcr_p, "PMCR_EL0.P zeroes the event counters, and no other count or flag")
{
    case_rule(pmcr_resets_counters);
    check_reset(pmu, PMCR_P, need_event_counters(pmu, 1), "after setting PMCR_EL0.P");
}

ARMV8_CASE(control, pmcr_c, "PMCR_EL0.C zeroes the cycle counter, and no other count or flag")
{
    case_rule(pmcr_resets_counters);
    check_reset(pmu, PMCR_C, CYCLE_BIT, "after setting PMCR_EL0.C");
}

static int64_t cycles_with(struct pmu *pmu, uint64_t controls)
{
    struct work work = work_at(cpu_level(), workload_plain.run, DIVIDER_ITERATIONS);

    sysreg_update(PMCR_EL0, PMCR_D | PMCR_LC, controls);
    return count_on(pmu, ARMV8_CYCLE_COUNTER, &work, INEXACT);
}

static void check_divisor(struct pmu *pmu, uint64_t controls, int64_t divisor)
{
    int64_t undivided = 0;
    int64_t counted = 0;
    bool right = false;

    /* No architecture fixes a cycle count, so a factor of 4 passes. */
    retry_long_while(attempt, !right) {
        undivided = cycles_with(pmu, PMCR_LC);
        counted = cycles_with(pmu, controls);
        right =
            counted > 0 && counted * divisor >= undivided / 4 && counted * divisor <= undivided * 4;
    }
    expect(right,
           "expected about %ld cycles with PMCR_EL0.D=1 and LC=%u, read %ld from PMCCNTR_EL0",
           undivided / divisor, !!(controls & PMCR_LC), counted);
}

ARMV8_CASE(control, pmcr_d, "PMCR_EL0.D divides the cycle counter by 64, unless LC is set")
{
    case_rule(pmcr_divides_cycles);
    if (!has_short_cycle_counter())
        case_skip("PMCR_EL0.D needs AArch32");
    program_plainly(pmu, ARMV8_CYCLE_COUNTER, need_event(pmu, EVENT_CYCLES));
    check_divisor(pmu, PMCR_D, DIVIDER);
    check_divisor(pmu, PMCR_D | PMCR_LC, 1);
}

/* The image runs in Non-secure state, where NSK and NSU invert P and U, and M has no effect. */
ARMV8_CASE(filter, non_secure, "with EL3, NSK and NSU invert the P and U filters")
{
    const uint64_t bits[] = {PMEVTYPER_P, PMEVTYPER_U, PMEVTYPER_NSK, PMEVTYPER_NSU, PMEVTYPER_M};
    uint32_t counter = lowest_bit(need_counters(pmu, COUNTER_GENERAL));
    const struct pmu_event *event = need_event(pmu, EVENT_INSTRUCTIONS);

    case_rule(level_filter);
    if (!el3_exists())
        case_skip("NSK and NSU need EL3");
    for (uint32_t setting = 0; setting < BIT(ARRAY_SIZE(bits)); setting++) {
        uint64_t type = event->config;

        for_each_bit(at, setting)
            type |= bits[at];
        armv8_type_write(counter, type);
        for (enum level level = LEVEL_USER; level <= LEVEL_KERNEL; level++) {
            struct work work = work_at(level, workload_plain.run, 50);
            bool included = level == LEVEL_USER ? !(type & PMEVTYPER_U) == !(type & PMEVTYPER_NSU)
                                                : !(type & PMEVTYPER_P) == !(type & PMEVTYPER_NSK);
            uint64_t expected = included ? events_in(event, &workload_plain, work.argument) : 0;
            int64_t counted = count_on(pmu, counter, &work, expected);

            expect_unless_erratum(
                miscount_erratum(pmu, counter, event, expected, counted),
                counted == (int64_t)expected,
                "counter %u: expected %lu instructions for work in %s, read %ld from %s", counter,
                expected, level_name(level), counted, pmu_describe(pmu, counter).text);
        }
    }
}
