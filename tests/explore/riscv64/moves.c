/* The steps that the SBI's PMU extension offers. */
#include "tests/explore/riscv64/sbi.h"

/* Under a hypervisor, a call may spend this much in the host's perf subsystem. */
#define FIRMWARE_INSTRUCTIONS 200000
#define MOST_TIMER_CALLS 5
#define FIRMWARE_COUNTERS_USED 2

static void probe(struct subject *subject)
{
    const struct pmu *pmu = subject->pmu;
    uint64_t firmware = sbi_has(SBI_EXT_TIME) ? riscv_state(pmu)->firmware_counters : 0;
    uint64_t usable = 0;

    for_each_bit(counter, pmu->present)
        usable |= pmu_reference_event(pmu, counter) ? BIT(counter) : 0;
    /* Firmware never lets go of cycle and instret, so their state after a reset is not known. */
    subject->in_play = usable & ~pmu->free_running;
    for (uint32_t used = 0; used < FIRMWARE_COUNTERS_USED && firmware; used++) {
        subject->in_play |= BIT(lowest_bit(firmware));
        firmware &= firmware - 1;
    }
    subject->counters = subject->in_play;
    subject->firmware_cost = FIRMWARE_INSTRUCTIONS;
}

/* The same set can be given with any base up to its first counter. */
static bool call(struct draw *draw, struct statement *statement, uint64_t function, uint64_t set,
                 uint64_t flags)
{
    uint32_t base = one_in(draw, 2) ? lowest_bit(set) : draw_below(draw, lowest_bit(set) + 1);

    base = one_in(draw, 2) ? 0 : base;
    *statement = statement_of(VERB_CALL, function, 0);
    statement->arguments[ARGUMENT_BASE] = base;
    statement->arguments[ARGUMENT_MASK] = set >> base;
    statement->arguments[ARGUMENT_FLAGS] = flags;
    statement->arguments[ARGUMENT_EVENT] = statement->arguments[ARGUMENT_EVENT + 1] = 0;
    return set;
}

static bool match_with(struct draw *draw, struct statement *statement, uint64_t flags,
                       uint64_t event)
{
    flags |= (one_in(draw, 3) ? 0 : SBI_PMU_CFG_FLAG_CLEAR_VALUE) |
             (one_in(draw, 4) ? SBI_PMU_CFG_FLAG_AUTO_START : 0);
    call(draw, statement, FUNCTION_ID(CONFIG_MATCHING), BIT(draw->counter), flags);
    statement->arguments[ARGUMENT_EVENT] = event;
    return true;
}

static bool match(struct draw *draw, struct statement *statement)
{
    const struct pmu_event *event = draw_event(draw);
    uint32_t levels = draw_levels(draw);

    if (sbi_state.started & BIT(draw->counter) && !one_in(draw, 16))
        return false;
    if (is_firmware_counter(draw->reference, draw->counter))
        return match_with(draw, statement, 0, SBI_PMU_FW_SET_TIMER);
    return match_with(draw, statement,
                      SBI_PMU_CFG_FLAG_SET_MINH |
                          (levels & level_bit(LEVEL_USER) ? 0 : SBI_PMU_CFG_FLAG_SET_UINH) |
                          (levels & level_bit(LEVEL_KERNEL) ? 0 : SBI_PMU_CFG_FLAG_SET_SINH),
                      event->config);
}

static bool match_again(struct draw *draw, struct statement *statement)
{
    return match_with(draw, statement,
                      SBI_PMU_CFG_FLAG_SKIP_MATCH | sbi_state.inhibits[draw->counter],
                      sbi_state.events[draw->counter]);
}

static bool start_at_value(struct draw *draw, struct statement *statement)
{
    call(draw, statement, FUNCTION_ID(START), BIT(draw->counter), SBI_PMU_START_SET_INIT_VALUE);
    statement->arguments[ARGUMENT_VALUE] =
        draw_count(draw) & draw->reference->counters[draw->counter].mask;
    return true;
}

static bool resume(struct draw *draw, struct statement *statement)
{
    return call(draw, statement, FUNCTION_ID(START),
                draw_counters(draw) & sbi_state.configured & ~sbi_state.started, 0);
}

static bool stop(struct draw *draw, struct statement *statement)
{
    return call(draw, statement, FUNCTION_ID(STOP), draw_counters(draw) & sbi_state.started, 0);
}

static bool release(struct draw *draw, struct statement *statement)
{
    return call(draw, statement, FUNCTION_ID(STOP), draw_counters(draw) & sbi_state.started,
                SBI_PMU_STOP_FLAG_RESET);
}

static bool repeat_call(struct draw *draw, struct statement *statement)
{
    return call(draw, statement,
                sbi_state.started & BIT(draw->counter) ? FUNCTION_ID(START) : FUNCTION_ID(STOP),
                BIT(draw->counter), 0);
}

static bool call_illegally(struct draw *draw, struct statement *statement)
{
    call(draw, statement,
         sbi_state.started & BIT(draw->counter) ? FUNCTION_ID(STOP) : FUNCTION_ID(START),
         BIT(draw->counter), 0);
    if (one_in(draw, 2)) {
        statement->arguments[ARGUMENT_FLAGS] = RESERVED_FLAG;
        return true;
    }
    statement->arguments[ARGUMENT_BASE] =
        riscv_state(draw->reference->subject->pmu)->counter_count + draw_below(draw, 2);
    statement->arguments[ARGUMENT_MASK] = 1;
    return true;
}

static bool cause_firmware_events(struct draw *draw, struct statement *statement)
{
    *statement = statement_of(VERB_RUN, 0, 1 + draw_below(draw, MOST_TIMER_CALLS));
    statement->workload = WORK_TIMER_CALLS;
    return is_firmware_counter(draw->reference, draw->counter);
}

static bool read_count(struct draw *draw, struct statement *statement)
{
    make_read(statement, sbi_count_id(draw->reference, draw->counter));
    if (draw->lower_levels && !is_firmware_counter(draw->reference, draw->counter))
        statement->level = LEVEL_USER;
    return true;
}

static bool toggle_user_reads(struct draw *draw, struct statement *statement)
{
    return draw->lower_levels && !is_firmware_counter(draw->reference, draw->counter) &&
           make_write(statement, ID_SCOUNTEREN,
                      sbi_state.user_reads ^
                          riscv_csr_bit(draw->reference->subject->pmu, draw->counter));
}

/* A counter with no event need not be readable. */
static uint32_t visible(const struct reference *reference, uint64_t counters, uint64_t *ids)
{
    uint32_t count = 0;

    for_each_bit(counter, counters & sbi_state.configured)
        ids[count++] = sbi_count_id(reference, counter);
    if (reference->subject->pmu->features & PMU_OVERFLOW_FLAGS)
        ids[count++] = ID_SCOUNTOVF;
    return count;
}

static const struct move moves[] = {
    {match, 30, 8},
    {start_at_value, 40, 6},
    {match_again, 3, 0},
    {resume, 12, 0},
    {stop, 20, 0},
    {release, 5, 0},
    {repeat_call, 2, 0},
    {call_illegally, 2, 0},
    {cause_firmware_events, 20, 0},
    {read_count, 5, 0},
    {toggle_user_reads, 2, 0},
};

const struct family *family_of(const struct pmu *pmu)
{
    static const struct family sbi = {
        .probe = probe,
        .reset = sbi_reset,
        .classify = sbi_classify,
        .apply = sbi_apply,
        .overflow = sbi_overflow,
        .interrupts = sbi_interrupts,
        .unmasked = sbi_unmasked,
        .visible = visible,
        .moves = moves,
        .move_count = ARRAY_SIZE(moves),
    };

    (void)pmu;
    return &sbi;
}
