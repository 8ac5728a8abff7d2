/* The steps that PMUv3 offers. */
#include "tests/explore/aarch64/families.h"
#include "tests/explore/aarch64/pmuv3.h"
#include "tests/support/recording.h"

#define ID_BRBCR_EL1 SYSREG_ID(2, 1, 9, 0, 0)
#define ID_BRBCR_EL2 SYSREG_ID(2, 4, 9, 0, 0)
#define ID_BRBFCR SYSREG_ID(2, 1, 9, 0, 1)
#define BRBCR_LEVELS UINT64_C(3)

static void probe_el2(const struct pmu *pmu, struct pmuv3_layout *layout)
{
    layout->mdcr = sysreg_read(MDCR_EL2);
    layout->mdcr_bits = MDCR_EL2_HPMN | MDCR_EL2_HPME | MDCR_EL2_TPM | MDCR_EL2_TPMCR |
                        (pmu->version >= PMUV3P1 ? MDCR_EL2_HPMD : 0) |
                        (pmu->version >= PMUV3P5 ? MDCR_EL2_HCCD | MDCR_EL2_HLP : 0);
    if (pmu->features & PMU_FREEZES)
        layout->mdcr_bits |= MDCR_EL2_HPMFZO;
    layout->has_hpmn0 = field(sysreg_read(ID_AA64DFR0_EL1), 63, 60);
    if (!layout->has_fgt)
        return;
    layout->fine_traps[0] = sysreg_read(HDFGRTR_EL2);
    layout->fine_traps[1] = sysreg_read(HDFGWTR_EL2);
}

static void probe_recorder(struct subject *subject)
{
    struct recorder *recorder = open_recorder(subject->pmu);
    uint64_t control = subject->top == LEVEL_HYP ? ID_BRBCR_EL2 : ID_BRBCR_EL1;

    if (!recorder->driver)
        return;
    recorder_configure(recorder, &(struct branch_filter){ALL_BRANCHES, 0, .freeze = false});
    subject->held[subject->held_count++] =
        (struct held){ID_BRBFCR, recorder->toggle.close, recorder->toggle.close};
    subject->held[subject->held_count++] =
        (struct held){control, script_read(control), BRBCR_LEVELS};
}

static void probe(struct subject *subject)
{
    const struct pmu *pmu = subject->pmu;
    struct pmuv3_layout *layout = &pmuv3_layout;
    bool has_aarch32 = field(sysreg_read(ID_AA64PFR0_EL1), 3, 0) == 2;
    uint64_t machine_id = pmu->version >= PMUV3P7 ? sysreg_read(PMMIR_EL1) : 0;

    *layout = (struct pmuv3_layout){
        .event_counters = count_bits(pmu_counters_of_kind(pmu, COUNTER_GENERAL)),
        .pmcr_bits = PMCR_E | (has_aarch32 ? PMCR_LC | PMCR_D : 0) |
                     (pmu->version >= PMUV3P5 ? PMCR_LP : 0) |
                     (el3_exists() || (pmu->version >= PMUV3P1 && el2_exists()) ? PMCR_DP : 0),
        .filter_bits = PMEVTYPER_P | PMEVTYPER_U | (el2_exists() ? PMEVTYPER_NSH : 0) |
                       (el3_exists() ? PMEVTYPER_NSK | PMEVTYPER_NSU : 0),
        .user_bits = PMUSERENR_EN | PMUSERENR_SW | PMUSERENR_CR | PMUSERENR_ER,
        .user = sysreg_read(PMUSERENR_EL0),
        .has_fgt = field(sysreg_read(ID_AA64MMFR0_EL1), 59, 56),
        /* Firmware opens PMUACR_EL1 together with the instruction counter. */
        .has_v3p9 = pmu->version >= PMUV3P9 && pmu->present & INSTRUCTION_COUNTER_BIT,
        .edge_triggered = cpu_current()->description->pmu_interrupt_edge,
    };
    if (pmu->features & PMU_FREEZES)
        layout->pmcr_bits |= PMCR_FZO;
    if (BIT(PMMIR_THWIDTH(machine_id)) > UNREACHABLE_THRESHOLD)
        layout->threshold_bits = TYPE_THRESHOLD & ~(PMMIR_EDGE(machine_id) ? 0 : PMEVTYPER_TE);
    layout->pmcr = PMCR_LC | (sysreg_read(PMCR_EL0) & layout->pmcr_bits);
    layout->user_bits |= layout->has_v3p9 ? PMUSERENR_UEN | PMUSERENR_IR : 0;
    layout->mdcr = layout->event_counters;
    if (subject->top == LEVEL_HYP)
        probe_el2(pmu, layout);
    for (uint32_t code = 0; code < COMMON_EVENTS; code++)
        layout->events |= armv8_has_event(code) ? BIT(code) : 0;
    layout->absent_events = pmu_erratum(pmu, SYMPTOM_NO_EVENT_LIST) ? 0 : ~layout->events;
    for (uint32_t code = 0; code < COMMON_EVENTS && pmu->version >= PMUV3P1; code++)
        layout->absent_extended_events |=
            armv8_has_event(ARMV8_EXTENDED_EVENTS + code) || !layout->absent_events ? 0 : BIT(code);
    probe_recorder(subject);
    subject->writes_need_barrier = true;
}

static bool at_some_level(struct draw *draw, struct statement *statement)
{
    if (draw->lower_levels && one_in(draw, 3))
        statement->level = (uint8_t)draw_below(draw, draw->reference->subject->top);
    return true;
}

static bool write(struct draw *draw, struct statement *statement, uint64_t id, uint64_t value)
{
    return make_write(statement, id, value) && at_some_level(draw, statement);
}

static bool is_selected(struct draw *draw)
{
    return pmuv3_controls.select == draw->counter && !one_in(draw, 3);
}

static uint64_t count_name(struct draw *draw)
{
    return draw->counter < ARMV8_CYCLE_COUNTER && is_selected(draw) ? ID_PMXEVCNTR
                                                                    : armv8_count_id(draw->counter);
}

static uint64_t type_name(struct draw *draw)
{
    return is_selected(draw) ? ID_PMXEVTYPER : armv8_type_id(draw->counter);
}

static uint64_t draw_filter(struct draw *draw)
{
    uint32_t levels = draw_levels(draw);
    uint64_t filter = (levels & level_bit(LEVEL_USER) ? 0 : PMEVTYPER_U) |
                      (levels & level_bit(LEVEL_KERNEL) ? 0 : PMEVTYPER_P) |
                      (levels & level_bit(LEVEL_HYP) ? PMEVTYPER_NSH : 0);

    return filter ^ (one_in(draw, 8) ? draw_bits(draw, pmuv3_layout.filter_bits) : 0);
}

static uint64_t draw_event_number(struct draw *draw)
{
    const struct pmu_event *event = draw_event(draw);

    if (draw->counter >= ARMV8_CYCLE_COUNTER)
        return 0;
    if (draw->counter % 2 && draw->focus & BIT(draw->counter - 1) &&
        one_in(draw, pmuv3_controls.pmcr & PMCR_LP ? 8 : 2))
        return EVENT_CHAIN;
    return event && !one_in(draw, 3) ? event->config : EVENT_SW_INCR;
}

static bool write_type(struct draw *draw, struct statement *statement, uint64_t mask, uint64_t bits)
{
    return write(draw, statement, type_name(draw),
                 (pmuv3_controls.types[draw->counter] & ~mask) | bits);
}

static bool program(struct draw *draw, struct statement *statement)
{
    uint64_t event = draw_event_number(draw);
    /* Those that count nothing by themselves are exact at the top level too. */
    bool everywhere = draw->counter < ARMV8_CYCLE_COUNTER &&
                      (event == EVENT_SW_INCR || event == EVENT_CHAIN) && !one_in(draw, 4);

    return write_type(
        draw, statement, UINT64_MAX,
        event | (everywhere ? pmuv3_layout.filter_bits & PMEVTYPER_NSH : draw_filter(draw)));
}

static bool change_event(struct draw *draw, struct statement *statement)
{
    return write_type(draw, statement, TYPE_EVENT, draw_event_number(draw));
}

/* Any common event, offered or not; or the one that was there, with a high bit as well. */
static bool change_to_any_event(struct draw *draw, struct statement *statement)
{
    if (draw->counter >= ARMV8_CYCLE_COUNTER)
        return false;
    if (pmuv3_layout.absent_extended_events && one_in(draw, 2))
        return write_type(draw, statement, 0, ARMV8_EXTENDED_EVENTS);
    return write_type(draw, statement, TYPE_EVENT, draw_below(draw, COMMON_EVENTS));
}

static bool change_threshold(struct draw *draw, struct statement *statement)
{
    return pmuv3_layout.threshold_bits &&
           write_type(draw, statement, TYPE_THRESHOLD,
                      PMEVTYPER_TH(UNREACHABLE_THRESHOLD) |
                          draw_bits(draw, pmuv3_layout.threshold_bits));
}

static bool change_filter(struct draw *draw, struct statement *statement)
{
    return one_in(draw, 6) ? write_type(draw, statement, 0, 0)
                           : write_type(draw, statement, ~TYPE_EVENT, draw_filter(draw));
}

static bool write_count(struct draw *draw, struct statement *statement)
{
    return make_count_write(draw, statement, count_name(draw)) && at_some_level(draw, statement);
}

static bool read_counter(struct draw *draw, struct statement *statement)
{
    if (draw->lower_levels && one_in(draw, 2)) {
        make_read(statement, count_name(draw));
        statement->level = LEVEL_USER;
        return true;
    }
    return make_read(statement, one_in(draw, 4) ? type_name(draw) : count_name(draw)) &&
           at_some_level(draw, statement);
}

static bool read_control(struct draw *draw, struct statement *statement)
{
    static const uint64_t ids[] = {ID_PMCR,       ID_PMCNTENSET, ID_PMCNTENCLR,
                                   ID_PMOVSSET,   ID_PMOVSCLR,   ID_PMINTENSET,
                                   ID_PMINTENCLR, ID_PMSELR,     ID_PMUSERENR};

    return make_read(statement, ids[draw_below(draw, ARRAY_SIZE(ids))]) &&
           at_some_level(draw, statement);
}

/* Now and then with the bits of counters that do not exist. */
static bool write_bits(struct draw *draw, struct statement *statement, uint64_t id)
{
    uint64_t absent = UINT32_MAX & ~draw->reference->subject->counters;

    return write(draw, statement, id,
                 draw_counters(draw) | (one_in(draw, 16) ? draw_bits(draw, absent) : 0));
}

static bool enable(struct draw *draw, struct statement *statement)
{
    return (!(pmuv3_controls.enables & BIT(draw->counter)) || one_in(draw, 8)) &&
           write_bits(draw, statement, ID_PMCNTENSET);
}

static bool disable(struct draw *draw, struct statement *statement)
{
    return write_bits(draw, statement, ID_PMCNTENCLR);
}

static bool enable_interrupt(struct draw *draw, struct statement *statement)
{
    return write_bits(draw, statement, ID_PMINTENSET);
}

static bool disable_interrupt(struct draw *draw, struct statement *statement)
{
    return write_bits(draw, statement, ID_PMINTENCLR);
}

static bool set_flags(struct draw *draw, struct statement *statement)
{
    return write_bits(draw, statement, ID_PMOVSSET);
}

static bool clear_flags(struct draw *draw, struct statement *statement)
{
    return write_bits(draw, statement, ID_PMOVSCLR);
}

static bool increment(struct draw *draw, struct statement *statement)
{
    if (draw->reference->counters[draw->counter].controls.source != SOURCE_SOFTWARE &&
        !one_in(draw, 8))
        return false;
    return write(draw, statement, ID_PMSWINC, draw_counters(draw) & INT32_MAX);
}

static bool select_counter(struct draw *draw, struct statement *statement)
{
    return write(draw, statement, ID_PMSELR,
                 one_in(draw, 8) ? draw_below(draw, PMSELR_SEL + 1) : draw->counter & PMSELR_SEL);
}

/* As software does: it selects a counter in order to write it. */
static bool use_selection(struct draw *draw, struct statement *statement)
{
    if (!pmuv3_controls.has_just_selected || !(draw->focus & BIT(pmuv3_controls.select)))
        return false;
    draw->counter = (uint32_t)pmuv3_controls.select;
    return one_in(draw, 3) ? program(draw, statement) : write_count(draw, statement);
}

static bool enable_globally(struct draw *draw, struct statement *statement)
{
    if (pmuv3_reserved() & BIT(draw->counter))
        return !(pmuv3_controls.mdcr & MDCR_EL2_HPME) &&
               make_write(statement, ID_MDCR_EL2, pmuv3_controls.mdcr | MDCR_EL2_HPME);
    return !(pmuv3_controls.pmcr & PMCR_E) &&
           write(draw, statement, ID_PMCR, pmuv3_controls.pmcr | PMCR_E);
}

static bool disable_globally(struct draw *draw, struct statement *statement)
{
    return write(draw, statement, ID_PMCR, pmuv3_controls.pmcr & ~PMCR_E);
}

static bool reset_counts(struct draw *draw, struct statement *statement)
{
    if (pmuv3_layout.has_v3p9 && one_in(draw, 2))
        return write_bits(draw, statement, ID_PMZR);
    return write(draw, statement, ID_PMCR,
                 (pmuv3_controls.pmcr ^ (one_in(draw, 4) ? PMCR_E : 0)) |
                     draw_bits(draw, PMCR_P | PMCR_C) |
                     (one_in(draw, 8) ? draw_bits(draw, PMCR_IDENTITY_N) : 0));
}

static bool change_width(struct draw *draw, struct statement *statement)
{
    uint64_t bit =
        pmuv3_layout.pmcr_bits & (draw->counter == ARMV8_CYCLE_COUNTER ? PMCR_LC : PMCR_LP);

    if (pmuv3_reserved() & BIT(draw->counter) && one_in(draw, 2))
        return make_write(statement, ID_MDCR_EL2, pmuv3_controls.mdcr ^ MDCR_EL2_HLP);
    return bit && write(draw, statement, ID_PMCR, pmuv3_controls.pmcr ^ bit);
}

/* A carry needs much to be in place at once. So this does the next thing that one lacks. */
static bool work_towards_carry(struct draw *draw, struct statement *statement)
{
    uint32_t low = draw->counter & ~1U;
    const struct reference_counter *pair = &draw->reference->counters[low];

    if (low + 1 >= pmuv3_layout.event_counters || (draw->focus >> low & 3) != 3)
        return false;
    if (pair[1].controls.source != SOURCE_CHAIN) {
        draw->counter = low + 1;
        return write_type(draw, statement, UINT64_MAX,
                          (pmuv3_controls.types[low] & pmuv3_layout.filter_bits) | EVENT_CHAIN);
    }
    draw->counter = low;
    if (pair[0].controls.overflow_width != 32)
        return change_width(draw, statement);
    if ((pmuv3_controls.enables >> low & 3) != 3)
        return write(draw, statement, ID_PMCNTENSET, UINT64_C(3) << low);
    return reference_distance(draw->reference, low) > 2 ? write_count(draw, statement)
                                                        : increment(draw, statement);
}

static bool change_mode(struct draw *draw, struct statement *statement)
{
    uint64_t bits = pmuv3_layout.pmcr_bits & (PMCR_D | PMCR_DP | PMCR_FZO);

    return bits && write(draw, statement, ID_PMCR, pmuv3_controls.pmcr ^ BIT(draw_bit(draw, bits)));
}

static bool change_user_access(struct draw *draw, struct statement *statement)
{
    if (pmuv3_layout.has_v3p9 && one_in(draw, 3))
        return make_write(statement, ID_PMUACR,
                          draw_bits(draw, draw->reference->subject->counters));
    return draw->lower_levels &&
           write(draw, statement, ID_PMUSERENR,
                 one_in(draw, 2) ? PMUSERENR_EN : draw_bits(draw, pmuv3_layout.user_bits));
}

static bool partition(struct draw *draw, struct statement *statement)
{
    uint64_t first = one_in(draw, 2) ? draw->counter + draw_below(draw, 2)
                                     : draw_below(draw, pmuv3_layout.event_counters + 1);

    return pmuv3_layout.mdcr_bits && first <= pmuv3_layout.event_counters &&
           make_write(statement, ID_MDCR_EL2, (pmuv3_controls.mdcr & ~MDCR_EL2_HPMN) | first);
}

static bool change_el2_control(struct draw *draw, struct statement *statement)
{
    uint64_t bits = pmuv3_layout.mdcr_bits & ~MDCR_EL2_HPMN;

    return bits &&
           make_write(statement, ID_MDCR_EL2, pmuv3_controls.mdcr ^ BIT(draw_bit(draw, bits)));
}

/* Few at a time, so that most accesses still go through. */
static bool change_fine_traps(struct draw *draw, struct statement *statement)
{
    bool writes = one_in(draw, 2);
    uint64_t bits = draw_bits(draw, pmuv3_fine_trap_bits(writes));

    return draw->lower_levels && pmuv3_layout.has_fgt && pmuv3_layout.mdcr_bits &&
           make_write(statement, writes ? ID_HDFGWTR_EL2 : ID_HDFGRTR_EL2,
                      pmuv3_layout.fine_traps[writes] | draw_bits(draw, bits));
}

/* While there are traps, more accesses come from below. */
static bool read_under_traps(struct draw *draw, struct statement *statement)
{
    if (!(pmuv3_controls.fine_traps[0] & pmuv3_fine_trap_bits(false)))
        return false;
    if (one_in(draw, 2))
        draw->counter = (uint32_t)pmuv3_controls.select;
    make_read(statement, one_in(draw, 2) ? type_name(draw) : count_name(draw));
    statement->level = LEVEL_KERNEL;
    return true;
}

static bool access_absent(struct draw *draw, struct statement *statement)
{
    uint64_t absent = low_bits(ARMV8_CYCLE_COUNTER) & ~draw->reference->subject->counters;
    uint32_t counter = draw_bit(draw, absent);
    const uint64_t ids[] = {ID_PMEVCNTR0 + counter, ID_PMEVTYPER0 + counter, ID_PMXEVCNTR,
                            ID_PMXEVTYPER};
    uint64_t id = ids[draw_below(draw, absent & BIT(pmuv3_controls.select) ? 4 : 2)];

    return absent && (one_in(draw, 2) ? make_read(statement, id) : make_write(statement, id, 1));
}

static uint32_t visible(const struct reference *reference, uint64_t counters, uint64_t *ids)
{
    static const uint64_t controls[] = {ID_PMOVSSET, ID_PMCNTENSET, ID_PMINTENSET,
                                        ID_PMCR,     ID_PMSELR,     ID_PMUSERENR};
    uint32_t count = 0;

    (void)reference;
    for_each_bit(counter, counters)
        ids[count++] = armv8_count_id(counter);
    for_each_bit(counter, counters)
        ids[count++] = armv8_type_id(counter);
    for (size_t at = 0; at < ARRAY_SIZE(controls); at++)
        ids[count++] = controls[at];
    if (pmuv3_layout.mdcr_bits)
        ids[count++] = ID_MDCR_EL2;
    if (pmuv3_layout.has_v3p9)
        ids[count++] = ID_PMUACR;
    return count;
}

static const struct move moves[] = {
    {partition, 3, 1},          {enable_globally, 24, 6},
    {change_user_access, 3, 3}, {change_width, 3, 3},
    {write_count, 22, 4},       {program, 4, 7},
    {enable_interrupt, 5, 5},   {enable, 24, 7},
    {change_event, 5, 0},       {change_to_any_event, 2, 0},
    {change_filter, 5, 0},      {read_counter, 5, 0},
    {read_control, 2, 0},       {disable, 6, 0},
    {disable_interrupt, 4, 0},  {set_flags, 3, 0},
    {clear_flags, 8, 0},        {increment, 24, 0},
    {select_counter, 8, 3},     {disable_globally, 4, 0},
    {reset_counts, 3, 0},       {change_mode, 3, 0},
    {change_el2_control, 5, 0}, {access_absent, 1, 0},
    {change_threshold, 3, 0},   {read_under_traps, 12, 0},
    {use_selection, 80, 0},     {work_towards_carry, 12, 0},
    {change_fine_traps, 3, 1},
};

extern const struct rule rule_threshold_condition, rule_threshold_edge,
    rule_forbidden_access_is_a_trap, rule_fine_grained_traps;

const struct family pmuv3_family = {
    .probe = probe,
    .reset = pmuv3_reset,
    .classify = pmuv3_classify,
    .apply = pmuv3_apply,
    .overflow = pmuv3_overflow,
    .interrupts = pmuv3_interrupts,
    .unmasked = pmuv3_unmasked,
    .visible = visible,
    .moves = moves,
    .move_count = ARRAY_SIZE(moves),
    .own_rules = {&rule_threshold_condition, &rule_threshold_edge, &rule_forbidden_access_is_a_trap,
                  &rule_fine_grained_traps},
};
