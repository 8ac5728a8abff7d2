/* SW_INCR and CHAIN: the two events that software causes one at a time. */
#include "tests/armv8/sysreg_checks.h"

#define CHAIN_ITERATIONS 200
#define HIGH_VALUE 5

static void expect_all(const struct pmu *pmu, uint64_t counters, uint64_t expected,
                       const char *when)
{
    for_each_bit(counter, counters)
        expect_value(pmu, counter, expected, when);
}

ARMV8_CASE(count, software_increment, "each bit of PMSWINC_EL0 adds one to its own counter")
{
    case_rule(software_increment);
    uint64_t counters = start_software_counters(pmu, 1);

    for_each_bit(counter, counters)
        increment(BIT(counter), counter + 1);
    increment(counters, 3);
    for_each_bit(counter, counters)
        expect_value(pmu, counter, counter + 4, "from PMSWINC_EL0");
}

ARMV8_CASE(control, software_increment, "PMSWINC_EL0 obeys the enables and the chosen event")
{
    case_rule(software_increment);
    uint64_t counters = start_software_counters(pmu, 1);

    sysreg_write(PMCNTENCLR_EL0, counters);
    increment(counters, 1);
    expect_all(pmu, counters, 0, "from PMSWINC_EL0 with PMCNTENSET_EL0 clear");

    pmu_reset(pmu);
    start_software_counters(pmu, 1);
    sysreg_update(PMCR_EL0, PMCR_E, 0);
    increment(counters, 1);
    expect_all(pmu, counters, 0, "from PMSWINC_EL0 with PMCR_EL0.E clear");

    pmu_reset(pmu);
    /* CHAIN counts nothing on an even counter, or above one that does not overflow. */
    select_event(counters, CHAIN);
    sysreg_write(PMCNTENSET_EL0, counters);
    increment(counters, 1);
    expect_all(pmu, counters, 0, "from PMSWINC_EL0 with another event chosen");
}

ARMV8_CASE(filter, software_increment, "PMSWINC_EL0 counts nothing at a level that is filtered out")
{
    case_rule(software_increment);
    uint64_t counters = start_software_counters(pmu, 1);

    for_each_bit(counter, counters)
        armv8_type_write(counter, SW_INCR | PMEVTYPER_P);
    increment(counters, 1);
    expect_all(pmu, counters, 0, "from PMSWINC_EL0 at a level that the filter leaves out");
}

ARMV8_CASE(overflow, pmcr_lp,
           "event counters overflow from bit 31, or with PMCR_EL0.LP from bit 63")
{
    case_rule(overflow_bit);
    uint64_t counters = start_software_counters(pmu, 1);

    for_each_bit(counter, counters) {
        sysreg_update(PMCR_EL0, PMCR_LP, 0);
        check_overflow_bit(pmu, counter, false, "with PMCR_EL0.LP clear");
        if (pmu->version < PMUV3P5)
            continue;
        sysreg_update(PMCR_EL0, 0, PMCR_LP);
        check_overflow_bit(pmu, counter, true, "with PMCR_EL0.LP set");
    }
}

/* The even counters that have an odd one above them, each chained to it with 32-bit overflow. */
static uint64_t start_chains(const struct pmu *pmu, uint32_t code)
{
    uint64_t counters = start_software_counters(pmu, 2);
    uint64_t high = counters & UINT64_C(0xaaaaaaaa);

    need_common_event(CHAIN, "CHAIN");
    sysreg_write(PMCNTENCLR_EL0, counters);
    sysreg_update(PMCR_EL0, PMCR_LP, 0);
    select_event(high >> 1, code);
    select_event(high, CHAIN);
    for_each_bit(counter, high)
        armv8_count_write(counter, HIGH_VALUE);
    sysreg_write(PMCNTENSET_EL0, high);
    return high >> 1;
}

/* Wraps bits 31:0 of a counter set to SW_INCR. */
static void wrap_by_increment(uint32_t counter)
{
    armv8_count_write(counter, UINT32_MAX - 1);
    sysreg_write(PMCNTENSET_EL0, BIT(counter));
    increment(BIT(counter), 4);
}

ARMV8_CASE(count, chain, "CHAIN counts each overflow of the counter below, by any event")
{
    case_rule(chain_counts_overflows);
    struct work work = work_at(cpu_level(), workload_plain.run, CHAIN_ITERATIONS);
    uint64_t lows = start_chains(pmu, SW_INCR);
    struct counts counts;

    for_each_bit(low, lows) {
        wrap_by_increment(low);
        expect_value(pmu, low + 1, HIGH_VALUE + 1,
                     "from CHAIN, after SW_INCR wrapped the counter below");
        sysreg_write(PMCNTENCLR_EL0, BIT(low));
        if (!armv8_has_event(INST_RETIRED))
            continue;
        select_event(BIT(low), INST_RETIRED);
        armv8_count_write(low, UINT32_MAX - CHAIN_ITERATIONS);
        armv8_count_write(low + 1, HIGH_VALUE);
        count_window(pmu, BIT(low), &work, &counts);
        expect_value(pmu, low + 1, HIGH_VALUE + 1,
                     "from CHAIN, after INST_RETIRED wrapped the counter below");
    }
}

ARMV8_CASE(control, chain, "CHAIN counts only while it is chosen and enabled, even part-way")
{
    uint32_t low = first_of(start_chains(pmu, SW_INCR));
    uint32_t high = low + 1;

    case_rule(chain_counts_overflows);
    sysreg_write(PMCNTENCLR_EL0, BIT(high));
    wrap_by_increment(low);
    expect_value(pmu, high, HIGH_VALUE, "from a disabled CHAIN counter");
    select_event(BIT(high), SW_INCR);
    sysreg_write(PMCNTENSET_EL0, BIT(high));
    wrap_by_increment(low);
    expect_value(pmu, high, HIGH_VALUE, "once CHAIN is no longer its event");

    armv8_count_write(low, UINT32_MAX - 1);
    increment(BIT(low), 1);
    select_event(BIT(high), CHAIN);
    increment(BIT(low), 1);
    expect_value(pmu, high, HIGH_VALUE + 1, "with CHAIN chosen just ahead of the overflow");
    if (pmu->version < PMUV3P5)
        return;
    sysreg_update(PMCR_EL0, 0, PMCR_LP);
    wrap_by_increment(low);
    expect_value(pmu, high, HIGH_VALUE + 1, "from CHAIN with PMCR_EL0.LP set");
}

ARMV8_CASE(overflow, chain, "each half of a chained pair sets its own overflow flag")
{
    case_rule(chain_counts_overflows);
    uint64_t lows = start_chains(pmu, SW_INCR);

    for_each_bit(low, lows) {
        wrap_by_increment(low);
        expect_sysreg(PMOVSSET_EL0, UINT64_MAX, BIT(low), "after the low half of a chain wrapped");
        pmu_acknowledge(pmu, pmu->present);
        armv8_count_write(low + 1, UINT32_MAX);
        wrap_by_increment(low);
        expect_sysreg(PMOVSSET_EL0, UINT64_MAX, BIT(low) | BIT(low + 1),
                      "after both halves of a chain wrapped");
        pmu_acknowledge(pmu, pmu->present);
    }
}
