/*
 * The interrupt is a level: high while some counter has both its flag and its interrupt enable, and
 * PMCR_EL0.E is set, or MDCR_EL2.HPME for a counter that EL2 reserves.
 */
#include "tests/armv8/sysreg_checks.h"

#define LEVEL_REPEATS 3

enum condition {
    FLAG,
    INTERRUPT_ENABLE,
    PMCR_ENABLE,
    HYP_ENABLE,
};

static const char *const condition_names[] = {"PMOVSSET_EL0", "PMINTENSET_EL1", "PMCR_EL0.E",
                                              "MDCR_EL2.HPME"};

static void set_condition(enum condition condition, uint32_t counter, bool on)
{
    if (condition == FLAG && on)
        sysreg_write(PMOVSSET_EL0, BIT(counter));
    else if (condition == FLAG)
        sysreg_write(PMOVSCLR_EL0, BIT(counter));
    else if (condition == INTERRUPT_ENABLE && on)
        sysreg_write(PMINTENSET_EL1, BIT(counter));
    else if (condition == INTERRUPT_ENABLE)
        sysreg_write(PMINTENCLR_EL1, BIT(counter));
    else if (condition == PMCR_ENABLE)
        sysreg_update(PMCR_EL0, PMCR_E, on ? PMCR_E : 0);
    else
        sysreg_update(MDCR_EL2, MDCR_EL2_HPME, on ? MDCR_EL2_HPME : 0);
}

/* With its flag and interrupt enable set, but for `missing`. It counts SW_INCR, so it stays put. */
static void prepare(uint32_t counter, enum condition missing)
{
    set_condition(missing, counter, false);
    set_condition(INTERRUPT_ENABLE, counter, missing != INTERRUPT_ENABLE);
    set_condition(FLAG, counter, missing != FLAG);
}

static bool is_edge_triggered(void)
{
    return cpu_current()->description->pmu_interrupt_edge;
}

static void check_held_back(struct listener *listener, uint32_t counter, enum condition condition)
{
    prepare(counter, condition);
    expect_interrupts(listener, counter, 0, phrase("without %s", condition_names[condition]).text);
}

static void check_follows(struct listener *listener, uint32_t counter, enum condition condition)
{
    const char *name = condition_names[condition];

    prepare(counter, condition);
    set_condition(condition, counter, true);
    if (!expect_interrupts(listener, counter, 1, phrase("on setting %s last", name).text) ||
        is_edge_triggered())
        return;
    set_condition(FLAG, counter, true);
    work_briefly();
    set_condition(condition, counter, false);
    /* The change takes a while to reach the CPU through the GIC. */
    work_briefly();
    expect_interrupts(listener, counter, 0,
                      phrase("after clearing %s while it was pending", name).text);
}

static struct listener *listen_to(struct pmu *pmu, uint32_t counter)
{
    sysreg_write(PMCNTENSET_EL0, BIT(counter));
    return listener_open(pmu, ROUTE_IRQ);
}

ARMV8_CASE(overflow, line_flag, "the interrupt rises and falls with the overflow flag")
{
    uint32_t counter = first_of(pmu->present);

    case_rule(interrupt_is_a_level);
    check_follows(listen_to(pmu, counter), counter, FLAG);
}

ARMV8_CASE(overflow, line_pminten,
           "the interrupt needs PMINTENSET_EL1, and rises and falls with it")
{
    uint32_t counter = first_of(pmu->present);
    struct listener *listener = listen_to(pmu, counter);

    case_rule(interrupt_is_a_level);
    check_held_back(listener, counter, INTERRUPT_ENABLE);
    check_follows(listener, counter, INTERRUPT_ENABLE);
}

ARMV8_CASE(overflow, line_needs_e, "no flag interrupts while PMCR_EL0.E is clear")
{
    uint32_t counter = first_of(pmu->present);

    case_rule(interrupt_is_a_level);
    check_held_back(listen_to(pmu, counter), counter, PMCR_ENABLE);
}

ARMV8_CASE(overflow, line_follows_e, "the interrupt rises and falls with PMCR_EL0.E")
{
    uint32_t counter = first_of(pmu->present);

    case_rule(interrupt_is_a_level);
    check_follows(listen_to(pmu, counter), counter, PMCR_ENABLE);
}

ARMV8_CASE(overflow, line_hpme,
           "a reserved counter's interrupt obeys MDCR_EL2.HPME, not PMCR_EL0.E")
{
    uint32_t counter = first_of(reserve_counters(pmu));
    struct listener *listener = listen_to(pmu, counter);

    case_rule(reserved_counters_obey_el2);
    check_held_back(listener, counter, HYP_ENABLE);
    sysreg_update(PMCR_EL0, PMCR_E, 0);
    check_follows(listener, counter, HYP_ENABLE);
}

ARMV8_CASE(overflow, line_stopped, "a flag interrupts although its counter is disabled")
{
    struct listener *listener = listener_open(pmu, ROUTE_IRQ);

    case_rule(interrupt_is_a_level);
    for_each_bit(counter, pmu->present) {
        set_condition(INTERRUPT_ENABLE, counter, true);
        set_condition(FLAG, counter, true);
        if (!expect_interrupts(listener, counter, 1, "with PMCNTENSET_EL0 clear"))
            return;
    }
}

static void acknowledge_late(struct listener *listener, struct interruption *interruption)
{
    (void)interruption;
    if (listener->interrupts >= LEVEL_REPEATS)
        pmu_acknowledge(listener->pmu, listener->flagged);
}

ARMV8_CASE(overflow, line_level, "the interrupt comes again until its flag is cleared")
{
    uint32_t counter = first_of(pmu->present);
    struct listener *listener = listen_to(pmu, counter);

    case_rule(interrupt_is_a_level);
    if (is_edge_triggered())
        case_skip("firmware describes the interrupt as edge-triggered");
    listener->on_interrupt = acknowledge_late;
    prepare(counter, FLAG);
    set_condition(FLAG, counter, true);
    expect_interrupts(listener, counter, LEVEL_REPEATS, "when only the last clears PMOVSSET_EL0");
}

ARMV8_CASE(overflow, software_increment, "a wrap by SW_INCR interrupts once, on every counter")
{
    case_rule(overflow_interrupts);
    uint64_t counters = start_software_counters(pmu, 1);
    struct listener *listener = listener_open(pmu, ROUTE_IRQ);

    sysreg_write(PMINTENSET_EL1, counters);
    for_each_bit(counter, counters) {
        pmu_preset(pmu, counter, 2);
        increment(BIT(counter), 3);
        if (!expect_interrupts(listener, counter, 1, "from a wrap by PMSWINC_EL0"))
            return;
    }
}

ARMV8_CASE(overflow, pmcr_lc,
           "the cycle counter overflows from bit 31, or with PMCR_EL0.LC from bit 63")
{
    case_rule(overflow_bit);
    program_plainly(pmu, ARMV8_CYCLE_COUNTER, need_event(pmu, EVENT_CYCLES));
    check_overflow_bit(pmu, ARMV8_CYCLE_COUNTER, true, "with PMCR_EL0.LC set");
    if (!has_short_cycle_counter())
        return;
    sysreg_update(PMCR_EL0, PMCR_LC, 0);
    check_overflow_bit(pmu, ARMV8_CYCLE_COUNTER, false, "with PMCR_EL0.LC clear");
}
