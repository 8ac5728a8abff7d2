/* The steps that Intel's and AMD's PMUs offer. */
#include "tests/explore/x86_64/x86.h"

static bool is_fixed(const struct draw *draw)
{
    return draw->counter >= INTEL_FIRST_FIXED;
}

/* One of the registers that have a role of the mask, for this counter unless they are absent. */
static const struct x86_register *draw_register(struct draw *draw, uint64_t roles)
{
    const struct x86_register *chosen = NULL;
    uint32_t seen = 0;

    for (uint32_t at = 1; at < x86_layout.count; at++) {
        const struct x86_register *other = &x86_layout.registers[at];

        if (roles & BIT(other->role) &&
            (other->counter == draw->counter || other->role == ROLE_ABSENT) && one_in(draw, ++seen))
            chosen = other;
    }
    return chosen;
}

static bool write_role(struct statement *statement, enum role role, uint64_t value)
{
    return x86_layout.by_role[role] && make_write(statement, x86_layout.by_role[role], value);
}

/* Changes some bits of the counter's selector, or the same controls of a fixed counter. */
static bool change(struct draw *draw, struct statement *statement, uint64_t mask, uint64_t bits)
{
    uint32_t shift = 4 * (draw->counter - INTEL_FIRST_FIXED);
    uint64_t old;

    if (!is_fixed(draw)) {
        old = x86_controls.selectors[draw->counter];
        return make_write(statement, draw_register(draw, BIT(ROLE_SELECTOR))->id,
                          (old & ~mask) | bits);
    }
    old = x86_controls.fixed;
    if (mask & EVTSEL_OS)
        old = (old & ~((FIXED_OS | FIXED_USR) << shift)) |
              ((bits & EVTSEL_OS ? FIXED_OS : 0) | (bits & EVTSEL_USR ? FIXED_USR : 0)) << shift;
    if (mask & EVTSEL_INT)
        old = (old & ~(FIXED_PMI << shift)) | (bits & EVTSEL_INT ? FIXED_PMI : 0) << shift;
    return write_role(statement, ROLE_FIXED_CONTROL, old);
}

static uint64_t draw_rings(struct draw *draw)
{
    uint32_t levels = draw_levels(draw);

    return (levels & level_bit(LEVEL_USER) ? EVTSEL_USR : 0) |
           (levels & level_bit(LEVEL_KERNEL) ? EVTSEL_OS : 0);
}

static bool program(struct draw *draw, struct statement *statement)
{
    const struct pmu_event *event = draw_event(draw);

    return (event || is_fixed(draw)) && change(draw, statement, UINT64_MAX,
                                               (event ? event->config : 0) | draw_rings(draw) |
                                                   EVTSEL_EN | (one_in(draw, 4) ? 0 : EVTSEL_INT));
}

static bool change_event(struct draw *draw, struct statement *statement)
{
    const struct pmu_event *event = draw_event(draw);

    return event && !is_fixed(draw) && change(draw, statement, ~SELECTOR_CONTROLS, event->config);
}

/* An event or a condition that the reference knows nothing about, except when it must not count. */
static bool change_to_unknown(struct draw *draw, struct statement *statement)
{
    const uint64_t fields[] = {0xff,
                               0xff00,
                               EVTSEL_EDGE,
                               EVTSEL_INV,
                               EVTSEL_CMASK(0xff),
                               x86_layout.selector_bits & ~(uint64_t)UINT32_MAX};
    uint64_t mask = fields[draw_below(draw, ARRAY_SIZE(fields))];

    /* Some event codes need another register set first, so the code only ever becomes 0. */
    return !is_fixed(draw) &&
           change(draw, statement, mask, mask == 0xff ? 0 : draw_bits(draw, mask));
}

static bool change_condition(struct draw *draw, struct statement *statement)
{
    return !is_fixed(draw) &&
           change(draw, statement, SELECTOR_CONDITIONS,
                  EVTSEL_CMASK(UNREACHABLE_MASK) | draw_bits(draw, SELECTOR_CONDITIONS));
}

static bool change_rings(struct draw *draw, struct statement *statement)
{
    return change(draw, statement, EVTSEL_USR | EVTSEL_OS, draw_rings(draw));
}

static bool toggle_interrupt(struct draw *draw, struct statement *statement)
{
    return change(draw, statement, EVTSEL_INT,
                  draw->reference->counters[draw->counter].controls.interrupts ? 0 : EVTSEL_INT);
}

static bool is_locally_enabled(const struct draw *draw)
{
    return is_fixed(draw) ? draw->reference->counters[draw->counter].controls.levels
                          : x86_controls.selectors[draw->counter] & EVTSEL_EN;
}

static bool enable_locally(struct draw *draw, struct statement *statement)
{
    if (is_locally_enabled(draw))
        return false;
    return is_fixed(draw)                          ? change_rings(draw, statement)
           : x86_controls.selectors[draw->counter] ? change(draw, statement, EVTSEL_EN, EVTSEL_EN)
                                                   : program(draw, statement);
}

static bool disable_locally(struct draw *draw, struct statement *statement)
{
    return is_locally_enabled(draw) && change(draw, statement,
                                              is_fixed(draw)    ? EVTSEL_OS
                                              : one_in(draw, 4) ? UINT64_MAX
                                                                : EVTSEL_EN,
                                              0);
}

static bool rewrite_control(struct draw *draw, struct statement *statement)
{
    return one_in(draw, 3) ? write_role(statement, ROLE_GLOBAL_CONTROL, x86_controls.global)
                           : change(draw, statement, 0, 0);
}

static bool enable_globally(struct draw *draw, struct statement *statement)
{
    return (!(x86_controls.global & BIT(draw->counter)) ||
            draw->reference->maybe_flags & GLOBAL_STATUS_CTR_FRZ) &&
           write_role(statement, ROLE_GLOBAL_CONTROL,
                      x86_controls.global | BIT(draw->counter) | draw_counters(draw));
}

static bool disable_globally(struct draw *draw, struct statement *statement)
{
    return write_role(statement, ROLE_GLOBAL_CONTROL, x86_controls.global & ~draw_counters(draw));
}

static bool write_count(struct draw *draw, struct statement *statement)
{
    const struct x86_register *target =
        draw_register(draw, BIT(ROLE_COUNT) | BIT(ROLE_SIGN_EXTENDED_COUNT));

    return make_count_write(draw, statement, target->id);
}

static bool read_count(struct draw *draw, struct statement *statement)
{
    const struct x86_register *target =
        draw_register(draw, BIT(ROLE_COUNT) | BIT(ROLE_SIGN_EXTENDED_COUNT) | BIT(ROLE_READER));

    make_read(statement, target->id);
    if (target->role == ROLE_READER && draw->lower_levels && one_in(draw, 2))
        statement->level = LEVEL_USER;
    return true;
}

static bool read_selector(struct draw *draw, struct statement *statement)
{
    return !is_fixed(draw) && make_read(statement, draw_register(draw, BIT(ROLE_SELECTOR))->id);
}

static bool clear_status(struct draw *draw, struct statement *statement)
{
    return write_role(statement, ROLE_STATUS_CLEAR,
                      draw_counters(draw) |
                          draw_bits(draw, x86_layout.status_bits & GLOBAL_STATUS_CTR_FRZ));
}

static bool set_status(struct draw *draw, struct statement *statement)
{
    return write_role(statement, ROLE_STATUS_SET,
                      one_in(draw, 8) ? GLOBAL_STATUS_CTR_FRZ : draw_counters(draw));
}

static bool change_debugctl(struct draw *draw, struct statement *statement)
{
    return write_role(statement, ROLE_DEBUGCTL,
                      x86_layout.debugctl ^ draw_bits(draw, x86_layout.debugctl_bits));
}

static bool unmask_lvtpc(struct draw *draw, struct statement *statement)
{
    (void)draw;
    return pmi_may_be_masked() && write_role(statement, ROLE_LVTPC, VECTOR_PMI);
}

static bool mask_lvtpc(struct draw *draw, struct statement *statement)
{
    (void)draw;
    return write_role(statement, ROLE_LVTPC, APIC_LVT_MASKED | VECTOR_PMI);
}

static bool toggle_user_reads(struct draw *draw, struct statement *statement)
{
    return draw->lower_levels && write_role(statement, ROLE_PCE, !x86_controls.user_reads);
}

/* With other changes beside it, which must not happen where the write faults. */
static bool write_reserved_bit(struct draw *draw, struct statement *statement)
{
    static bool (*const writes[])(struct draw *, struct statement *) = {
        program,          change_rings, disable_locally, enable_globally,
        disable_globally, write_count,  change_debugctl};

    if (!writes[draw_below(draw, ARRAY_SIZE(writes))](draw, statement))
        return false;
    statement->negative = false;
    statement->value |= x86_layout.amd ? BIT(draw_bit(draw, AMD_RESERVED_BITS)) : RESERVED_BIT;
    return true;
}

static bool access_illegally(struct draw *draw, struct statement *statement)
{
    const struct x86_register *absent = draw_register(draw, BIT(ROLE_ABSENT));

    if (is_fixed(draw) && x86_layout.refused_any_thread && one_in(draw, 2))
        return write_role(statement, ROLE_FIXED_CONTROL,
                          x86_controls.fixed | FIXED_ANY
                                                   << 4 * (draw->counter - INTEL_FIRST_FIXED));
    if (one_in(draw, 4))
        return write_role(statement, ROLE_STATUS, draw_counters(draw));
    if (one_in(draw, 4))
        return make_read(statement, x86_layout.by_role[ROLE_FAST_READER]);
    return register_space(absent->id) == SPACE_MSR && one_in(draw, 2)
               ? make_write(statement, absent->id, 0)
               : make_read(statement, absent->id);
}

static uint32_t visible(const struct reference *reference, uint64_t counters, uint64_t *ids)
{
    static const enum role singles[] = {ROLE_STATUS, ROLE_GLOBAL_CONTROL, ROLE_FIXED_CONTROL,
                                        ROLE_IN_USE, ROLE_DEBUGCTL,       ROLE_LVTPC};
    const struct pmu *pmu = reference->subject->pmu;
    uint32_t count = 0;

    for_each_bit(counter, counters)
        ids[count++] = MSR_ID(pmu->counters[counter].value_register);
    for_each_bit(counter, counters & x86_layout.general)
        ids[count++] = MSR_ID(pmu->counters[counter].control_register);
    for (size_t at = 0; at < ARRAY_SIZE(singles); at++) {
        if (x86_layout.by_role[singles[at]])
            ids[count++] = x86_layout.by_role[singles[at]];
    }
    return count;
}

static const struct move moves[] = {
    {write_count, 22, 4},      {program, 4, 7},
    {enable_globally, 24, 7},  {change_event, 6, 0},
    {change_to_unknown, 1, 0}, {change_rings, 5, 0},
    {toggle_interrupt, 5, 0},  {enable_locally, 24, 0},
    {disable_locally, 6, 0},   {rewrite_control, 2, 0},
    {disable_globally, 6, 0},  {read_count, 6, 0},
    {read_selector, 1, 0},     {clear_status, 8, 0},
    {set_status, 2, 0},        {change_debugctl, 2, 1},
    {unmask_lvtpc, 12, 0},     {mask_lvtpc, 1, 0},
    {toggle_user_reads, 2, 0}, {write_reserved_bit, 2, 0},
    {access_illegally, 1, 0},  {change_condition, 2, 0},
};

extern const struct rule rule_any_thread_uniform;

const struct family *family_of(const struct pmu *pmu)
{
    static const struct family x86 = {
        .probe = x86_probe,
        .reset = x86_reset,
        .classify = x86_classify,
        .apply = x86_apply,
        .overflow = pmi_overflow,
        .interrupts = pmi_bounds,
        .unmasked = pmi_unmasked,
        .visible = visible,
        .moves = moves,
        .move_count = ARRAY_SIZE(moves),
        .own_rules = {&rule_any_thread_uniform},
    };

    (void)pmu;
    return &x86;
}
