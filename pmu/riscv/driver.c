#include "arch/fault.h"
#include "arch/wait.h"
#include "pmu/riscv/riscv.h"

#define RAW_EVENT_BITS 48

static void note_result(struct riscv_counter *counter, int64_t error)
{
    if (error)
        counter->error = error;
}

static uint64_t riscv_read(const struct pmu *pmu, uint32_t counter)
{
    const struct riscv_state *state = riscv_state(pmu);
    uint32_t serving = state->counters[counter].serving;
    uint64_t value;

    if (state->closed_until_matched && state->written & BIT(counter))
        return state->counters[counter].value;
    value =
        serving == counter ? riscv_read_csr(pmu, counter) : sbi_pmu(COUNTER_FW_READ, serving).value;

    return state->written & BIT(counter) ? state->counters[counter].value : value;
}

static uint64_t flagged_now(const struct pmu *pmu)
{
    const struct riscv_state *state = riscv_state(pmu);
    uint64_t flags = pmu->features & PMU_OVERFLOW_FLAGS ? csr_read(CSR_SCOUNTOVF) : 0;
    uint64_t counters = 0;

    for_each_bit(counter, state->watched & ~pmu->no_overflow) {
        if (flags & riscv_csr_bit(pmu, counter) && state->counters[counter].serving == counter)
            counters |= BIT(counter);
    }
    return counters;
}

static void keep_value(const struct pmu *pmu, uint32_t counter)
{
    riscv_state(pmu)->counters[counter].value = riscv_read(pmu, counter);
    riscv_state(pmu)->written |= BIT(counter);
}

static void unmatch(const struct pmu *pmu, uint32_t counter)
{
    struct riscv_state *state = riscv_state(pmu);

    if (!(state->matched & BIT(counter)))
        return;
    /* Nothing promises that a count outlives its event. */
    keep_value(pmu, counter);
    state->flagged_earlier |= flagged_now(pmu) & BIT(counter);
    riscv_release(pmu, state->counters[counter].serving);
    state->counters[counter].serving = counter;
    state->matched &= ~BIT(counter);
    state->watched &= ~BIT(counter);
}

static void match(const struct pmu *pmu, uint32_t index)
{
    struct riscv_state *state = riscv_state(pmu);
    struct riscv_counter *counter = &state->counters[index];
    uint64_t set =
        counter->event_idx >= SBI_PMU_TYPE_FIRMWARE ? state->firmware_counters : BIT(index);
    struct sbiret result = sbi_pmu(COUNTER_CONFIG_MATCHING, 0, set, counter->flags,
                                   counter->event_idx, counter->event_data);

    if (!result.error && (result.value >= PMU_MAX_COUNTERS || !(set & BIT(result.value))))
        result.error = SBI_ERR_NOT_SUPPORTED;
    note_result(counter, result.error);
    if (result.error)
        return;
    counter->serving = (uint32_t)result.value;
    state->matched |= BIT(index);
}

/*
 * As under Linux, a counter holds its event only while it is needed: some implementations serve
 * an event on one counter at a time. control.sbi_shared_event reports those.
 */
static void take_event(const struct pmu *pmu, uint32_t counter, uint64_t gated)
{
    const struct riscv_state *state = riscv_state(pmu);

    for_each_bit(other, state->matched & ~gated & ~state->running) {
        if (pmu->counters[other].kind == COUNTER_GENERAL &&
            pmu->counters[other].control == pmu->counters[counter].control)
            unmatch(pmu, other);
    }
    match(pmu, counter);
}

/* One by one and always with a value, so that every window has the same overhead. */
static void start_counters(const struct pmu *pmu, uint64_t counters)
{
    struct riscv_state *state = riscv_state(pmu);
    uint64_t pending;

    for_each_bit(counter, counters & state->programmed) {
        keep_value(pmu, counter);
        if (!(state->matched & BIT(counter)))
            take_event(pmu, counter, counters);
    }
    counters &= state->matched & ~state->running;
    state->flagged_earlier |= flagged_now(pmu) & counters;
    /* Firmware leaves OF set while the interrupt is pending, even for another counter. */
    pending = csr_read(sip) & INTERRUPT_LCOFI;
    csr_clear(sip, pending);
    state->written &= ~counters;
    state->running |= counters;
    state->watched |= counters;
    for_each_bit(index, counters) {
        struct riscv_counter *counter = &state->counters[index];

        note_result(counter, sbi_pmu(COUNTER_START, counter->serving, 1,
                                     SBI_PMU_START_SET_INIT_VALUE, counter->value)
                                 .error);
    }
    csr_set(sip, pending);
}

static void stop_counters(const struct pmu *pmu, uint64_t counters)
{
    struct riscv_state *state = riscv_state(pmu);
    uint64_t stopped = counters & state->running;

    for_each_bit(index, stopped) {
        struct riscv_counter *counter = &state->counters[index];

        state->running &= ~BIT(index);
        note_result(counter, sbi_pmu(COUNTER_STOP, counter->serving, 1, 0).error);
    }
    /* A hart without mcountinhibit cannot stop these. control.sbi_stop_holds reports that. */
    for_each_bit(counter, stopped & pmu->free_running)
        keep_value(pmu, counter);
    if (stopped & pmu->free_running && !state->has_stopped) {
        uint32_t serving = state->counters[lowest_bit(stopped & pmu->free_running)].serving;

        state->has_stopped = true;
        state->stops_twice = sbi_pmu(COUNTER_STOP, serving, 1, 0).error == SBI_SUCCESS;
    }
}

static void riscv_gate(const struct pmu *pmu, uint64_t counters, struct gate *gate)
{
    *gate = (struct gate){pmu, counters, start_counters, stop_counters};
}

static void riscv_write(struct pmu *pmu, uint32_t counter, uint64_t value)
{
    struct riscv_state *state = riscv_state(pmu);
    uint64_t running = state->running & BIT(counter);

    stop_counters(pmu, running);
    state->counters[counter].value = value & pmu->counters[counter].mask;
    state->written |= BIT(counter);
    start_counters(pmu, running);
}

/* Whether a counter interrupts is not S-mode's choice: starting it clears OF. */
static void riscv_program(struct pmu *pmu, uint32_t index, const struct pmu_setup *setup)
{
    struct riscv_state *state = riscv_state(pmu);
    struct riscv_counter *counter = &state->counters[index];
    uint64_t running = state->running & BIT(index);
    uint64_t config = setup->event->config;

    stop_counters(pmu, running);
    unmatch(pmu, index);
    pmu->counters[index].control = config;
    counter->error = SBI_SUCCESS;
    counter->event_data = 0;
    if (config & CONFIG_FIRMWARE_EVENT) {
        counter->event_idx = SBI_PMU_TYPE_FIRMWARE | field(config, 15, 0);
    } else if (setup->event->meaning != EVENT_OTHER) {
        counter->event_idx = config;
    } else {
        counter->event_idx = config >> RAW_EVENT_BITS ? SBI_PMU_TYPE_RAW_V2 : SBI_PMU_TYPE_RAW;
        counter->event_data = config;
    }
    counter->flags = SBI_PMU_CFG_FLAG_SET_MINH |
                     (setup->levels & level_bit(LEVEL_USER) ? 0 : SBI_PMU_CFG_FLAG_SET_UINH) |
                     (setup->levels & level_bit(LEVEL_KERNEL) ? 0 : SBI_PMU_CFG_FLAG_SET_SINH);
    state->programmed |= BIT(index);
    start_counters(pmu, running);
}

static uint64_t riscv_overflowed(const struct pmu *pmu)
{
    return flagged_now(pmu) | riscv_state(pmu)->flagged_earlier;
}

/* OF itself is cleared by the next start, which a counter needs before it can overflow again. */
static void riscv_acknowledge(struct pmu *pmu, uint64_t counters)
{
    struct riscv_state *state = riscv_state(pmu);

    state->flagged_earlier &= ~counters;
    state->watched &= ~(counters & (flagged_now(pmu) | ~state->running));
    /* While one runs, a pending interrupt may be for an overflow that has just happened. */
    if (!(state->running & state->watched) && !riscv_overflowed(pmu))
        csr_clear(sip, INTERRUPT_LCOFI);
}

/*
 * QEMU keeps what is left of a long period, and spends the counter's next overflow on it.
 * overflow.after_counting reports that, and this overflow keeps it from the cases that follow.
 */
static void use_up_old_period(const struct pmu *pmu, uint32_t counter, uint64_t event_idx)
{
    sbi_pmu(COUNTER_CONFIG_MATCHING, counter, 1, 0, event_idx);
    sbi_pmu(COUNTER_START, counter, 1, SBI_PMU_START_SET_INIT_VALUE,
            -pmu->min_period & pmu->counters[counter].mask);
    spin(4 * pmu->min_period);
    riscv_release(pmu, counter);
    csr_clear(sip, INTERRUPT_LCOFI);
}

/* Starting it afresh also ends an old period that an implementation may still be timing. */
static void zero_counter(const struct pmu *pmu, uint32_t counter)
{
    const struct pmu_event *event = pmu_reference_event(pmu, counter);
    uint64_t inhibited =
        SBI_PMU_CFG_FLAG_SET_MINH | SBI_PMU_CFG_FLAG_SET_SINH | SBI_PMU_CFG_FLAG_SET_UINH;

    if (!event || riscv_state(pmu)->closed_until_matched || !riscv_read_csr(pmu, counter))
        return;
    if (!(pmu->no_overflow & BIT(counter)))
        use_up_old_period(pmu, counter, event->config);
    sbi_pmu(COUNTER_CONFIG_MATCHING, counter, 1, inhibited, event->config);
    sbi_pmu(COUNTER_START, counter, 1, SBI_PMU_START_SET_INIT_VALUE, 0);
    riscv_release(pmu, counter);
}

/* It trusts none of its own records, since the conformance cases call the SBI themselves. */
static void riscv_reset(struct pmu *pmu)
{
    struct riscv_state *state = riscv_state(pmu);

    for_each_bit(counter, pmu->present | state->firmware_counters) {
        riscv_release(pmu, counter);
        state->counters[counter] = (struct riscv_counter){.serving = counter};
        pmu->counters[counter].control = 0;
    }
    /* Not in the probe, which has to leave firmware's counters running. */
    if (!state->knows_events)
        riscv_find_events(pmu);
    state->knows_events = true;
    for_each_bit(counter, pmu_counters_of_kind(pmu, COUNTER_GENERAL))
        zero_counter(pmu, counter);
    state->programmed = state->matched = state->running = state->watched = state->flagged_earlier =
        0;
    state->written = pmu->present;
    csr_clear(sip, INTERRUPT_LCOFI);
    csr_write(scounteren, UINT32_MAX);
}

static void riscv_save(struct pmu *pmu)
{
    riscv_state(pmu)->scounteren_at_entry = csr_read(scounteren);
    for_each_bit(counter, pmu->present)
        pmu->saved[counter].value = riscv_read_csr(pmu, counter);
    riscv_state(pmu)->closed_until_matched = access_faulted(NULL);
}

/* The SBI does not tell a counter's event, so only cycle and instret can be started again. */
static void riscv_restore(struct pmu *pmu)
{
    pmu_reset(pmu);
    for_each_bit(counter, pmu->running_at_entry & pmu->free_running) {
        sbi_pmu(COUNTER_CONFIG_MATCHING, counter, 1, 0,
                pmu->counters[counter].kind == COUNTER_CYCLE ? SBI_PMU_HW_CPU_CYCLES
                                                             : SBI_PMU_HW_INSTRUCTIONS);
        sbi_pmu(COUNTER_START, counter, 1, SBI_PMU_START_SET_INIT_VALUE, pmu->saved[counter].value);
    }
    csr_write(scounteren, riscv_state(pmu)->scounteren_at_entry);
}

static const char *riscv_freeze_on_overflow(struct pmu *pmu)
{
    (void)pmu;
    return "RISC-V counters do not freeze on overflow";
}

static struct phrase riscv_describe_control(const struct pmu *pmu, uint32_t index)
{
    const struct riscv_counter *counter = &riscv_state(pmu)->counters[index];
    struct phrase text =
        phrase("event_idx=0x%lx, config_flags=0x%lx", counter->event_idx, counter->flags);

    if (counter->event_data)
        format_append(text.text, sizeof(text.text), ", event_data=0x%lx", counter->event_data);
    if (counter->error)
        format_append(text.text, sizeof(text.text), ", %s", sbi_error_name(counter->error).text);
    return text;
}

static struct phrase riscv_describe_status(const struct pmu *pmu)
{
    if (!(pmu->features & PMU_OVERFLOW_FLAGS))
        return phrase("no scountovf");
    return phrase("scountovf=0x%lx, sip=0x%lx", csr_read(CSR_SCOUNTOVF), csr_read(sip));
}

static const char *riscv_event_denied_by(const struct pmu *pmu, uint32_t counter)
{
    return riscv_state(pmu)->counters[counter].error ? "the SBI" : NULL;
}

const struct pmu_driver riscv_driver = {
    .name = "riscv",
    .family = FAMILY_RISCV,
    .probe = riscv_enumerate,
    .save = riscv_save,
    .restore = riscv_restore,
    .reset = riscv_reset,
    .program = riscv_program,
    .gate = riscv_gate,
    .read = riscv_read,
    .write = riscv_write,
    .overflowed = riscv_overflowed,
    .acknowledge = riscv_acknowledge,
    .freeze_on_overflow = riscv_freeze_on_overflow,
    .event_denied_by = riscv_event_denied_by,
    .describe_control = riscv_describe_control,
    .describe_status = riscv_describe_status,
};

PMU_DRIVER(riscv_driver);
