/*
 * Apple's PMU. Nothing documents it, so the reference promises only what Linux's driver relies on:
 * a count that reaches its top bit sets its bit in PMSR_EL1 and raises the FIQ, and rewriting the
 * count clears that bit. No step writes the top bit.
 */
#include "arch/aarch64/apple.h"
#include "tests/explore/aarch64/families.h"
#include "tests/explore/reference/draw.h"

#define ID_PMCR0 SYSREG_ID(3, 1, 15, 0, 0)
#define ID_PMCR1 SYSREG_ID(3, 1, 15, 1, 0)
#define ID_PMESR0 SYSREG_ID(3, 1, 15, 5, 0)
#define ID_PMESR1 SYSREG_ID(3, 1, 15, 6, 0)
#define ID_PMCR1_GUEST SYSREG_ID(3, 1, 15, 7, 2)
#define ID_PMSR SYSREG_ID(3, 1, 15, 13, 0)

#define ALL_COUNTERS low_bits(APPLE_COUNTERS)
#define FIRST_GENERAL 2
#define SELECTORS_PER_PMESR 4
#define PMCR0_BITS                                                                                 \
    (PMCR0_CNT_ENABLE(ALL_COUNTERS) | PMCR0_PMI_ENABLE(ALL_COUNTERS) | PMCR0_IMODE_FIQ)
#define FILTER_BITS(counters) (PMCR1_COUNT_A64_EL0(counters) | PMCR1_COUNT_A64_EL1(counters))

static struct apple {
    uint64_t pmcr0, filter, guest_filter, selectors[2];
    bool mode_unknown;  /* the handler, which turns IMODE off, may have run */
    bool may_be_active; /* PMCR0_EL1.IACT */
    uint64_t owed, uncounted;
} apple;

static uint64_t event_of(const struct pmu *pmu, uint32_t counter)
{
    uint32_t number = counter - FIRST_GENERAL;

    if (counter < FIRST_GENERAL)
        return pmu->events[counter == APPLE_CYCLE_COUNTER ? EVENT_CYCLES : EVENT_INSTRUCTIONS]
            .config;
    return apple.selectors[number / SELECTORS_PER_PMESR] >> number % SELECTORS_PER_PMESR * 8 & 0xff;
}

static void reconfigure(struct reference *reference)
{
    const struct subject *subject = reference->subject;
    uint64_t lower = subject->top == LEVEL_HYP ? apple.guest_filter : apple.filter;

    for_each_bit(counter, subject->counters) {
        uint64_t user = PMCR1_COUNT_A64_EL0(BIT(counter));
        uint64_t kernel = PMCR1_COUNT_A64_EL1(BIT(counter));
        uint64_t event = event_of(subject->pmu, counter);

        /* Which of the two filters an EL0 without a host kernel obeys is not known. */
        reference_configure(
            reference, counter,
            (struct controls){
                .source = (uint8_t)reference_source(subject->pmu, counter, event),
                .levels = (uint8_t)((apple.filter & lower & user ? level_bit(LEVEL_USER) : 0) |
                                    (lower & kernel ? level_bit(LEVEL_KERNEL) : 0) |
                                    (apple.filter & kernel ? level_bit(subject->top) : 0)),
                .maybe_levels = (apple.filter | lower) & user ? (uint8_t)level_bit(LEVEL_USER) : 0,
                .enabled = apple.pmcr0 & PMCR0_CNT_ENABLE(BIT(counter)),
                .interrupts = apple.pmcr0 & PMCR0_PMI_ENABLE(BIT(counter)),
                .overflow_width = (uint8_t)subject->pmu->counters[counter].width,
                .event = event,
            });
    }
}

static void probe(struct subject *subject)
{
    subject->writes_need_barrier = true;
}

static void reset(struct reference *reference)
{
    apple = (struct apple){.pmcr0 = PMCR0_ALLOW_CNT_EN_EL0 | PMCR0_IMODE_FIQ};
    for_each_bit(counter, reference->subject->counters)
        reference->counters[counter].mask = reference->counters[counter].mask * 2 + 1;
    reconfigure(reference);
}

static uint64_t classify(const struct reference *reference, const struct statement *statement)
{
    (void)reference;
    if (statement->verb == VERB_WRITE && statement->target == ID_PMCR0 &&
        (statement->value & ~PMCR0_BITS) != PMCR0_ALLOW_CNT_EN_EL0)
        return UNDEFINED;
    return statement->level == LEVEL_USER ? ON(READER) : 0;
}

static uint64_t *control_of(uint64_t id)
{
    return id == ID_PMCR0         ? &apple.pmcr0
           : id == ID_PMCR1       ? &apple.filter
           : id == ID_PMCR1_GUEST ? &apple.guest_filter
                                  : &apple.selectors[id == ID_PMESR1];
}

static void write_control(struct reference *reference, const struct statement *statement)
{
    *control_of(statement->target) = statement->value;
    if (statement->target == ID_PMCR0) {
        apple.mode_unknown = false;
        apple.may_be_active =
            reference->young || statement->value & PMCR0_PMI_ENABLE(reference->maybe_flags);
        apple.owed = 0;
        reference_undate(reference, UINT64_MAX);
    }
    reconfigure(reference);
}

static void apply(struct reference *reference, struct statement *statement,
                  struct prediction *prediction)
{
    uint32_t counter = statement->slot;
    uint64_t id = statement->target;

    if (counter != NO_SLOT && statement->verb == VERB_WRITE) {
        reference_write(reference, counter,
                        statement->value & reference->subject->pmu->counters[counter].mask);
        reference_clear_flags(reference, BIT(counter));
        apple.owed &= ~BIT(counter);
    } else if (counter != NO_SLOT) {
        predict_count(reference, counter, statement, prediction);
    } else if (statement->verb == VERB_WRITE) {
        write_control(reference, statement);
    } else if (id == ID_PMSR) {
        predict_flags(reference, statement, ALL_COUNTERS, prediction);
    } else {
        predict_bits(statement, *control_of(id),
                     id == ID_PMCR0 ? PMCR0_BITS & ~(apple.mode_unknown ? PMCR0_IMODE : 0)
                     : id == ID_PMCR1 || id == ID_PMCR1_GUEST ? FILTER_BITS(ALL_COUNTERS)
                                                              : UINT32_MAX);
        prediction->check_topics = ON(CONTROL_HOLDS);
    }
}

static bool may_deliver(void)
{
    return apple.pmcr0 & PMCR0_IMODE;
}

static void overflow(struct reference *reference, uint32_t counter, enum overflow kind)
{
    if (!reference->counters[counter].controls.interrupts)
        return;
    apple.may_be_active = true;
    if (kind == OVERFLOW_CERTAIN && may_deliver() && !apple.mode_unknown)
        apple.owed |= BIT(counter);
}

static struct interrupt_bounds interrupts(const struct reference *reference)
{
    (void)reference;
    return (struct interrupt_bounds){apple.owed != 0,
                                     apple.uncounted + (apple.may_be_active && may_deliver()), 0};
}

static void unmasked(struct reference *reference, const struct interrupt_bounds *counted)
{
    bool may_have_come = apple.may_be_active && may_deliver();

    (void)reference;
    apple.uncounted = counted ? 0 : apple.uncounted + may_have_come;
    apple.mode_unknown |= may_have_come;
    if (counted)
        apple.owed = 0;
}

static uint32_t visible(const struct reference *reference, uint64_t counters, uint64_t *ids)
{
    static const uint64_t controls[] = {ID_PMSR, ID_PMCR0, ID_PMCR1, ID_PMESR0, ID_PMESR1};
    uint32_t count = 0;

    for_each_bit(counter, counters)
        ids[count++] = apple_count_id(counter);
    for (size_t at = 0; at < ARRAY_SIZE(controls); at++)
        ids[count++] = controls[at];
    if (reference->subject->top == LEVEL_HYP)
        ids[count++] = ID_PMCR1_GUEST;
    return count;
}

static bool write_count(struct draw *draw, struct statement *statement)
{
    make_count_write(draw, statement, apple_count_id(draw->counter));
    if (!statement->negative)
        statement->value &= draw->reference->subject->pmu->counters[draw->counter].mask;
    return true;
}

static bool read_count(struct draw *draw, struct statement *statement)
{
    make_read(statement, apple_count_id(draw->counter));
    if (draw->lower_levels)
        statement->level = LEVEL_USER;
    return true;
}

static bool change_event(struct draw *draw, struct statement *statement)
{
    const struct pmu_event *event = draw_event(draw);
    uint32_t number = draw->counter - FIRST_GENERAL;
    uint32_t shift = number % SELECTORS_PER_PMESR * 8;
    uint64_t id = number < SELECTORS_PER_PMESR ? ID_PMESR0 : ID_PMESR1;

    return draw->counter >= FIRST_GENERAL && event &&
           make_write(statement, id,
                      (*control_of(id) & ~(UINT64_C(0xff) << shift)) |
                          (one_in(draw, 16) ? 0 : event->config << shift));
}

static bool write_filter(struct draw *draw, struct statement *statement, uint64_t id)
{
    uint64_t counter = BIT(draw->counter);
    uint32_t levels = draw_levels(draw);
    enum level kernel = id == ID_PMCR1 ? draw->reference->subject->top : LEVEL_KERNEL;

    return make_write(statement, id,
                      (*control_of(id) & ~FILTER_BITS(counter)) |
                          (levels & level_bit(LEVEL_USER) ? PMCR1_COUNT_A64_EL0(counter) : 0) |
                          (levels & level_bit(kernel) ? PMCR1_COUNT_A64_EL1(counter) : 0));
}

static bool change_filter(struct draw *draw, struct statement *statement)
{
    return write_filter(draw, statement, ID_PMCR1);
}

static bool change_guest_filter(struct draw *draw, struct statement *statement)
{
    return draw->reference->subject->top == LEVEL_HYP &&
           write_filter(draw, statement, ID_PMCR1_GUEST);
}

static bool enable(struct draw *draw, struct statement *statement)
{
    uint64_t counters = draw_counters(draw);

    return (!(apple.pmcr0 & PMCR0_CNT_ENABLE(BIT(draw->counter))) || apple.mode_unknown) &&
           make_write(statement, ID_PMCR0, apple.pmcr0 | PMCR0_CNT_ENABLE(counters));
}

static bool disable(struct draw *draw, struct statement *statement)
{
    uint64_t counters = draw_counters(draw);

    return make_write(statement, ID_PMCR0, apple.pmcr0 & ~PMCR0_CNT_ENABLE(counters));
}

static bool toggle_interrupt(struct draw *draw, struct statement *statement)
{
    return make_write(statement, ID_PMCR0, apple.pmcr0 ^ PMCR0_PMI_ENABLE(BIT(draw->counter)));
}

static bool toggle_mode(struct draw *draw, struct statement *statement)
{
    return (!may_deliver() || one_in(draw, 4)) &&
           make_write(statement, ID_PMCR0, apple.pmcr0 ^ PMCR0_IMODE_FIQ);
}

static const struct move moves[] = {
    {write_count, 24, 4},     {change_event, 6, 7},
    {change_filter, 5, 7},    {change_guest_filter, 5, 7},
    {toggle_interrupt, 5, 5}, {enable, 20, 7},
    {disable, 6, 0},          {toggle_mode, 8, 0},
    {read_count, 5, 0},
};

const struct family apple_family = {
    .probe = probe,
    .reset = reset,
    .classify = classify,
    .apply = apply,
    .overflow = overflow,
    .interrupts = interrupts,
    .unmasked = unmasked,
    .visible = visible,
    .moves = moves,
    .move_count = ARRAY_SIZE(moves),
};
