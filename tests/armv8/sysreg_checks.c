#include "tests/armv8/sysreg_checks.h"

#define EDGE_MARGIN 2

void need_version(const struct pmu *pmu, uint32_t version, const char *what)
{
    static const char *const names[] = {
        [PMUV3P1] = "p1", [PMUV3P5] = "p5", [PMUV3P7] = "p7", [PMUV3P9] = "p9"};

    if (pmu->version < version)
        case_skip("%s needs PMUv3%s", what, names[version]);
}

void need_common_event(uint32_t code, const char *name)
{
    if (!armv8_has_event(code))
        case_skip("PMCEID does not offer %s", name);
}

uint64_t need_event_counters(const struct pmu *pmu, uint32_t at_least)
{
    uint64_t counters = pmu_counters_of_kind(pmu, COUNTER_GENERAL);

    if (count_bits(counters) < at_least)
        case_skip("PMCR_EL0.N is %u, and this needs %u", count_bits(counters), at_least);
    return counters;
}

void need_el2(void)
{
    if (cpu_level() != LEVEL_HYP)
        case_skip("this needs the image to run at EL2");
}

void need_fgt(void)
{
    if (!field(sysreg_read(ID_AA64MMFR0_EL1), 59, 56))
        case_skip("without FEAT_FGT, the access is CONSTRAINED UNPREDICTABLE");
}

uint64_t reserve_counters(const struct pmu *pmu)
{
    uint64_t counters;
    uint32_t first;

    need_el2();
    counters = need_event_counters(pmu, 2);
    first = count_bits(counters) / 2;
    sysreg_update(MDCR_EL2, MDCR_EL2_HPMN, first | MDCR_EL2_HPME);
    return counters & ~low_bits(first);
}

void select_event(uint64_t counters, uint32_t code)
{
    for_each_bit(counter, counters)
        armv8_type_write(counter, code | (cpu_level() == LEVEL_HYP ? PMEVTYPER_NSH : 0));
}

uint64_t start_all(struct pmu *pmu)
{
    uint64_t counters = program_all(pmu);

    sysreg_write(PMCNTENSET_EL0, counters);
    return counters;
}

bool has_short_cycle_counter(void)
{
    /* 2 in the field for EL0 means AArch32 as well. */
    return field(sysreg_read(ID_AA64PFR0_EL1), 3, 0) == 2;
}

void increment(uint64_t counters, uint32_t times)
{
    while (times--)
        sysreg_write(PMSWINC_EL0, counters);
}

uint64_t start_software_counters(const struct pmu *pmu, uint32_t at_least)
{
    uint64_t counters = need_event_counters(pmu, at_least);

    need_common_event(SW_INCR, "SW_INCR");
    select_event(counters, SW_INCR);
    sysreg_write(PMCNTENSET_EL0, counters);
    return counters;
}

void check_overflow_bit(struct pmu *pmu, uint32_t counter, bool is_long, const char *when)
{
    uint64_t kept = pmu->counters[counter].mask;
    const uint64_t edges[] = {BIT(31), BIT(32), BIT(63), 0};

    for (size_t at = 0; at < ARRAY_SIZE(edges); at++) {
        uint64_t edge = edges[at] & kept;
        bool expected = is_long ? !edge : !(uint32_t)edge;
        uint64_t value;

        pmu_acknowledge(pmu, BIT(counter));
        pmu_write(pmu, counter, edge - EDGE_MARGIN);
        sysreg_write(PMCNTENSET_EL0, BIT(counter));
        if (counter == ARMV8_CYCLE_COUNTER)
            work_briefly();
        else
            increment(BIT(counter), EDGE_MARGIN + 1);
        sysreg_write(PMCNTENCLR_EL0, BIT(counter));
        value = pmu_read(pmu, counter);
        expect(value - edge < FAR_PERIOD && !!(pmu_overflowed(pmu) & BIT(counter)) == expected,
               "counter %u: expected %s on counting past 0x%lx %s, read 0x%lx from %s; %s", counter,
               expected ? "an overflow" : "no overflow", (edge - 1) & kept, when, value,
               pmu->counters[counter].name, pmu->driver->describe_status(pmu).text);
    }
}
