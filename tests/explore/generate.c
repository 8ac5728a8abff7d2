#include "tests/explore/generate.h"

#include "lib/string.h"

#define EPISODE_STEPS 48
#define MOST_IN_FOCUS 3
#define ATTEMPTS 16
#define NEAR_OVERFLOW 4096
#define LONGEST_RUN 800
#define LONG_RUN 40000
#define LONG_RUNS_EACH 4
#define MOST_EXITS 16
#define MOST_EXACT_EXITS 64
#define STEPS_PER_REPEAT 8

static uint64_t per_iteration(const struct draw *draw, enum script_workload workload)
{
    const struct controls *controls = &draw->reference->counters[draw->counter].controls;

    return script_workload(workload)
        ->per_iteration[controls->source == SOURCE_BRANCHES ? TALLY_BRANCHES : TALLY_INSTRUCTIONS];
}

static bool make_run(struct draw *draw, struct statement *statement, uint64_t iterations)
{
    enum level top = draw->reference->subject->top;
    uint32_t counted = draw->reference->counters[draw->counter].controls.levels & cpu_levels();
    uint32_t level = draw_bit(draw, counted && !one_in(draw, 4) ? counted : cpu_levels());

    *statement = statement_of(VERB_RUN, 0, iterations);
    statement->level = level == top ? LEVEL_UNSTATED : (uint8_t)level;
    statement->unmasked = draw->reference->subject->has_interrupt && one_in(draw, 8);
    return true;
}

static bool work(struct draw *draw, struct statement *statement)
{
    make_run(draw, statement, 1 + draw_below(draw, one_in(draw, 4) ? 8 : LONGEST_RUN / 4));
    statement->workload = one_in(draw, 4)   ? WORK_BRANCHY
                          : one_in(draw, 4) ? WORK_RETURNS
                                            : WORK_PLAIN;
    return true;
}

/* The code between steps runs at the top level, and is only bounded. */
static bool counts_exactly(const struct draw *draw)
{
    const struct controls *controls = &draw->reference->counters[draw->counter].controls;

    return controls->enabled && controls->levels &&
           controls->levels < level_bit(draw->reference->subject->top) &&
           (controls->source == SOURCE_INSTRUCTIONS || controls->source == SOURCE_BRANCHES);
}

static bool work_long(struct draw *draw, struct statement *statement)
{
    return make_run(draw, statement, LONGEST_RUN);
}

/*
 * Long enough to show a small overcount. That takes time, so each counter gets only a few. Several
 * in one episode would meet an SMI or a VM exit in every replay.
 */
static bool work_very_long(struct draw *draw, struct statement *statement)
{
    if (!counts_exactly(draw) || draw->has_run_long ||
        draw->long_runs[draw->counter] == LONG_RUNS_EACH ||
        draw->reference->counters[draw->counter].controls.source != SOURCE_INSTRUCTIONS)
        return false;
    draw->long_runs[draw->counter]++;
    draw->has_run_long = true;
    return make_run(draw, statement, LONG_RUN);
}

/* The iterations that take the step's counter to its overflow, or 0 if that is far. */
static uint64_t iterations_to_overflow(const struct draw *draw)
{
    uint64_t distance = reference_distance(draw->reference, draw->counter);

    return distance && distance < NEAR_OVERFLOW ? distance / per_iteration(draw, WORK_PLAIN) + 1
                                                : 0;
}

static bool work_to_overflow(struct draw *draw, struct statement *statement)
{
    uint64_t iterations = iterations_to_overflow(draw);
    uint64_t beyond = one_in(draw, 2) ? 1 : plain_iterations(draw->reference->subject->settle);

    return iterations && make_run(draw, statement, iterations + beyond);
}

static bool work_short_of_overflow(struct draw *draw, struct statement *statement)
{
    uint64_t iterations = iterations_to_overflow(draw) * 3 / 4;

    return iterations && make_run(draw, statement, iterations);
}

static bool exit_to_hypervisor(struct draw *draw, struct statement *statement)
{
    make_run(draw, statement,
             1 + draw_below(draw, counts_exactly(draw) ? MOST_EXACT_EXITS
                                  : one_in(draw, 2)    ? MOST_EXITS
                                                       : 2));
    statement->workload = WORK_EXITS;
    /* Only x86 has an instruction that exits and that user mode may run. */
    if (statement->level == LEVEL_USER && !(script_families & FAMILY_X86))
        statement->level = LEVEL_UNSTATED;
    return true;
}

static bool take_interrupts(struct draw *draw, struct statement *statement)
{
    (void)draw;
    *statement = statement_of(VERB_INTERRUPTS, 0, 0);
    return true;
}

static bool change_held(struct draw *draw, struct statement *statement)
{
    const struct subject *subject = draw->reference->subject;
    const struct held *held = &subject->held[draw_below(draw, subject->held_count)];

    return subject->held_count &&
           make_write(statement, held->id, held->base ^ draw_bits(draw, held->bits));
}

static const struct move common_moves[] = {
    {work, 14, 0},
    {work_long, 1, 0},
    {work_very_long, 12, 0},
    {work_to_overflow, 24, 0},
    {work_short_of_overflow, 4, 0},
    {exit_to_hypervisor, 4, 0},
    {take_interrupts, 10, 0},
    {change_held, 2, 0},
};

/* One episode in the making. */
struct making {
    struct generator *generator;
    struct reference *reference;
    struct episode *episode;
    const struct move *moves[MAX_MOVES];
    uint32_t move_count;
    uint32_t weights[MAX_MOVES]; /* each with those before it */
    uint32_t steps;
};

struct candidate {
    struct statement statement;
    uint64_t topics;
    uint32_t move, counter, situation;
};

static uint32_t situation_of(const struct reference *reference, uint32_t index)
{
    const struct controls *controls = &reference->counters[index].controls;
    uint32_t counting = !controls->enabled                                      ? 0
                        : controls->levels & level_bit(reference->subject->top) ? 1
                                                                                : 2;
    uint32_t special = reference->subject->pmu->counters[index].kind != COUNTER_GENERAL;

    return (special * 3 + counting) << 3 | (uint32_t)controls->interrupts << 2 |
           (reference->flags & BIT(index) ? 2 : 0) |
           (reference_distance(reference, index) - 1 < NEAR_OVERFLOW);
}

static bool propose(struct making *making, uint32_t move, uint32_t counter,
                    struct candidate *candidate)
{
    making->generator->draw.counter = counter;
    if (!making->moves[move]->make(&making->generator->draw, &candidate->statement))
        return false;
    candidate->topics = reference_classify(making->reference, &candidate->statement);
    candidate->move = move;
    candidate->counter = counter;
    candidate->situation = situation_of(making->reference, counter);
    return !(candidate->topics & (UNDEFINED | making->generator->avoided));
}

static bool propose_any(struct making *making, struct candidate *candidate)
{
    struct draw *draw = &making->generator->draw;

    for (uint32_t attempt = 0; attempt < ATTEMPTS; attempt++) {
        uint32_t point = draw_below(draw, making->weights[making->move_count - 1]);
        uint32_t move = 0;

        while (making->weights[move] <= point)
            move++;
        if (propose(making, move, draw_bit(draw, draw->focus), candidate))
            return true;
    }
    return false;
}

static uint64_t *tried_after(struct generator *generator, const struct candidate *candidate)
{
    return &generator->tried_after[candidate->situation][generator->last_move[candidate->counter]];
}

static uint32_t novelty(struct generator *generator, const struct candidate *candidate)
{
    return (generator->tried[candidate->situation] & BIT(candidate->move) ? 0 : 1) +
           (*tried_after(generator, candidate) & BIT(candidate->move) ? 0U : 1U);
}

/* The statement is already in place. */
static void append(struct making *making, uint64_t topics)
{
    struct episode *episode = making->episode;
    uint32_t at = episode->length++;

    reference_apply(making->reference, &episode->statements[at], &episode->predictions[at]);
    episode->predictions[at].action_topics = topics;
    making->generator->steps_at[at] = (uint16_t)making->steps;
}

/* register_slot() searches a table, which would take longer than all the rest. */
static uint8_t slot_of(uint64_t id)
{
    static struct {
        uint64_t id;
        uint8_t slot;
    } cache[512];
    size_t at = (id * UINT64_C(0x9e3779b97f4a7c15)) >> 55;

    if (cache[at].id != id) {
        cache[at].id = id;
        cache[at].slot = register_slot(id);
    }
    return cache[at].slot;
}

static void take_step(struct making *making, const struct candidate *candidate)
{
    struct generator *generator = making->generator;
    struct statement *statement = &making->episode->statements[making->episode->length];

    generator->tried[candidate->situation] |= BIT(candidate->move);
    *tried_after(generator, candidate) |= BIT(candidate->move);
    generator->last_move[candidate->counter] = (uint8_t)candidate->move;
    *statement = candidate->statement;
    statement->slot = statement->target ? slot_of(statement->target) : NO_SLOT;
    making->steps++;
    append(making, candidate->topics);
}

static void compare(struct making *making, uint64_t counters)
{
    const struct subject *subject = making->reference->subject;
    uint64_t ids[MAX_VISIBLE + MAX_HELD];
    uint32_t count = subject->family->visible(making->reference, counters & subject->counters, ids);

    for_each_bit(at, making->reference->held_known)
        ids[count++] = subject->held[at].id;
    for (uint32_t at = 0; at < count; at++) {
        struct statement *statement = &making->episode->statements[making->episode->length];

        make_read(statement, ids[at]);
        statement->slot = slot_of(ids[at]);
        append(making, 0);
    }
}

/* Each episode leaves some moves out, so that it goes deep with the others. */
static void choose_moves(struct making *making, const struct family *family)
{
    uint32_t total = 0;

    making->move_count = (uint32_t)ARRAY_SIZE(common_moves) + family->move_count;
    for (uint32_t at = 0; at < making->move_count; at++) {
        making->moves[at] = at < ARRAY_SIZE(common_moves)
                                ? &common_moves[at]
                                : &family->moves[at - ARRAY_SIZE(common_moves)];
        if (!at || !one_in(&making->generator->draw, making->moves[at]->weight < 4 ? 2 : 6))
            total += making->moves[at]->weight;
        making->weights[at] = total;
    }
}

static void choose_focus(struct draw *draw, uint64_t in_play)
{
    uint32_t first = draw_bit(draw, in_play);

    draw->focus = BIT(first);
    /* Neighbours share registers and fields, and can be chained. */
    for (uint32_t more = draw_below(draw, MOST_IN_FOCUS); more; more--)
        draw->focus |= one_in(draw, 2) ? BIT(first ^ 1) & in_play : BIT(draw_bit(draw, in_play));
    if (one_in(draw, 32))
        draw->focus = in_play;
    draw->lower_levels = one_in(draw, 3);
    draw->has_run_long = false;
}

static bool has_room(const struct making *making, uint64_t most_steps)
{
    return making->steps < most_steps &&
           making->episode->length < EPISODE_CAPACITY - 3 * (MAX_VISIBLE + MAX_HELD + 1);
}

static void open_episode(struct making *making, uint64_t most_steps)
{
    struct draw *draw = &making->generator->draw;
    struct candidate candidate;

    for (uint32_t move = 0; move < making->move_count; move++) {
        if (!making->moves[move]->opening)
            continue;
        for_each_bit(counter, draw->focus) {
            if (has_room(making, most_steps) &&
                draw_below(draw, 8) < making->moves[move]->opening &&
                propose(making, move, counter, &candidate))
                take_step(making, &candidate);
        }
    }
}

void generate_episode(struct generator *generator, struct explorer *explorer,
                      struct episode *episode, uint64_t most_steps)
{
    struct making making = {generator, &explorer->reference, episode, .steps = 0};
    struct draw *draw = &generator->draw;
    /* A read can refresh stale state, and gives an interrupt time to arrive. So some go without. */
    uint32_t steps_per_comparison = one_in(draw, 3) ? 1 : 2 + draw_below(draw, 6);
    /* No step writes a counter outside the focus, so damage to one still shows at the end. */
    bool thorough = one_in(draw, 12);
    struct candidate candidates[2];

    episode->length = 0;
    draw->reference = &explorer->reference;
    reference_reset(&explorer->reference, &explorer->subject);
    memset(generator->last_move, 0, sizeof(generator->last_move));
    choose_moves(&making, explorer->subject.family);
    choose_focus(draw, explorer->subject.in_play);
    open_episode(&making, most_steps);
    most_steps = MIN(most_steps, making.steps + EPISODE_STEPS);
    while (has_room(&making, most_steps) && propose_any(&making, &candidates[0])) {
        bool second = novelty(generator, &candidates[0]) < 2 &&
                      propose_any(&making, &candidates[1]) &&
                      novelty(generator, &candidates[1]) > novelty(generator, &candidates[0]);

        take_step(&making, &candidates[second]);
        /* The same operation twice in a row finds state that its first use leaves stale. */
        if (one_in(draw, STEPS_PER_REPEAT) && has_room(&making, most_steps) &&
            propose(&making, candidates[second].move, draw_bit(draw, draw->focus), &candidates[0]))
            take_step(&making, &candidates[0]);
        if (one_in(draw, steps_per_comparison))
            compare(&making, thorough ? UINT64_MAX : draw->focus);
    }
    compare(&making, UINT64_MAX);
    /* What a reset leaves behind has to show in the episode that caused it. */
    episode->statements[episode->length] = statement_of(VERB_RESET, 0, 0);
    append(&making, 0);
    compare(&making, draw->focus);
}

void generate_comparison(struct generator *generator, struct explorer *explorer,
                         struct episode *episode)
{
    struct making making = {generator, &explorer->reference, episode, .steps = 0};

    episode->length = 0;
    reference_reset(&explorer->reference, &explorer->subject);
    compare(&making, UINT64_MAX);
}

struct coverage generator_coverage(const struct generator *generator)
{
    struct coverage coverage = {0};
    uint64_t moves = 0;

    for (uint32_t situation = 0; situation < SITUATIONS; situation++) {
        moves |= generator->tried[situation];
        coverage.situations += generator->tried[situation] != 0;
        coverage.pairs += count_bits(generator->tried[situation]);
        for (uint32_t move = 0; move < MAX_MOVES; move++)
            coverage.triples += count_bits(generator->tried_after[situation][move]);
    }
    coverage.moves = count_bits(moves);
    return coverage;
}
