/*
 * What each access does: Intel SDM vol. 3, 17.4.7 and 18.2, and AMD APM vol. 2, 13.2.
 *
 * Before version 4, a freeze clears IA32_PERF_GLOBAL_CTRL. The reference keeps that in CTR_Frz all
 * the same, as a flag that cannot be read and that a write to the control clears.
 */
#include "tests/explore/x86_64/x86.h"

#define IN_USE_PMI BIT(63)
#define IN_USE_FIXED 3

struct x86_controls x86_controls;

static bool freeze_is_a_flag(void)
{
    return x86_layout.status_bits & GLOBAL_STATUS_CTR_FRZ;
}

static uint64_t fixed_field(uint32_t counter)
{
    return x86_controls.fixed >> 4 * (counter - INTEL_FIRST_FIXED) & 0xf;
}

static enum source source_of(const struct pmu *pmu, uint32_t counter, uint64_t event)
{
    enum source plain = reference_source(pmu, counter, event & ~SELECTOR_CONDITIONS);

    if (pmu_erratum(pmu, SYMPTOM_STALE_EVENT))
        return SOURCE_UNKNOWN;
    if (!(event & SELECTOR_CONDITIONS))
        return plain;
    if (plain == SOURCE_UNKNOWN || field(event, 31, 24) < UNREACHABLE_MASK ||
        (x86_layout.amd && !x86_layout.zen))
        return SOURCE_UNKNOWN;
    /* No cycle has that many events, so the condition is always false, or inverted always true. */
    if (!(event & EVTSEL_INV))
        return SOURCE_NOTHING;
    return event & EVTSEL_EDGE ? SOURCE_STARTS : SOURCE_CYCLES;
}

static struct controls controls_of(const struct pmu *pmu, uint32_t counter)
{
    static const enum event_meaning fixed_events[] = {EVENT_INSTRUCTIONS, EVENT_CYCLES};
    struct controls controls = {.overflow_width = (uint8_t)pmu->counters[counter].width};
    uint64_t selector;

    if (counter < INTEL_FIRST_FIXED) {
        selector = x86_controls.selectors[counter];
    } else {
        uint64_t bits = fixed_field(counter);
        uint32_t number = counter - INTEL_FIRST_FIXED;

        selector =
            (number < ARRAY_SIZE(fixed_events) ? pmu->events[fixed_events[number]].config : 0) |
            (bits & FIXED_OS ? EVTSEL_OS | EVTSEL_EN : 0) |
            (bits & FIXED_USR ? EVTSEL_USR | EVTSEL_EN : 0) | (bits & FIXED_PMI ? EVTSEL_INT : 0);
    }
    controls.event = selector & ~SELECTOR_CONTROLS;
    controls.source = (uint8_t)source_of(pmu, counter, controls.event);
    /* Every instruction retires in at least a part of a slot, and no cycle has 64 slots. */
    if (counter == RETIRING_COUNTER)
        controls.source = SOURCE_CYCLES;
    controls.levels = (uint8_t)((selector & EVTSEL_USR ? level_bit(LEVEL_USER) : 0) |
                                (selector & EVTSEL_OS ? level_bit(LEVEL_KERNEL) : 0));
    controls.enabled = selector & EVTSEL_EN && x86_controls.global & BIT(counter);
    controls.interrupts = selector & EVTSEL_INT;
    return controls;
}

static void reconfigure(struct reference *reference, uint64_t counters)
{
    const struct subject *subject = reference->subject;
    struct freeze *freeze = &reference->freezes[0];

    pmi_disturb(reference, counters);
    for_each_bit(counter, counters & subject->counters) {
        bool interrupted = reference->counters[counter].controls.interrupts;

        reference_configure(reference, counter, controls_of(subject->pmu, counter));
        if (!interrupted)
            pmi_allow(reference, BIT(counter));
    }
    *freeze = (struct freeze){.flags = GLOBAL_STATUS_CTR_FRZ};
    if (x86_controls.debugctl & DEBUGCTL_FREEZE_PERFMON_ON_PMI) {
        for_each_bit(counter, subject->counters)
            freeze->causes |= reference->counters[counter].controls.interrupts ? BIT(counter) : 0;
        /* A PMI for an older flag may freeze them too. */
        if (freeze->causes & reference->maybe_flags)
            reference_set_flags(reference, GLOBAL_STATUS_CTR_FRZ, false);
    }
    if (freeze->causes || reference->maybe_flags & GLOBAL_STATUS_CTR_FRZ)
        freeze->members = subject->counters;
}

void x86_reset(struct reference *reference)
{
    x86_controls = (struct x86_controls){
        .global = x86_layout.by_role[ROLE_GLOBAL_CONTROL] ? 0 : UINT64_MAX,
        .debugctl = x86_layout.debugctl,
        .user_reads = true,
    };
    pmi_reset();
    reconfigure(reference, UINT64_MAX);
}

static uint64_t fixed_control_bits(void)
{
    uint64_t bits = 0;

    for_each_bit(number, x86_layout.fixed >> INTEL_FIRST_FIXED)
        bits |= FIXED_CONTROLS << 4 * number;
    return bits;
}

/* Intel faults on a reserved bit. Zen cores drop it. */
static uint64_t classify_bits(uint64_t value, uint64_t defined)
{
    uint64_t others = value & ~defined;

    if (!others)
        return 0;
    if (x86_layout.amd)
        return x86_layout.zen && !(others & ~AMD_RESERVED_BITS) ? ON(RESERVED_IGNORED) : UNDEFINED;
    return others == RESERVED_BIT ? ON(RESERVED_FAULTS) : UNDEFINED;
}

static uint64_t classify_write(const struct reference *reference, const struct x86_register *target,
                               const struct statement *statement)
{
    uint64_t value = statement->value;
    uint64_t mask = reference->counters[target->counter].mask;

    switch (target->role) {
    case ROLE_COUNT:
        if (statement->negative || !(value & ~mask))
            return 0;
        return !x86_layout.amd && target->counter < INTEL_FIRST_FIXED ? ON(RESERVED_FAULTS)
                                                                      : UNDEFINED;
    case ROLE_SIGN_EXTENDED_COUNT:
        return target->is_alias && value >> 31 ? ON(SIGN_EXTENSION) : 0;
    case ROLE_SELECTOR:
        return classify_bits(value, x86_layout.selector_bits) |
               (value & EVTSEL_CMASK(0xff) ? ON(COUNTER_MASK) : 0) |
               (value & EVTSEL_EDGE ? ON(EDGE) : 0);
    case ROLE_FIXED_CONTROL:
        return value & x86_layout.refused_any_thread ? ON(ANY_THREAD)
                                                     : classify_bits(value, fixed_control_bits());
    case ROLE_GLOBAL_CONTROL:
        return classify_bits(value, reference->subject->counters);
    case ROLE_STATUS:
        return x86_layout.amd ? UNDEFINED : ON(READ_ONLY);
    case ROLE_STATUS_CLEAR:
        return value & ~x86_layout.status_bits ? UNDEFINED : 0;
    case ROLE_STATUS_SET:
        return value & ~(x86_layout.amd ? reference->subject->counters : x86_layout.status_bits)
                   ? UNDEFINED
                   : ON(STATUS_SET) | (value & GLOBAL_STATUS_CTR_FRZ ? ON(FREEZE) : 0);
    case ROLE_DEBUGCTL:
        if (x86_layout.amd && value & AMD_RESERVED_BITS)
            return UNDEFINED;
        return classify_bits(value ^ x86_layout.debugctl, x86_layout.debugctl_bits) |
               (value & DEBUGCTL_FREEZE_PERFMON_ON_PMI ? ON(FREEZE) : 0);
    case ROLE_LVTPC:
        return (value & ~(uint64_t)APIC_LVT_MASKED) == VECTOR_PMI ? 0 : UNDEFINED;
    case ROLE_PCE:
    case ROLE_ABSENT:
        return 0;
    default:
        return UNDEFINED;
    }
}

uint64_t x86_classify(const struct reference *reference, const struct statement *statement)
{
    static const uint64_t by_role[ROLE_FAST_READER + 1] = {
        [ROLE_NONE] = UNDEFINED,
        [ROLE_READER] = ON(READER),
        [ROLE_ABSENT] = ON(ABSENT_COUNTER),
        [ROLE_FAST_READER] = ON(RDPMC_FAST),
    };
    const struct x86_register *target = x86_register_of(statement->target);
    uint64_t topics = by_role[target->role] | (target->is_alias ? ON(ALIAS) : 0);

    if (statement->level == LEVEL_USER)
        topics |= target->role == ROLE_READER ? ON(USER_ACCESS) : UNDEFINED;
    return statement->verb == VERB_WRITE ? topics | classify_write(reference, target, statement)
                                         : topics;
}

static uint64_t fixed_counters_in(uint64_t control_bits)
{
    uint64_t counters = 0;

    for_each_bit(bit, control_bits)
        counters |= BIT(INTEL_FIRST_FIXED + bit / 4);
    return counters;
}

static uint64_t replace(uint64_t *control, uint64_t value)
{
    uint64_t changed = *control ^ value;

    *control = value;
    return changed;
}

static void write_debugctl(struct reference *reference, uint64_t value)
{
    if (replace(&x86_controls.debugctl, value) & DEBUGCTL_FREEZE_PERFMON_ON_PMI) {
        /* A freeze that is on its way may or may not happen. */
        if (reference->young)
            reference_set_flags(reference, GLOBAL_STATUS_CTR_FRZ, false);
        reference->flags &= ~(reference->unseen & GLOBAL_STATUS_CTR_FRZ);
        reference_undate(reference, UINT64_MAX);
    }
    reconfigure(reference, 0);
}

static void apply_write(struct reference *reference, const struct x86_register *target,
                        struct statement *statement, struct prediction *prediction)
{
    uint32_t counter = target->counter;
    uint64_t value = statement->value;

    switch (target->role) {
    case ROLE_COUNT:
    case ROLE_SIGN_EXTENDED_COUNT:
        reference_write(reference, counter,
                        target->role == ROLE_COUNT ? value : (uint64_t)(int32_t)value);
        pmi_disturb(reference, BIT(counter));
        break;
    case ROLE_SELECTOR:
        if (replace(&x86_controls.selectors[counter], value & x86_layout.selector_bits))
            reconfigure(reference, BIT(counter));
        break;
    case ROLE_FIXED_CONTROL:
        reconfigure(reference, fixed_counters_in(replace(&x86_controls.fixed, value)));
        break;
    case ROLE_GLOBAL_CONTROL:
        if (!freeze_is_a_flag() && reference->maybe_flags & GLOBAL_STATUS_CTR_FRZ) {
            reference_clear_flags(reference, GLOBAL_STATUS_CTR_FRZ);
            reference_undate(reference, UINT64_MAX);
        }
        reconfigure(reference, replace(&x86_controls.global, value & reference->subject->counters));
        break;
    case ROLE_STATUS_CLEAR:
        reference_clear_flags(reference, value);
        if (value & GLOBAL_STATUS_CTR_FRZ)
            reference_undate(reference, reference->freezes[0].causes);
        pmi_disturb(reference, value);
        break;
    case ROLE_STATUS_SET:
        reference_set_flags(reference, value, true);
        pmi_allow(reference, value);
        reconfigure(reference, 0);
        break;
    case ROLE_DEBUGCTL:
        write_debugctl(reference, value);
        break;
    case ROLE_LVTPC:
        pmi_access_lvtpc(reference, statement, prediction);
        reconfigure(reference, 0);
        break;
    default:
        x86_controls.user_reads = value;
    }
}

static void predict_in_use(const struct reference *reference, struct statement *statement)
{
    uint64_t counters = reference->subject->counters;
    uint64_t in_use = 0;

    for_each_bit(counter, counters) {
        if (counter < INTEL_FIRST_FIXED ? x86_controls.selectors[counter] & 0xff
                                        : fixed_field(counter) & (FIXED_OS | FIXED_USR))
            in_use |= BIT(counter);
        if (reference->counters[counter].controls.interrupts)
            in_use |= IN_USE_PMI;
    }
    predict_bits(statement, in_use,
                 (counters & low_bits(INTEL_FIRST_FIXED + IN_USE_FIXED)) | IN_USE_PMI);
}

static void predict_global_control(const struct reference *reference, struct statement *statement,
                                   struct prediction *prediction)
{
    if (freeze_is_a_flag() || !(reference->maybe_flags & GLOBAL_STATUS_CTR_FRZ)) {
        predict_bits(statement, x86_controls.global, UINT64_MAX);
    } else if (reference->flags & ~reference->unseen & GLOBAL_STATUS_CTR_FRZ) {
        predict_bits(statement, 0, UINT64_MAX);
        prediction->check_topics = ON(FREEZE);
    }
}

static void apply_read(struct reference *reference, const struct x86_register *target,
                       struct statement *statement, struct prediction *prediction)
{
    prediction->check_topics = ON(CONTROL_HOLDS);
    switch (target->role) {
    case ROLE_COUNT:
    case ROLE_SIGN_EXTENDED_COUNT:
    case ROLE_READER:
        predict_count(reference, target->counter, statement, prediction);
        break;
    case ROLE_SELECTOR:
        predict_bits(statement, x86_controls.selectors[target->counter],
                     x86_layout.amd ? ~AMD_RESERVED_BITS : UINT64_MAX);
        prediction->check_topics = ON(SELECTOR_HOLDS);
        break;
    case ROLE_FIXED_CONTROL:
        predict_bits(statement, x86_controls.fixed, UINT64_MAX);
        break;
    case ROLE_GLOBAL_CONTROL:
        predict_global_control(reference, statement, prediction);
        break;
    case ROLE_STATUS:
        /* AMD's bits 58 and 59 belong to its freezing; Intel has many others. */
        predict_flags(reference, statement,
                      x86_layout.status_bits | (x86_layout.amd ? low_bits(58) : 0), prediction);
        break;
    case ROLE_IN_USE:
        predict_in_use(reference, statement);
        prediction->check_topics = ON(IN_USE);
        break;
    case ROLE_DEBUGCTL:
        predict_bits(statement, x86_controls.debugctl, x86_layout.debugctl_bits);
        break;
    case ROLE_LVTPC:
        pmi_access_lvtpc(reference, statement, prediction);
        break;
    default:
        break;
    }
}

void x86_apply(struct reference *reference, struct statement *statement,
               struct prediction *prediction)
{
    const uint64_t faulting =
        ON(ABSENT_COUNTER) | ON(RDPMC_FAST) | ON(RESERVED_FAULTS) | ON(READ_ONLY) | ON(ANY_THREAD);
    const struct x86_register *target = x86_register_of(statement->target);
    const struct pmu_counter *counter = &reference->subject->pmu->counters[target->counter];

    if (target->is_alias || target->role == ROLE_READER)
        prediction->plain_target = MSR_ID(target->role == ROLE_SELECTOR ? counter->control_register
                                                                        : counter->value_register);
    if (x86_classify(reference, statement) & faulting ||
        (statement->level == LEVEL_USER && !x86_controls.user_reads))
        predict_fault(statement, LEVEL_KERNEL);
    else if (statement->verb == VERB_WRITE)
        apply_write(reference, target, statement, prediction);
    else
        apply_read(reference, target, statement, prediction);
}
