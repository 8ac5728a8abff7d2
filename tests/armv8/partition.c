/* From EL2: MDCR_EL2 reserves counters for the hypervisor, and keeps it out of the guest's. */
#include "tests/armv8/sysreg_checks.h"

#define VALUE 0x1234

static uint64_t guest_reading[3];

static void run_at_el1(void (*function)(uint64_t), uint64_t argument)
{
    struct work work = work_at(LEVEL_KERNEL, function, argument);

    level_run(&work);
}

static void guest_reads_pmcr(uint64_t unused)
{
    (void)unused;
    guest_reading[0] = sysreg_read(PMCR_EL0);
}

static void guest_sets_in_pmcr(uint64_t bits)
{
    sysreg_update(PMCR_EL0, 0, bits);
}

static void guest_sets(uint64_t counters)
{
    sysreg_write(PMCNTENSET_EL0, counters);
    sysreg_write(PMINTENSET_EL1, counters);
    sysreg_write(PMOVSSET_EL0, counters);
}

static void guest_reads_and_clears(uint64_t counters)
{
    guest_reading[0] = sysreg_read(PMCNTENSET_EL0);
    guest_reading[1] = sysreg_read(PMINTENSET_EL1);
    guest_reading[2] = sysreg_read(PMOVSSET_EL0);
    sysreg_write(PMCNTENCLR_EL0, counters);
    sysreg_write(PMINTENCLR_EL1, counters);
    sysreg_write(PMOVSCLR_EL0, counters);
}

static void guest_increments(uint64_t counters)
{
    increment(counters, 1);
}

ARMV8_CASE(control, hpmn_number, "EL1 reads MDCR_EL2.HPMN as PMCR_EL0.N, and EL2 the true number")
{
    uint32_t first = first_of(reserve_counters(pmu));

    case_rule(hpmn_hides_counters);
    run_at_el1(guest_reads_pmcr, 0);
    expect_register("PMCR_EL0.N", PMCR_N(guest_reading[0]), first, "in EL1, from MDCR_EL2.HPMN");
    expect_register("PMCR_EL0.N", PMCR_N(sysreg_read(PMCR_EL0)),
                    count_bits(pmu_counters_of_kind(pmu, COUNTER_GENERAL)), "in EL2");
}

static void expect_bits(uint64_t expected, const char *when)
{
    expect_sysreg(PMCNTENSET_EL0, UINT64_MAX, expected, when);
    expect_sysreg(PMINTENSET_EL1, UINT64_MAX, expected, when);
    expect_sysreg(PMOVSSET_EL0, UINT64_MAX, expected, when);
}

ARMV8_CASE(control, hpmn_bits, "EL1 cannot see, set or clear a reserved counter's enables and flag")
{
    static const char *const names[] = {"PMCNTENSET_EL0", "PMINTENSET_EL1", "PMOVSSET_EL0"};
    uint64_t reserved = reserve_counters(pmu);
    uint64_t own = pmu->present & ~reserved;

    case_rule(hpmn_hides_counters);
    run_at_el1(guest_sets, pmu->present);
    expect_bits(own, "after EL1 set bits that MDCR_EL2.HPMN reserves");
    guest_sets(pmu->present);
    run_at_el1(guest_reads_and_clears, pmu->present);
    for (size_t at = 0; at < ARRAY_SIZE(names); at++)
        expect_register(names[at], guest_reading[at], own, "in EL1, under MDCR_EL2.HPMN");
    expect_bits(reserved, "after EL1 cleared bits that MDCR_EL2.HPMN reserves");
}

ARMV8_CASE(control, hpmn_reset, "PMCR_EL0.P zeroes reserved counters from EL2, but not from EL1")
{
    case_rule(hpmn_hides_counters);
    uint64_t reserved = reserve_counters(pmu);
    uint64_t counters = need_event_counters(pmu, 2);

    for_each_bit(counter, counters)
        pmu_write(pmu, counter, VALUE);
    run_at_el1(guest_sets_in_pmcr, PMCR_P);
    for_each_bit(counter, counters)
        expect_value(pmu, counter, reserved & BIT(counter) ? VALUE : 0,
                     "after EL1 set PMCR_EL0.P under MDCR_EL2.HPMN");
    sysreg_update(PMCR_EL0, 0, PMCR_P);
    for_each_bit(counter, reserved)
        expect_value(pmu, counter, 0, "after EL2 set PMCR_EL0.P");
}

ARMV8_CASE(control, hpmn_increment,
           "PMSWINC_EL0 reaches reserved counters from EL2, but not from EL1")
{
    case_rule(hpmn_hides_counters);
    uint64_t reserved = reserve_counters(pmu);
    uint64_t counters = start_software_counters(pmu, 2);

    run_at_el1(guest_increments, counters);
    increment(counters, 1);
    for_each_bit(counter, counters)
        expect_value(pmu, counter, reserved & BIT(counter) ? 1 : 2,
                     "after EL1 and EL2 each wrote PMSWINC_EL0 under MDCR_EL2.HPMN");
}

ARMV8_CASE(control, hpme, "MDCR_EL2.HPME runs the reserved counters, and PMCR_EL0.E the rest")
{
    case_rule(reserved_counters_obey_el2);
    uint64_t reserved = reserve_counters(pmu);
    uint64_t counters = start_all(pmu);

    sysreg_update(PMCR_EL0, PMCR_E, 0);
    expect_motion(pmu, counters & reserved, counters & ~reserved,
                  "with MDCR_EL2.HPME set and PMCR_EL0.E clear");
    sysreg_update(PMCR_EL0, 0, PMCR_E);
    sysreg_update(MDCR_EL2, MDCR_EL2_HPME, 0);
    expect_motion(pmu, counters & ~reserved, counters & reserved,
                  "with MDCR_EL2.HPME clear and PMCR_EL0.E set");
}

ARMV8_CASE(control, hpmn_zero, "an MDCR_EL2.HPMN of 0 leaves EL1 the cycle counter and no other")
{
    uint64_t reserved, counters;

    case_rule(hpmn_hides_counters);
    need_el2();
    if (!field(sysreg_read(ID_AA64DFR0_EL1), 63, 60))
        case_skip("without FEAT_HPMN0, an HPMN of 0 is CONSTRAINED UNPREDICTABLE");
    reserved = need_event_counters(pmu, 1);
    sysreg_update(MDCR_EL2, MDCR_EL2_HPMN, 0);
    run_at_el1(guest_reads_pmcr, 0);
    expect_register("PMCR_EL0.N", PMCR_N(guest_reading[0]), 0, "in EL1, with MDCR_EL2.HPMN 0");
    case_rule(reserved_counters_obey_el2);
    counters = start_all(pmu);
    expect_motion(pmu, counters & ~reserved, counters & reserved,
                  "with MDCR_EL2.HPMN 0, HPME clear and PMCR_EL0.E set");
    sysreg_update(MDCR_EL2, 0, MDCR_EL2_HPME);
    sysreg_update(PMCR_EL0, PMCR_E, 0);
    expect_motion(pmu, counters & reserved, counters & ~reserved,
                  "with MDCR_EL2.HPMN 0, HPME set and PMCR_EL0.E clear");
}

static void expect_to_count_el1(struct pmu *pmu, uint64_t counters, const char *control)
{
    uint64_t still = counters & ~counters_moving(pmu, counters, LEVEL_KERNEL);

    for_each_bit(counter, counters)
        expect(!(still & BIT(counter)),
               "counter %u: expected it to count EL1 with %s set, but %s stands still", counter,
               control, pmu_describe(pmu, counter).text);
}

ARMV8_CASE(control, hpmd, "MDCR_EL2.HPMD keeps EL2 out of EL1's counters; of cycles only with DP")
{
    uint64_t reserved = reserve_counters(pmu);
    uint64_t counters;

    case_rule(el2_prohibits_counting);
    need_version(pmu, PMUV3P1, "MDCR_EL2.HPMD");
    counters = start_all(pmu);
    sysreg_update(MDCR_EL2, 0, MDCR_EL2_HPMD);
    expect_motion(pmu, counters & (reserved | CYCLE_BIT), counters & ~(reserved | CYCLE_BIT),
                  "in EL2 with MDCR_EL2.HPMD set");
    sysreg_update(PMCR_EL0, 0, PMCR_DP);
    expect_motion(pmu, 0, counters & CYCLE_BIT, "in EL2 with MDCR_EL2.HPMD and PMCR_EL0.DP set");
    expect_to_count_el1(pmu, counters, "MDCR_EL2.HPMD");
}

ARMV8_CASE(control, hccd, "MDCR_EL2.HCCD keeps EL2 out of the cycle counter alone")
{
    uint64_t counters;

    case_rule(el2_prohibits_counting);
    need_el2();
    need_version(pmu, PMUV3P5, "MDCR_EL2.HCCD");
    counters = start_all(pmu);
    sysreg_update(MDCR_EL2, 0, MDCR_EL2_HCCD);
    expect_motion(pmu, counters & ~CYCLE_BIT, counters & CYCLE_BIT,
                  "in EL2 with MDCR_EL2.HCCD set");
    expect_to_count_el1(pmu, counters, "MDCR_EL2.HCCD");
}

ARMV8_CASE(overflow, hlp, "MDCR_EL2.HLP, not PMCR_EL0.LP, sets where reserved counters overflow")
{
    uint32_t counter = first_of(reserve_counters(pmu));

    case_rule(overflow_bit);
    need_version(pmu, PMUV3P5, "MDCR_EL2.HLP");
    start_software_counters(pmu, 2);
    check_overflow_bit(pmu, counter, false, "with MDCR_EL2.HLP clear and PMCR_EL0.LP set");
    sysreg_update(MDCR_EL2, 0, MDCR_EL2_HLP);
    sysreg_update(PMCR_EL0, PMCR_LP, 0);
    check_overflow_bit(pmu, counter, true, "with MDCR_EL2.HLP set and PMCR_EL0.LP clear");
    check_overflow_bit(pmu, 0, false, "with MDCR_EL2.HLP set and PMCR_EL0.LP clear");
}

ARMV8_CASE(control, hpmfzo, "MDCR_EL2.HPMFZO freezes the reserved counters on their own flags only")
{
    uint64_t reserved = reserve_counters(pmu);
    uint64_t counters;

    case_rule(reserved_counters_obey_el2);
    need_version(pmu, PMUV3P7, "MDCR_EL2.HPMFZO");
    sysreg_update(MDCR_EL2, 0, MDCR_EL2_HPMFZO);
    if (!expect_sysreg(MDCR_EL2, MDCR_EL2_HPMFZO, MDCR_EL2_HPMFZO, "in HPMFZO after setting it"))
        return;
    counters = start_all(pmu);
    sysreg_write(PMOVSSET_EL0, BIT(0));
    expect_motion(pmu, counters, 0, "with MDCR_EL2.HPMFZO set and only counter 0 overflowed");
    sysreg_write(PMOVSSET_EL0, BIT(first_of(reserved)));
    expect_motion(pmu, counters & ~reserved, counters & reserved,
                  "with MDCR_EL2.HPMFZO set and a reserved counter overflowed");
    sysreg_write(PMOVSCLR_EL0, reserved);
    expect_motion(pmu, counters, 0, "with MDCR_EL2.HPMFZO set and that flag cleared");
}
