#include "lib/inference.h"

#define CONDITIONAL (BIT(KIND_TAKEN) | BIT(KIND_NOT_TAKEN))
#define CALLS (BIT(KIND_CALL) | BIT(KIND_INDIRECT_CALL))
#define DIRECT (CONDITIONAL | BIT(KIND_JUMP) | BIT(KIND_CALL))
#define INDIRECT (BIT(KIND_INDIRECT_JUMP) | BIT(KIND_INDIRECT_CALL))

/* How far the counts may stray from a proportion, and still follow it. */
#define TOLERANCE_PERCENT 15
/* Keeps the products below within 64 bits. No honest count comes near it. */
#define LARGEST_COUNT (INT64_C(1) << 24)

/* On x86 a call also stores and a return also loads; those kinds are `optional`. */
static const struct quantity {
    const char *name;
    uint64_t kinds, optional;
} quantities[] = {
    {"instructions", KINDS_ALL, 0},
    {"branches", KINDS_BRANCH, 0},
    {"taken branches", KINDS_BRANCH & ~BIT(KIND_NOT_TAKEN), 0},
    {"conditional branches", CONDITIONAL, 0},
    {"unconditional branches", KINDS_BRANCH & ~CONDITIONAL, 0},
    {"direct branches", DIRECT, 0},
    {"taken direct branches", DIRECT & ~BIT(KIND_NOT_TAKEN), 0},
    {"indirect branches", INDIRECT, 0},
    {"indirect branches and returns", INDIRECT | BIT(KIND_RETURN), 0},
    {"calls", CALLS, 0},
    {"loads and stores", BIT(KIND_LOAD) | BIT(KIND_STORE), CALLS | BIT(KIND_RETURN)},
    /* From here on, one for each kind, in their order. */
    {"arithmetic instructions", BIT(KIND_ALU), 0},
    {"taken conditional branches", BIT(KIND_TAKEN), 0},
    {"untaken conditional branches", BIT(KIND_NOT_TAKEN), 0},
    {"direct jumps", BIT(KIND_JUMP), 0},
    {"indirect jumps", BIT(KIND_INDIRECT_JUMP), 0},
    {"direct calls", BIT(KIND_CALL), 0},
    {"indirect calls", BIT(KIND_INDIRECT_CALL), 0},
    {"returns", BIT(KIND_RETURN), 0},
    {"loads", BIT(KIND_LOAD), BIT(KIND_RETURN)},
    {"stores", BIT(KIND_STORE), CALLS},
    {"multiplies", BIT(KIND_MULTIPLY), 0},
    {"divides", BIT(KIND_DIVIDE), 0},
};

const char *kind_name(enum kind kind)
{
    return quantities[ARRAY_SIZE(quantities) - KINDS + kind].name;
}

uint32_t composition_total(const struct composition *composition, uint64_t kinds)
{
    uint32_t total = 0;

    for_each_bit(kind, kinds & KINDS_ALL)
        total += composition->of[kind];
    return total;
}

static int64_t predict(const struct evidence *evidence, uint32_t mix, const int64_t weights[KINDS])
{
    int64_t count = 0;

    for (enum kind kind = 0; kind < KINDS; kind++)
        count += weights[kind] * evidence->compositions[mix]->of[kind] * evidence->iterations;
    return count;
}

/* Whole events per instruction of each kind, if there are such that give every count exactly. */
static bool solve(const struct evidence *evidence, int64_t weights[KINDS])
{
    const struct composition *loop = evidence->compositions[MIX_LOOP];

    for (enum kind kind = 0; kind < KINDS; kind++) {
        int64_t added = (int64_t)(evidence->compositions[kind]->of[kind] - loop->of[kind]) *
                        evidence->iterations;
        int64_t explained = predict(evidence, kind, weights) - predict(evidence, MIX_LOOP, weights);

        weights[kind] = (evidence->counts[kind] - evidence->counts[MIX_LOOP] - explained) / added;
        if (weights[kind] < 0)
            return false;
    }
    for (uint32_t mix = 0; mix < MIXES; mix++) {
        if (predict(evidence, mix, weights) != evidence->counts[mix])
            return false;
    }
    return true;
}

static bool weighs(const int64_t weights[KINDS], uint64_t kinds, int64_t weight)
{
    for (enum kind kind = 0; kind < KINDS; kind++) {
        if (weights[kind] != (kinds & BIT(kind) ? weight : 0))
            return false;
    }
    return true;
}

static void append_term(struct phrase *sum, int64_t weight, const char *name)
{
    format_append(sum->text, sizeof(sum->text), "%s%s%s", sum->text[0] ? " + " : "",
                  weight > 1 ? phrase("%ld x ", weight).text : "", name);
}

static struct inference name_weights(const int64_t weights[KINDS])
{
    struct inference inference = {.relation = RELATION_EQUALS};

    for (size_t at = 0; at < ARRAY_SIZE(quantities); at++) {
        const struct quantity *quantity = &quantities[at];
        int64_t weight = weights[lowest_bit(quantity->kinds)];

        if (weighs(weights, quantity->kinds, weight) ||
            weighs(weights, quantity->kinds | quantity->optional, weight)) {
            append_term(&inference.what, weight, quantity->name);
            inference.is_plain = weight == 1;
            return inference;
        }
    }
    for (enum kind kind = 0; kind < KINDS; kind++) {
        if (weights[kind])
            append_term(&inference.what, weights[kind], kind_name(kind));
    }
    return inference;
}

struct fit {
    int64_t misfit_percent;
    struct inference inference;
};

static void try_proportion(const int64_t counts[MIXES], const int64_t reference[MIXES],
                           const char *name, struct fit *best)
{
    int64_t count_total = 0;
    int64_t reference_total = 0;
    int64_t misfit = 0;

    for (uint32_t mix = 0; mix < MIXES; mix++) {
        count_total += counts[mix];
        reference_total += reference[mix];
    }
    if (count_total <= 0 || reference_total <= 0)
        return;
    for (uint32_t mix = 0; mix < MIXES; mix++) {
        int64_t apart = counts[mix] * reference_total - reference[mix] * count_total;

        misfit += apart < 0 ? -apart : apart;
    }
    misfit = misfit / count_total * 100 / reference_total;
    if (misfit < best->misfit_percent)
        *best = (struct fit){misfit,
                             {.relation = RELATION_FOLLOWS,
                              .what = phrase("%s", name),
                              .hundredths = (uint64_t)((100 * count_total + reference_total / 2) /
                                                       reference_total)}};
}

/* With no cycle counter to compare: time passes in every loop, and a divide takes much of it. */
static bool looks_like_time(const struct evidence *evidence)
{
    const int64_t *counts = evidence->counts;

    for (uint32_t mix = 0; mix < MIXES; mix++) {
        if (counts[mix] <= 0 || evidence->cycles[mix])
            return false;
    }
    return counts[KIND_DIVIDE] * composition_total(evidence->compositions[KIND_ALU], KINDS_ALL) >=
           3 * counts[KIND_ALU] * composition_total(evidence->compositions[KIND_DIVIDE], KINDS_ALL);
}

static struct inference find_proportion(const struct evidence *evidence)
{
    struct fit best = {TOLERANCE_PERCENT + 1, {.relation = RELATION_UNEXPLAINED}};
    int64_t reference[MIXES];

    for (size_t at = 0; at < 2 * ARRAY_SIZE(quantities); at++) {
        const struct quantity *quantity = &quantities[at / 2];
        uint64_t kinds = quantity->kinds | (at % 2 ? quantity->optional : 0);

        for (uint32_t mix = 0; mix < MIXES; mix++)
            reference[mix] = (int64_t)composition_total(evidence->compositions[mix], kinds) *
                             evidence->iterations;
        try_proportion(evidence->counts, reference, quantity->name, &best);
    }
    try_proportion(evidence->counts, evidence->cycles, "cycles", &best);
    return best.inference;
}

struct inference infer_event(const struct evidence *evidence)
{
    int64_t weights[KINDS] = {0};
    bool is_silent = true;
    bool equals_cycles = true;

    for (uint32_t mix = 0; mix < MIXES; mix++) {
        int64_t count = evidence->counts[mix];
        int64_t cycles = evidence->cycles[mix];

        if (MAX(count, cycles) > LARGEST_COUNT || MIN(count, cycles) < -LARGEST_COUNT)
            return (struct inference){.relation = RELATION_UNEXPLAINED};
        is_silent &= count == 0;
        equals_cycles &= count == cycles;
    }
    if (is_silent)
        return (struct inference){.relation = RELATION_SILENT};

    bool is_exact = solve(evidence, weights);
    bool is_instructions = is_exact && weighs(weights, KINDS_ALL, 1);

    if (equals_cycles && !is_instructions)
        return (struct inference){RELATION_EQUALS, {"cycles"}, .is_plain = true};
    if (looks_like_time(evidence))
        return (struct inference){RELATION_FOLLOWS, {"cycles"}, .hundredths = 0};
    if (!is_exact)
        return find_proportion(evidence);

    struct inference inference = name_weights(weights);

    inference.also_cycles = equals_cycles;
    return inference;
}
