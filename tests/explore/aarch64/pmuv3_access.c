/* What each MRS and MSR of PMUv3 does, at each Exception level. */
#include "tests/explore/aarch64/pmuv3.h"

#define NO_COUNTER UINT32_MAX
#define NO_TRAP LEVEL_USER

struct access {
    uint64_t id; /* for a count or a type, by the name that needs no PMSELR_EL0 */
    uint32_t counter;
    bool is_count, write, selected;
    enum level level, trap;
    uint64_t reach; /* the counters whose bits it sees and changes */
    uint64_t topics;
};

/* The bits of the fine-grained traps. PMCR_EL0 and PMSWINC_EL0 have one only for writes. */
enum {
    TRAP_PMEVCNTR = 12,
    TRAP_PMEVTYPER,
    TRAP_PMCCFILTR,
    TRAP_PMCCNTR,
    TRAP_PMCNTEN,
    TRAP_PMINTEN,
    TRAP_PMOVS,
    TRAP_PMSELR,
    TRAP_PMSWINC,
    TRAP_PMCR,
    TRAP_PMUSERENR = 57,
};

uint64_t pmuv3_fine_trap_bits(bool write)
{
    return (low_bits(write ? TRAP_PMCR + 1 : TRAP_PMSWINC) & ~low_bits(TRAP_PMEVCNTR)) |
           BIT(TRAP_PMUSERENR);
}

static uint64_t fine_trap_of(const struct access *access)
{
    static const struct {
        uint64_t id;
        uint32_t bit;
    } controls[] = {
        {ID_PMCNTENSET, TRAP_PMCNTEN}, {ID_PMCNTENCLR, TRAP_PMCNTEN},
        {ID_PMINTENSET, TRAP_PMINTEN}, {ID_PMINTENCLR, TRAP_PMINTEN},
        {ID_PMOVSSET, TRAP_PMOVS},     {ID_PMOVSCLR, TRAP_PMOVS},
        {ID_PMSELR, TRAP_PMSELR},      {ID_PMSWINC, TRAP_PMSWINC},
        {ID_PMCR, TRAP_PMCR},          {ID_PMUSERENR, TRAP_PMUSERENR},
    };

    /* PMXEVTYPER_EL0 has the event counters' bit even where it selects PMCCFILTR_EL0. */
    if (access->selected || access->counter < ARMV8_CYCLE_COUNTER)
        return BIT(access->is_count ? TRAP_PMEVCNTR : TRAP_PMEVTYPER);
    if (access->counter == ARMV8_CYCLE_COUNTER)
        return BIT(access->is_count ? TRAP_PMCCNTR : TRAP_PMCCFILTR);
    for (size_t at = 0; at < ARRAY_SIZE(controls); at++) {
        if (controls[at].id == access->id)
            return BIT(controls[at].bit);
    }
    return 0;
}

static bool is_fine_trap_control(uint64_t id)
{
    return id == ID_HDFGRTR_EL2 || id == ID_HDFGWTR_EL2;
}

static void decode_counter(struct access *access)
{
    uint64_t id = access->id;

    access->selected = id == ID_PMXEVCNTR || id == ID_PMXEVTYPER;
    access->is_count = id == ID_PMXEVCNTR || id == ID_PMCCNTR || id == ID_PMICNTR ||
                       id - ID_PMEVCNTR0 < ARMV8_CYCLE_COUNTER;
    if (access->selected)
        access->counter = (uint32_t)pmuv3_controls.select;
    else if (id == ID_PMCCNTR)
        access->counter = ARMV8_CYCLE_COUNTER;
    else if (id == ID_PMICNTR || id == ID_PMICFILTR)
        access->counter = ARMV8_INSTRUCTION_COUNTER;
    else if (access->is_count || id - ID_PMEVTYPER0 <= ARMV8_CYCLE_COUNTER)
        access->counter = (uint32_t)(id - (access->is_count ? ID_PMEVCNTR0 : ID_PMEVTYPER0));
    if (!access->selected)
        return;
    access->id =
        access->is_count ? armv8_count_id(access->counter) : armv8_type_id(access->counter);
    access->topics |=
        access->is_count && access->counter == ARMV8_CYCLE_COUNTER ? UNDEFINED : ON(ALIAS);
}

static bool is_open_to_el0(const struct access *access)
{
    uint64_t opening = PMUSERENR_EN;

    if (access->id == ID_PMUSERENR)
        return !access->write;
    if (access->id == ID_PMINTENSET || access->id == ID_PMINTENCLR)
        return false;
    if (access->id == ID_PMSWINC)
        opening |= PMUSERENR_SW;
    else if (access->id == ID_PMSELR)
        opening |= PMUSERENR_ER;
    else if (access->is_count && !access->write)
        opening |= access->counter == ARMV8_CYCLE_COUNTER ? PMUSERENR_CR : PMUSERENR_ER;
    return pmuv3_controls.user & opening || pmuv3_controls.user & PMUSERENR_UEN;
}

/* With UEN, the reference knows only what PMUACR_EL1 does to reading a count. */
static bool el0_is_defined(const struct access *access, uint64_t value)
{
    if (pmuv3_controls.user & PMUSERENR_UEN)
        return access->is_count && !access->write && !(pmuv3_controls.user & PMUSERENR_EN);
    return access->counter != ARMV8_INSTRUCTION_COUNTER && access->id != ID_PMZR &&
           !(access->write && access->counter == NO_COUNTER && value & INSTRUCTION_COUNTER_BIT);
}

static void trap(struct access *access, enum level to, uint64_t topics)
{
    access->trap = to;
    access->topics |= topics;
}

/* In the order of the registers' own pseudocode. Only FEAT_FGT defines a counter out of reach. */
static void check_permission(const struct reference *reference, struct access *access)
{
    uint64_t counter = access->counter == NO_COUNTER ? 0 : BIT(access->counter);
    uint64_t unless_fgt = pmuv3_layout.has_fgt ? 0 : UNDEFINED;
    uint64_t traps = MDCR_EL2_TPM | (access->id == ID_PMCR ? MDCR_EL2_TPMCR : 0);

    if (counter & ~reference->subject->counters)
        trap(access, MAX(access->level, LEVEL_KERNEL), ON(ABSENT_COUNTER) | unless_fgt);
    else if (access->level == LEVEL_USER && !is_open_to_el0(access))
        trap(access, LEVEL_KERNEL, 0);
    else if (access->level < LEVEL_HYP &&
             pmuv3_controls.fine_traps[access->write] & fine_trap_of(access))
        trap(access, LEVEL_HYP, ON(FINE_TRAPS));
    else if (access->level < LEVEL_HYP && pmuv3_controls.mdcr & traps)
        trap(access, LEVEL_HYP, ON(EL2_TRAPS));
    else if (counter & ~access->reach)
        trap(access, LEVEL_HYP, ON(HPMN) | unless_fgt);
}

static struct access decode(const struct reference *reference, const struct statement *statement)
{
    struct access access = {.id = statement->target,
                            .counter = NO_COUNTER,
                            .write = statement->verb == VERB_WRITE,
                            .level = level_of(reference, statement),
                            .trap = NO_TRAP,
                            .reach = reference->subject->counters};

    decode_counter(&access);
    if (access.level < LEVEL_HYP && pmuv3_reserved()) {
        access.reach &= ~pmuv3_reserved();
        access.topics |= access.counter == NO_COUNTER ? ON(HPMN) : 0;
    }
    if (access.level == LEVEL_USER)
        access.topics |= el0_is_defined(&access, statement->value) ? ON(USER_ACCESS) : UNDEFINED;
    if (access.level < reference->subject->top &&
        (access.id == ID_MDCR_EL2 || access.id == ID_PMUACR || is_fine_trap_control(access.id)))
        access.topics |= UNDEFINED;
    check_permission(reference, &access);
    return access;
}

static uint64_t classify_pmcr(uint64_t value)
{
    uint64_t changed = (value ^ pmuv3_layout.pmcr) & pmuv3_layout.pmcr_bits;

    if ((value ^ pmuv3_layout.pmcr) & ~(pmuv3_layout.pmcr_bits | PMCR_P | PMCR_C | PMCR_IDENTITY_N))
        return UNDEFINED;
    return (value & (PMCR_P | PMCR_C) ? ON(PMCR_RESET) : 0) |
           (changed & (PMCR_LC | PMCR_LP) ? ON(OVERFLOW_BIT) : 0) |
           (value & PMCR_D ? ON(DIVIDER) : 0) | (value & PMCR_FZO ? ON(FREEZE) : 0) |
           (value & PMCR_IDENTITY_N ? ON(READ_ONLY) : 0);
}

static uint64_t classify_mdcr(uint64_t value)
{
    uint64_t first = value & MDCR_EL2_HPMN;

    if ((value ^ pmuv3_layout.mdcr) & ~pmuv3_layout.mdcr_bits ||
        first > pmuv3_layout.event_counters ||
        (!first && pmuv3_layout.event_counters && !pmuv3_layout.has_hpmn0))
        return UNDEFINED;
    return (value & (MDCR_EL2_HPMD | MDCR_EL2_HCCD) ? ON(EL2_PROHIBITS) : 0) |
           (value & MDCR_EL2_HPMFZO ? ON(FREEZE) : 0) |
           (value & MDCR_EL2_HLP ? ON(OVERFLOW_BIT) : 0);
}

static uint64_t classify_type(const struct access *access, uint64_t value)
{
    uint64_t event = value & TYPE_EVENT;

    if (value & ~(TYPE_EVENT | pmuv3_layout.filter_bits | pmuv3_layout.threshold_bits) ||
        (access->counter >= ARMV8_CYCLE_COUNTER && value & ~pmuv3_layout.filter_bits))
        return UNDEFINED;
    if (!(value & TYPE_THRESHOLD))
        return event == EVENT_CHAIN ? ON(CHAIN) : 0;
    /* With TE, two of the conditions are reserved. */
    if (!(value & PMEVTYPER_TH(UNREACHABLE_THRESHOLD)) || event == EVENT_CHAIN ||
        event == EVENT_SW_INCR || (value & PMEVTYPER_TE && !(value & PMEVTYPER_TC(3))))
        return UNDEFINED;
    return value & PMEVTYPER_TE ? ON(THRESHOLD_EDGE) : ON(THRESHOLD);
}

uint64_t pmuv3_classify(const struct reference *reference, const struct statement *statement)
{
    struct access access = decode(reference, statement);

    if (!access.write || access.is_count)
        return access.topics;
    if (access.counter != NO_COUNTER)
        return access.topics | classify_type(&access, statement->value);
    switch (access.id) {
    case ID_PMCR:
        return access.topics | classify_pmcr(statement->value);
    case ID_MDCR_EL2:
        return access.topics | classify_mdcr(statement->value);
    case ID_HDFGRTR_EL2:
    case ID_HDFGWTR_EL2:
        return access.topics |
               ((statement->value ^ pmuv3_layout.fine_traps[access.id == ID_HDFGWTR_EL2]) &
                        ~pmuv3_fine_trap_bits(access.id == ID_HDFGWTR_EL2)
                    ? UNDEFINED
                    : 0);
    case ID_PMSWINC:
        return access.topics | ON(SOFTWARE_INCREMENT);
    case ID_PMZR:
        return access.topics | ON(PMZR);
    default:
        return access.topics;
    }
}

static void write_count(struct reference *reference, uint32_t counter, uint64_t value)
{
    reference_write(reference, counter, value);
    if (reference->counters[counter].controls.source != SOURCE_CHAIN)
        return;
    /* The lower half's overflow may have come just before this, or be about to. */
    reference_undate(reference, BIT(counter - 1));
    if (reference->young & BIT(counter - 1))
        reference_add(reference, counter, 0, 1);
}

static void zero_counts(struct reference *reference, uint64_t counters)
{
    for_each_bit(counter, counters)
        write_count(reference, counter, 0);
}

static void write_pmcr(struct reference *reference, const struct access *access, uint64_t value)
{
    pmuv3_controls.pmcr = value & (pmuv3_layout.pmcr_bits | pmuv3_layout.pmcr);
    zero_counts(reference, (value & PMCR_P ? access->reach & low_bits(ARMV8_CYCLE_COUNTER) : 0) |
                               (value & PMCR_C ? CYCLE_COUNTER_BIT : 0));
    pmuv3_reconfigure(reference, UINT64_MAX);
}

static void write_control(struct reference *reference, const struct access *access, uint64_t value)
{
    struct pmuv3_controls *controls = &pmuv3_controls;
    uint64_t counters = value & access->reach;

    switch (access->id) {
    case ID_PMCR:
        write_pmcr(reference, access, value);
        return;
    case ID_PMCNTENSET:
        controls->enables |= counters;
        break;
    case ID_PMCNTENCLR:
        controls->enables &= ~counters;
        break;
    case ID_PMINTENSET:
        controls->interrupt_enables |= counters;
        break;
    case ID_PMINTENCLR:
        controls->interrupt_enables &= ~counters;
        break;
    case ID_MDCR_EL2:
        controls->mdcr = value;
        counters = UINT64_MAX;
        break;
    case ID_PMOVSSET:
        reference_set_flags(reference, counters, true);
        return;
    case ID_PMOVSCLR:
        reference_clear_flags(reference, counters);
        return;
    case ID_PMSWINC:
        reference_increment(reference, access->level, counters, 1);
        return;
    case ID_PMZR:
        zero_counts(reference, counters);
        return;
    case ID_PMSELR:
        controls->select = value & PMSELR_SEL;
        return;
    case ID_PMUSERENR:
        controls->user = value;
        return;
    case ID_HDFGRTR_EL2:
    case ID_HDFGWTR_EL2:
        controls->fine_traps[access->id == ID_HDFGWTR_EL2] = value;
        return;
    default:
        controls->user_counters = counters;
        return;
    }
    pmuv3_reconfigure(reference, counters);
}

static void read_control(const struct reference *reference, const struct access *access,
                         struct statement *statement, struct prediction *prediction)
{
    const struct pmuv3_controls *controls = &pmuv3_controls;
    uint64_t visible = count_bits(access->reach & low_bits(ARMV8_CYCLE_COUNTER));
    /* The instruction counter's bit has traps of its own, and is RES0 before PMUv3p9. */
    uint64_t mask = UINT32_MAX | (access->level == LEVEL_USER ? 0 : access->reach);

    prediction->check_topics = ON(CONTROL_HOLDS);
    switch (access->id) {
    case ID_PMCR:
        predict_bits(statement, controls->pmcr | visible << 11,
                     pmuv3_layout.pmcr_bits | PMCR_P | PMCR_C | PMCR_IDENTITY_N);
        break;
    case ID_PMCNTENSET:
    case ID_PMCNTENCLR:
        predict_bits(statement, controls->enables & access->reach, mask);
        prediction->check_topics = ON(SET_AND_CLEAR);
        break;
    case ID_PMINTENSET:
    case ID_PMINTENCLR:
        predict_bits(statement, controls->interrupt_enables & access->reach, mask);
        prediction->check_topics = ON(SET_AND_CLEAR);
        break;
    case ID_PMOVSSET:
    case ID_PMOVSCLR:
        predict_flags(reference, statement, mask, prediction);
        predict_bits(statement, statement->low & access->reach,
                     statement->mask | (mask & ~access->reach));
        break;
    case ID_PMSELR:
        predict_bits(statement, controls->select, PMSELR_SEL);
        break;
    case ID_PMUSERENR:
        predict_bits(statement, controls->user, pmuv3_layout.user_bits);
        break;
    case ID_MDCR_EL2:
        predict_bits(statement, controls->mdcr, pmuv3_layout.mdcr_bits);
        break;
    default:
        predict_bits(statement, controls->user_counters, access->reach);
    }
}

static void read_count(struct reference *reference, const struct access *access,
                       struct statement *statement, struct prediction *prediction)
{
    if (access->level == LEVEL_USER && pmuv3_controls.user & PMUSERENR_UEN &&
        !(pmuv3_controls.user_counters & BIT(access->counter))) {
        predict_bits(statement, 0, UINT64_MAX);
        reference->counters[access->counter].was_read = false;
        return;
    }
    predict_count(reference, access->counter, statement, prediction);
}

static void read_type(const struct access *access, struct statement *statement,
                      struct prediction *prediction)
{
    uint64_t type = pmuv3_controls.types[access->counter];
    /* A PMU may keep fewer bits of an event that is not a common one. */
    bool keeps_event = access->counter < ARMV8_CYCLE_COUNTER && (type & TYPE_EVENT) < COMMON_EVENTS;

    predict_bits(statement, type,
                 pmuv3_layout.filter_bits |
                     (keeps_event ? TYPE_EVENT | pmuv3_layout.threshold_bits : 0));
    prediction->check_topics = ON(SELECTOR_HOLDS);
}

/* What PMUSERENR_EL0 forbids is a trap. What EL0 can never do is UNDEFINED, to the same level. */
static void predict_class(const struct reference *reference, const struct access *access,
                          struct statement *statement, struct prediction *prediction)
{
    if (access->level != LEVEL_USER || access->trap != LEVEL_KERNEL ||
        access->topics & ON(ABSENT_COUNTER) || access->id == ID_PMINTENSET ||
        access->id == ID_PMINTENCLR || access->id == ID_PMUSERENR ||
        reference->subject->broken & ON(TRAP_CLASS))
        return;
    statement->low = ESR_EC_SYS64;
    statement->mask = FAULT_CAUSE_MASK;
    prediction->cause_topics = ON(TRAP_CLASS);
}

void pmuv3_apply(struct reference *reference, struct statement *statement,
                 struct prediction *prediction)
{
    struct access access = decode(reference, statement);

    prediction->plain_target = access.id;
    prediction->plain_value = access.id == ID_PMCR       ? pmuv3_layout.pmcr
                              : access.id == ID_MDCR_EL2 ? pmuv3_layout.mdcr
                              : is_fine_trap_control(access.id)
                                  ? pmuv3_layout.fine_traps[access.id == ID_HDFGWTR_EL2]
                                  : 0;
    if (access.write) {
        pmuv3_note_line(reference);
        pmuv3_controls.has_just_selected = access.id == ID_PMSELR;
    }
    if (access.trap != NO_TRAP) {
        predict_fault(statement, access.trap);
        predict_class(reference, &access, statement, prediction);
    } else if (access.counter == NO_COUNTER && access.write) {
        write_control(reference, &access, statement->value);
    } else if (access.counter == NO_COUNTER) {
        read_control(reference, &access, statement, prediction);
    } else if (access.is_count && access.write) {
        write_count(reference, access.counter, statement->value);
    } else if (access.is_count) {
        read_count(reference, &access, statement, prediction);
    } else if (access.write) {
        pmuv3_controls.types[access.counter] = statement->value;
        pmuv3_reconfigure(reference, BIT(access.counter));
    } else {
        read_type(&access, statement, prediction);
    }
}
