/*
 * What each call does: the SBI specification's PMU extension, and Sscofpmf.
 *
 * The specification is silent on a counter that has no event, on a set whose counters are in
 * different states, and on matching a counter twice. Those are UNDEFINED here. So is any index far
 * from a valid one, since that has crashed hosts.
 */
#include "tests/explore/riscv64/sbi.h"

#define NEAR_INVALID_INDICES 4

struct sbi_state sbi_state;

uint64_t sbi_count_id(const struct reference *reference, uint32_t counter)
{
    return is_firmware_counter(reference, counter)
               ? REGISTER_ID(SPACE_FIRMWARE_COUNTER, counter)
               : REGISTER_ID(SPACE_CSR, reference->subject->pmu->counters[counter].value_register);
}

/* As a mask, which is empty unless the counter has an event. */
static uint64_t counter_read_by(const struct reference *reference, uint64_t id)
{
    for_each_bit(counter, sbi_state.configured) {
        if (sbi_count_id(reference, counter) == id)
            return BIT(counter);
    }
    return 0;
}

void sbi_reset(struct reference *reference)
{
    sbi_state = (struct sbi_state){.user_reads = UINT32_MAX};
    for_each_bit(counter, reference->subject->counters) {
        if (is_firmware_counter(reference, counter)) {
            reference->counters[counter].mask = UINT64_MAX;
            reference->counters[counter].controls.overflow_width = 64;
        }
        reference_forget(reference, counter);
    }
}

static uint64_t set_of(const uint64_t *arguments)
{
    return arguments[ARGUMENT_MASK] << arguments[ARGUMENT_BASE];
}

static bool is_invalid(const struct reference *reference, const uint64_t *arguments)
{
    return arguments[ARGUMENT_BASE] >= riscv_state(reference->subject->pmu)->counter_count;
}

static uint64_t classify_match(const struct reference *reference, const uint64_t *arguments)
{
    uint32_t counter = lowest_bit(set_of(arguments));
    uint64_t flags = arguments[ARGUMENT_FLAGS];
    uint64_t topics = flags & ~INHIBIT_FLAGS ? ON(SBI_FLAGS) : 0;
    bool skips = flags & SBI_PMU_CFG_FLAG_SKIP_MATCH;

    /* OpenSBI 1.6 leaves the base out of the index that it finds, and then writes out of bounds. */
    if (is_firmware_counter(reference, counter) && arguments[ARGUMENT_BASE] &&
        !reference->subject->pmu->risky)
        return UNDEFINED;
    if (sbi_state.started & BIT(counter))
        return skips ? UNDEFINED : ON(SBI_MATCH);
    if (sbi_state.configured & BIT(counter))
        return skips && arguments[ARGUMENT_EVENT] == sbi_state.events[counter] &&
                       (flags & INHIBIT_FLAGS) == sbi_state.inhibits[counter]
                   ? topics
                   : UNDEFINED;
    for_each_bit(other, sbi_state.configured) {
        if (sbi_state.events[other] == arguments[ARGUMENT_EVENT])
            topics |= is_firmware_counter(reference, counter) ? UNDEFINED : ON(SHARED_EVENT);
    }
    return skips ? UNDEFINED : topics;
}

static uint64_t classify_call(const struct reference *reference, const struct statement *statement)
{
    const struct pmu *pmu = reference->subject->pmu;
    const uint64_t *arguments = statement->arguments;
    uint64_t flags = arguments[ARGUMENT_FLAGS];
    bool starts = statement->target == FUNCTION_ID(START);
    uint64_t set;

    if (is_invalid(reference, arguments))
        return arguments[ARGUMENT_BASE] < riscv_state(pmu)->counter_count + NEAR_INVALID_INDICES
                   ? ON(SBI_INVALID_SET)
                   : UNDEFINED;
    set = set_of(arguments);
    if (flags & RESERVED_FLAG && pmu->version < SBI_VERSION(3, 0))
        return UNDEFINED;
    if (statement->target == FUNCTION_ID(CONFIG_MATCHING))
        return classify_match(reference, arguments);
    if (set & ~sbi_state.configured || (set & sbi_state.started && set & ~sbi_state.started))
        return UNDEFINED;
    if (starts == !!(set & sbi_state.started))
        return flags ? UNDEFINED : ON(SBI_STATE);
    if (flags & RESERVED_FLAG)
        return ON(SBI_RESERVED_FLAGS);
    /* A value is for one counter. Some firmware cannot start cycle or instret after a reset. */
    if (flags && (starts ? count_bits(set) > 1 : set & pmu->free_running))
        return UNDEFINED;
    return 0;
}

uint64_t sbi_classify(const struct reference *reference, const struct statement *statement)
{
    if (statement->verb == VERB_CALL)
        return classify_call(reference, statement);
    if (statement->verb == VERB_READ && statement->target != ID_SCOUNTOVF &&
        !counter_read_by(reference, statement->target))
        return UNDEFINED;
    return statement->level == LEVEL_USER ? ON(USER_ACCESS) : 0;
}

static void configure(struct reference *reference, uint32_t counter)
{
    const struct pmu *pmu = reference->subject->pmu;
    uint64_t inhibits = sbi_state.inhibits[counter];
    bool firmware = is_firmware_counter(reference, counter);
    struct controls controls = reference->counters[counter].controls;

    controls.event = sbi_state.events[counter];
    controls.source =
        firmware ? SOURCE_SOFTWARE : (uint8_t)reference_source(pmu, counter, controls.event);
    controls.levels =
        (uint8_t)((inhibits & SBI_PMU_CFG_FLAG_SET_UINH ? 0 : level_bit(LEVEL_USER)) |
                  (inhibits & SBI_PMU_CFG_FLAG_SET_SINH ? 0 : level_bit(LEVEL_KERNEL)));
    /* LEVEL_HYP stands for firmware. filter.sbi_machine judges whether that is counted. */
    controls.maybe_levels =
        (uint8_t)(pmu->no_filter & BIT(counter) ? ALL_LEVELS
                  : inhibits == INHIBIT_FLAGS ||
                          inhibits == (INHIBIT_FLAGS & ~SBI_PMU_CFG_FLAG_SET_UINH)
                      ? 0
                      : level_bit(LEVEL_HYP));
    controls.enabled = sbi_state.started & BIT(counter);
    controls.interrupts = !firmware && !(pmu->no_overflow & BIT(counter));
    reference_configure(reference, counter, controls);
}

/* Firmware sets OF to silence a counter, and clears it at a start unless an interrupt is pending.
 */
static void set_started(struct reference *reference, uint32_t counter, bool started)
{
    sbi_state.started = (sbi_state.started & ~BIT(counter)) | (started ? BIT(counter) : 0);
    configure(reference, counter);
    reference_clear_flags(reference, BIT(counter));
    reference->flag_topics = 0;
    sbi_state.armed &= ~BIT(counter);
    if (started && !sbi_state.most)
        sbi_state.armed |= BIT(counter);
    else
        reference->maybe_flags |= BIT(counter);
}

static void returns(struct statement *statement, enum sbi_error error)
{
    statement->check = CHECK_ERROR;
    statement->low = (uint64_t)error;
}

static void apply_match(struct reference *reference, struct statement *statement,
                        struct prediction *prediction)
{
    uint32_t counter = lowest_bit(set_of(statement->arguments));
    uint64_t flags = statement->arguments[ARGUMENT_FLAGS];

    prediction->check_topics = ON(SBI_MATCH);
    prediction->plain_value = SBI_PMU_CFG_FLAG_SET_MINH;
    if (sbi_state.started & BIT(counter)) {
        returns(statement, SBI_ERR_NOT_SUPPORTED);
        return;
    }
    statement->check = CHECK_RETURN;
    statement->high = counter;
    sbi_state.configured |= BIT(counter);
    sbi_state.events[counter] = statement->arguments[ARGUMENT_EVENT];
    sbi_state.inhibits[counter] = flags & INHIBIT_FLAGS;
    if (flags & SBI_PMU_CFG_FLAG_CLEAR_VALUE)
        reference_write(reference, counter, 0);
    else
        reference_forget(reference, counter);
    set_started(reference, counter, flags & SBI_PMU_CFG_FLAG_AUTO_START);
}

static void apply_start_or_stop(struct reference *reference, struct statement *statement)
{
    bool starts = statement->target == FUNCTION_ID(START);
    uint64_t set = set_of(statement->arguments);
    uint64_t flags = statement->arguments[ARGUMENT_FLAGS];

    if (starts == !!(set & sbi_state.started)) {
        returns(statement, starts ? SBI_ERR_ALREADY_STARTED : SBI_ERR_ALREADY_STOPPED);
        return;
    }
    for_each_bit(counter, set) {
        if (starts && flags & SBI_PMU_START_SET_INIT_VALUE)
            reference_write(reference, counter, statement->arguments[ARGUMENT_VALUE]);
        set_started(reference, counter, starts);
    }
    if (!starts && flags & SBI_PMU_STOP_FLAG_RESET)
        sbi_state.configured &= ~set;
}

static void apply_call(struct reference *reference, struct statement *statement,
                       struct prediction *prediction)
{
    returns(statement, SBI_SUCCESS);
    prediction->check_topics = ON(SBI_STARTS_AND_STOPS);
    /* Firmware may withdraw a pending interrupt in any call. */
    sbi_state.owed = false;
    if (is_invalid(reference, statement->arguments) ||
        statement->arguments[ARGUMENT_FLAGS] & RESERVED_FLAG)
        returns(statement, SBI_ERR_INVALID_PARAM);
    else if (statement->target == FUNCTION_ID(CONFIG_MATCHING))
        apply_match(reference, statement, prediction);
    else
        apply_start_or_stop(reference, statement);
}

static void predict_scountovf(const struct reference *reference, struct statement *statement,
                              struct prediction *prediction)
{
    const struct pmu *pmu = reference->subject->pmu;
    uint64_t set = 0;
    uint64_t known = 0;

    predict_flags(reference, statement, sbi_state.started & pmu->present & ~pmu->no_overflow,
                  prediction);
    for_each_bit(counter, statement->mask) {
        known |= riscv_csr_bit(pmu, counter);
        set |= statement->low & BIT(counter) ? riscv_csr_bit(pmu, counter) : 0;
    }
    predict_bits(statement, set, known);
}

static void apply_count_read(struct reference *reference, struct statement *statement,
                             struct prediction *prediction)
{
    uint32_t counter = lowest_bit(counter_read_by(reference, statement->target));

    if (statement->level == LEVEL_USER &&
        !(sbi_state.user_reads & riscv_csr_bit(reference->subject->pmu, counter))) {
        predict_fault(statement, LEVEL_KERNEL);
        return;
    }
    predict_count(reference, counter, statement, prediction);
    if (is_firmware_counter(reference, counter))
        prediction->check_topics = ON(SBI_FIRMWARE_COUNTS);
}

void sbi_apply(struct reference *reference, struct statement *statement,
               struct prediction *prediction)
{
    if (statement->verb == VERB_CALL)
        apply_call(reference, statement, prediction);
    else if (statement->verb == VERB_WRITE)
        sbi_state.user_reads = statement->value;
    else if (statement->target == ID_SCOUNTOVF)
        predict_scountovf(reference, statement, prediction);
    else
        apply_count_read(reference, statement, prediction);
}

void sbi_overflow(struct reference *reference, uint32_t counter, enum overflow overflow)
{
    if (!reference->counters[counter].controls.interrupts)
        return;
    sbi_state.most++;
    sbi_state.owed |= overflow == OVERFLOW_CERTAIN && sbi_state.armed & BIT(counter);
    if (overflow != OVERFLOW_POSSIBLE)
        sbi_state.armed &= ~BIT(counter);
}

struct interrupt_bounds sbi_interrupts(const struct reference *reference)
{
    (void)reference;
    return (struct interrupt_bounds){sbi_state.owed, sbi_state.most, 0};
}

void sbi_unmasked(struct reference *reference, const struct interrupt_bounds *counted)
{
    if (!counted)
        return;
    sbi_state.owed = false;
    sbi_state.most = count_bits(reference->young);
    reference_undate(reference, UINT64_MAX);
}
