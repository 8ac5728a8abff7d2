/* What each statement does to the reference, in the same order as tests/script/session.c. */
#include "tests/explore/reference/counting.h"

#include "lib/string.h"

/* Bounds, in instructions, for code that is not a workload. */
#define STATEMENT_COST 500
#define CHANGE_OF_LEVEL_COST 24
#define LOWER_ACCESS_COST 200
#define HANDLER_COST 4000
#define EXIT_ITERATION_COST 64

/* An interrupt is late once it takes this many times what it takes on an idle PMU, and then some.
 */
#define PATIENCE_FACTOR 16
#define PATIENCE_EXTRA 8000

void predict_bits(struct statement *statement, uint64_t value, uint64_t mask)
{
    statement->check = mask ? CHECK_BITS : CHECK_NOTHING;
    statement->low = value & mask;
    statement->mask = mask;
}

void predict_fault(struct statement *statement, enum level taken_to)
{
    statement->check = CHECK_FAULT;
    statement->fault_level = (uint8_t)taken_to;
    statement->low = statement->mask = 0;
}

enum source reference_source(const struct pmu *pmu, uint32_t counter, uint64_t config)
{
    static const enum source sources[] = {[EVENT_INSTRUCTIONS] = SOURCE_INSTRUCTIONS,
                                          [EVENT_BRANCHES] = SOURCE_BRANCHES,
                                          [EVENT_CYCLES] = SOURCE_CYCLES};

    for (uint32_t meaning = 0; meaning < ARRAY_SIZE(sources); meaning++) {
        const struct pmu_event *event = &pmu->events[meaning];

        if (event->counters & BIT(counter) && event->config == config &&
            !(pmu->dead_events & BIT(meaning)) &&
            !(meaning == EVENT_BRANCHES && pmu->features & PMU_JUMPS_UNSPECIFIED))
            return sources[meaning];
    }
    return SOURCE_UNKNOWN;
}

void reference_reset(struct reference *reference, const struct subject *subject)
{
    memset(reference, 0, offsetof(struct reference, counters));
    reference->subject = subject;
    reference->unsettled = true;
    for_each_bit(index, subject->counters)
        reference->counters[index] = (struct reference_counter){
            .mask = subject->pmu->counters[index].mask,
            .controls.overflow_width = (uint8_t)subject->pmu->counters[index].width};
    subject->family->reset(reference);
    for_each_bit(index, subject->counters)
        reference->counters[index].topics = ON(COUNT_HOLDS);
}

static void pass_unknown(struct reference *reference, enum level level, uint64_t instructions)
{
    if (reference->enabled)
        reference_pass(reference, &(struct stretch){level, .slack = instructions});
}

static void pass_workload(struct reference *reference, enum level level,
                          const struct workload *workload, uint64_t iterations)
{
    reference_pass(reference, &(struct stretch){
                                  level, iterations * workload->per_iteration[TALLY_INSTRUCTIONS],
                                  iterations * workload->per_iteration[TALLY_BRANCHES],
                                  .slack = CHANGE_OF_LEVEL_COST});
}

/* The code on one side of a statement's effect, at its level and each one above. */
static void pass_harness(struct reference *reference, const struct statement *statement)
{
    const struct subject *subject = reference->subject;

    if (!reference->enabled)
        return;
    if (statement->level < subject->top) {
        for (enum level level = (enum level)statement->level; level < subject->top; level++)
            pass_unknown(reference, level,
                         statement->verb == VERB_RUN ? CHANGE_OF_LEVEL_COST : LOWER_ACCESS_COST);
    }
    pass_unknown(reference, subject->top,
                 statement->level < subject->top || statement->check == CHECK_FAULT
                     ? HANDLER_COST
                     : STATEMENT_COST);
    if (subject->firmware_cost)
        pass_unknown(reference, LEVEL_HYP, subject->firmware_cost);
}

static void pass_settling(struct reference *reference)
{
    if (reference->unsettled)
        pass_workload(reference, reference->subject->top, &workload_plain,
                      plain_iterations(reference->subject->settle));
}

static void apply_run(struct reference *reference, const struct statement *statement)
{
    const struct subject *subject = reference->subject;
    enum level level = level_of(reference, statement);
    uint64_t iterations = statement->value;

    if (statement->unmasked)
        pass_settling(reference);
    pass_harness(reference, statement);
    if (statement->workload < WORK_EXITS) {
        pass_workload(reference, level, script_workload(statement->workload), iterations);
    } else {
        reference_pass(reference,
                       &(struct stretch){level, iterations * script_exit_instructions, iterations,
                                         .slack = iterations * EXIT_ITERATION_COST});
        if (subject->firmware_cost)
            pass_unknown(reference, LEVEL_HYP, iterations * subject->firmware_cost);
    }
    if (statement->workload == WORK_TIMER_CALLS)
        reference_increment(reference, level, UINT64_MAX, iterations);
    if (statement->unmasked) {
        pass_unknown(reference, subject->top, HANDLER_COST);
        subject->family->unmasked(reference, NULL);
    }
}

static void apply_interrupts(struct reference *reference, struct statement *statement,
                             struct prediction *prediction)
{
    const struct subject *subject = reference->subject;
    struct interrupt_bounds bounds;

    pass_settling(reference);
    bounds = subject->family->interrupts(reference);
    statement->value =
        bounds.least ? PATIENCE_FACTOR * subject->settle + PATIENCE_EXTRA : subject->settle;
    pass_workload(reference, subject->top, &workload_plain,
                  plain_iterations(statement->value / (bounds.least ? LINGER_DIVISOR : 1)));
    pass_unknown(reference, subject->top, HANDLER_COST + (bounds.least ? 2 * statement->value : 0));
    pass_harness(reference, statement);
    bounds.most = subject->family->interrupts(reference).most;
    subject->family->unmasked(reference, &bounds);
    statement->check = CHECK_RANGE;
    statement->low = bounds.least;
    statement->high = bounds.most;
    prediction->check_topics = bounds.topics | (bounds.least ? ON(INTERRUPT) : ON(NO_INTERRUPT)) |
                               (reference->flag_topics & ON(NEW_PERIOD));
}

static const struct held *held_register(const struct subject *subject, uint64_t id)
{
    for (uint32_t at = 0; at < subject->held_count; at++) {
        if (subject->held[at].id == id)
            return &subject->held[at];
    }
    return NULL;
}

static void apply_held(struct reference *reference, const struct held *held,
                       struct statement *statement, struct prediction *prediction)
{
    size_t at = (size_t)(held - reference->subject->held);

    if (statement->verb == VERB_WRITE) {
        reference->held[at] = statement->value;
        reference->held_known |= BIT(at);
    } else if (reference->held_known & BIT(at)) {
        predict_bits(statement, reference->held[at], held->bits);
        prediction->check_topics = ON(CONTROL_HOLDS);
    }
}

uint64_t reference_classify(const struct reference *reference, const struct statement *statement)
{
    const struct subject *subject = reference->subject;
    const struct held *held;

    if (statement->verb == VERB_INTERRUPTS || statement->unmasked)
        return subject->has_interrupt ? 0 : UNDEFINED;
    if (statement->verb == VERB_RESET)
        return 0;
    if (statement->verb == VERB_RUN)
        return statement->workload == WORK_EXITS ? ON(EXITS) : 0;
    held = held_register(subject, statement->target);
    if (!held)
        return subject->family->classify(reference, statement);
    return statement->verb == VERB_WRITE && (statement->value ^ held->base) & ~held->bits
               ? UNDEFINED
               : 0;
}

void reference_apply(struct reference *reference, struct statement *statement,
                     struct prediction *prediction)
{
    const struct held *held = held_register(reference->subject, statement->target);

    *prediction =
        (struct prediction){0, ON(ACCESSIBLE), 0, statement->target, held ? held->base : 0};
    reference->level = level_of(reference, statement);
    statement->check = CHECK_NOTHING;
    statement->fault_level = LEVEL_UNSTATED;
    if (statement->verb == VERB_INTERRUPTS) {
        apply_interrupts(reference, statement, prediction);
    } else if (statement->verb == VERB_RESET) {
        reference_reset(reference, reference->subject);
    } else if (statement->verb == VERB_RUN) {
        apply_run(reference, statement);
        pass_harness(reference, statement);
    } else {
        if (statement->verb == VERB_READ)
            pass_settling(reference);
        pass_harness(reference, statement);
        if (held)
            apply_held(reference, held, statement, prediction);
        else
            reference->subject->family->apply(reference, statement, prediction);
        /* The next statement's share covers the way back from a plain read. */
        if (statement->verb != VERB_READ || statement->level != LEVEL_UNSTATED ||
            statement->check == CHECK_FAULT)
            pass_harness(reference, statement);
    }
    reference->unsettled = statement->verb != VERB_READ;
}
