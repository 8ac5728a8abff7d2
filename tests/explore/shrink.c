/* Delta debugging: take statements out, then make the rest plainer, while the episode still fails.
 */
#include "lib/string.h"
#include "tests/explore/episode.h"

/* Noise that passes for a defect this often only spoils the script, which is then tried again. */
#define RUNS_PER_TRIAL 3
#define MOST_TRIALS 1500
#define MOST_PASSES 4

struct shrinking {
    struct explorer *explorer;
    struct episode *best, *trial;
    uint32_t trials;
};

static void copy(struct episode *to, const struct episode *from)
{
    to->length = from->length;
    memcpy(to->statements, from->statements, from->length * sizeof(from->statements[0]));
    memcpy(to->predictions, from->predictions, from->length * sizeof(from->predictions[0]));
}

static bool keep_if_failing(struct shrinking *shrinking)
{
    if (!shrinking->trial->length || shrinking->trials++ >= MOST_TRIALS ||
        !episode_predict(shrinking->explorer, shrinking->trial) ||
        !episode_always_fails(shrinking->explorer, shrinking->trial, RUNS_PER_TRIAL))
        return false;
    copy(shrinking->best, shrinking->trial);
    return true;
}

/* Most of an episode is reads, and few defects need any but the last, or those of its register. */
void episode_drop_reads(struct episode *trial, const struct episode *best, enum kept_reads kept)
{
    const struct statement *last = &best->statements[best->length - 1];

    trial->length = 0;
    for (const struct statement *statement = best->statements; statement <= last; statement++) {
        if (statement == last || statement->verb != VERB_READ ||
            (kept != KEEP_NONE && statement->target == last->target) ||
            (kept == KEEP_ITS_KIND && statement->slot != NO_SLOT && last->slot != NO_SLOT))
            trial->statements[trial->length++] = *statement;
    }
}

static bool drop_reads(struct shrinking *shrinking, enum kept_reads kept)
{
    episode_drop_reads(shrinking->trial, shrinking->best, kept);
    return keep_if_failing(shrinking);
}

static bool drop(struct shrinking *shrinking, uint32_t first, uint32_t count)
{
    const struct episode *best = shrinking->best;
    struct episode *trial = shrinking->trial;

    trial->length = 0;
    for (uint32_t at = 0; at < best->length; at++) {
        if (at - first >= count)
            trial->statements[trial->length++] = best->statements[at];
    }
    return keep_if_failing(shrinking);
}

static bool drop_chunks(struct shrinking *shrinking)
{
    uint32_t before = shrinking->best->length;

    for (uint32_t size = before / 2; size; size = size > 4 ? size / 2 : size - 1) {
        /* The last statement is the mismatch. */
        for (uint32_t first = 0; first + size < shrinking->best->length;) {
            if (!drop(shrinking, first, size))
                first += size > 4 ? size : 1;
        }
    }
    return shrinking->best->length < before;
}

static bool replace(struct shrinking *shrinking, uint32_t at, const struct statement *statement)
{
    if (at >= shrinking->best->length)
        return false;
    copy(shrinking->trial, shrinking->best);
    shrinking->trial->statements[at] = *statement;
    return keep_if_failing(shrinking);
}

/* Tries the statement with one member changed. */
#define TRY(member, plainer)                                                                       \
    ({                                                                                             \
        struct statement changed = *statement;                                                     \
        changed.member = (plainer);                                                                \
        changed.member != statement->member &&replace(shrinking, at, &changed);                    \
    })

static bool use_plain_name(struct shrinking *shrinking, uint32_t at)
{
    struct statement changed = shrinking->best->statements[at];
    uint64_t plain = shrinking->best->predictions[at].plain_target;

    if (changed.target == plain)
        return false;
    changed.target = plain;
    changed.slot = register_slot(plain);
    return replace(shrinking, at, &changed);
}

static bool simplify(struct shrinking *shrinking, uint32_t at)
{
    const struct statement *statement = &shrinking->best->statements[at];
    uint64_t plain = shrinking->best->predictions[at].plain_value;
    bool simpler = TRY(level, LEVEL_UNSTATED);

    simpler |= use_plain_name(shrinking, at);
    if (statement->verb == VERB_RUN) {
        simpler |= TRY(unmasked, false);
        simpler |= TRY(workload, WORK_PLAIN);
    } else if (statement->verb == VERB_CALL) {
        /* The flags. */
        for_each_bit(bit, statement->arguments[2] ^ plain)
            simpler |= TRY(arguments[2], statement->arguments[2] ^ BIT(bit));
    } else if (statement->verb == VERB_WRITE && statement->slot == NO_SLOT) {
        for_each_bit(bit, statement->value ^ plain)
            simpler |= TRY(value, statement->value ^ BIT(bit));
    } else if (statement->verb == VERB_WRITE && statement->value & BIT(31)) {
        /* The same period, from whichever bit the counter overflows. */
        struct statement changed = *statement;

        changed.value = (uint64_t)(int32_t)statement->value;
        changed.negative = true;
        simpler |= !statement->negative && replace(shrinking, at, &changed);
    }
    return simpler;
}

/* One write often does the work of two: a register's last value, where its first was written. */
static bool merge_writes(struct shrinking *shrinking, uint32_t first)
{
    const struct episode *best = shrinking->best;
    struct episode *trial = shrinking->trial;
    uint32_t second = first + 1;

    while (second < best->length &&
           (best->statements[second].verb != VERB_WRITE ||
            best->statements[second].target != best->statements[first].target))
        second++;
    if (best->statements[first].verb != VERB_WRITE || second >= best->length - 1)
        return false;
    for (uint32_t united = 0; united <= 1; united++) {
        trial->length = 0;
        for (uint32_t at = 0; at < best->length; at++) {
            if (at != second)
                trial->statements[trial->length++] = best->statements[at == first ? second : at];
        }
        trial->statements[first].value |= united ? best->statements[first].value : 0;
        if (keep_if_failing(shrinking))
            return true;
    }
    return false;
}

static uint64_t topics_of(const struct episode *episode)
{
    return episode_topics(episode, episode->length - 1);
}

/* An order that the defect does not need, such as a write to a running counter, misleads the blame.
 */
static bool move_to_front(struct shrinking *shrinking, uint32_t at)
{
    struct episode *trial = shrinking->trial;

    copy(trial, shrinking->best);
    memmove(&trial->statements[1], &trial->statements[0], at * sizeof(trial->statements[0]));
    trial->statements[0] = shrinking->best->statements[at];
    return episode_predict(shrinking->explorer, trial) &&
           topics_of(trial) < topics_of(shrinking->best) && keep_if_failing(shrinking);
}

void episode_shrink(struct explorer *explorer, struct episode *episode, struct episode *scratch)
{
    struct shrinking shrinking = {explorer, episode, scratch, 0};
    bool progress = true;

    if (!drop_reads(&shrinking, KEEP_NONE))
        drop_reads(&shrinking, KEEP_ITS_REGISTER);
    for (uint32_t pass = 0; pass < MOST_PASSES && progress; pass++) {
        progress = drop_chunks(&shrinking);
        for (uint32_t at = 0; at < episode->length; at++)
            progress |= merge_writes(&shrinking, at);
        for (uint32_t at = 0; at < episode->length; at++)
            progress |= simplify(&shrinking, at);
        for (uint32_t at = 1; at + 1 < episode->length; at++)
            progress |= move_to_front(&shrinking, at);
    }
}
