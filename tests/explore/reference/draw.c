#include "tests/explore/reference/draw.h"

#define LONGEST_SHORT_PERIOD 24
#define LONGEST_PERIOD 3000

uint32_t draw_bit(struct draw *draw, uint64_t mask)
{
    for (uint32_t skip = draw_below(draw, count_bits(mask)); skip; skip--)
        mask &= mask - 1;
    return lowest_bit(mask);
}

uint64_t draw_bits(struct draw *draw, uint64_t mask)
{
    return random_next(&draw->random) & mask;
}

uint64_t draw_counters(struct draw *draw)
{
    uint64_t all = draw->reference->subject->in_play;

    switch (draw_below(draw, 16)) {
    case 0:
        return all;
    case 1:
        return draw_bits(draw, all);
    case 2:
        return all & ~BIT(draw->counter);
    case 3:
        return draw_bits(draw, draw->focus);
    case 4:
    case 5:
    case 6:
        return draw->focus;
    default:
        return BIT(draw->counter);
    }
}

static uint64_t draw_period(struct draw *draw)
{
    uint32_t kind = draw_below(draw, 8);
    uint64_t period = kind < 2   ? 1
                      : kind < 5 ? 2 + draw_below(draw, LONGEST_SHORT_PERIOD)
                                 : LONGEST_SHORT_PERIOD + draw_below(draw, LONGEST_PERIOD);

    /* Software adds one at a time. */
    if (draw->reference->counters[draw->counter].controls.source == SOURCE_SOFTWARE)
        period = 1 + period % 2;
    return MAX(period, draw->reference->subject->shortest_period);
}

static uint64_t draw_fresh_count(struct draw *draw, const struct reference_counter *counter)
{
    uint64_t top = counter->mask / 2 + 1;
    const uint64_t edges[] = {BIT(31), BIT(32), BIT(32), top, BIT(32) * (2 + draw_below(draw, 9))};
    uint64_t edge = edges[draw_below(draw, ARRAY_SIZE(edges))];

    switch (draw_below(draw, 16)) {
    case 0:
    case 1:
        return 0;
    case 2:
        return 1 + draw_below(draw, LONGEST_PERIOD);
    case 3:
        return draw_bits(draw, counter->mask);
    case 4:
        return edge & counter->mask;
    case 5:
    case 6:
        return (edge - draw_period(draw)) & counter->mask;
    case 7:
        return -(BIT(24) + draw_below(draw, INT32_MAX / 2));
    case 8:
        return counter->value.low;
    default:
        /* To the nearest edge that overflows. */
        return counter->controls.overflow_width == 32 && one_in(draw, 2)
                   ? BIT(32) - draw_period(draw)
                   : -draw_period(draw);
    }
}

uint64_t draw_count(struct draw *draw)
{
    /* The same value again finds a write that is skipped because nothing seems to change. */
    if (!one_in(draw, 8))
        draw->last_count = draw_fresh_count(draw, &draw->reference->counters[draw->counter]);
    return draw->last_count;
}

const struct pmu_event *draw_event(struct draw *draw)
{
    const struct pmu *pmu = draw->reference->subject->pmu;
    uint64_t offered = 0;
    uint64_t exact;

    for (uint32_t meaning = 0; meaning < EVENT_OTHER; meaning++)
        offered |= pmu->events[meaning].counters & BIT(draw->counter) ? BIT(meaning) : 0;
    exact = offered & (BIT(EVENT_INSTRUCTIONS) | BIT(EVENT_BRANCHES));
    if (exact && !one_in(draw, 5))
        offered = exact;
    else if (offered & BIT(EVENT_CYCLES) && !one_in(draw, 4))
        offered = BIT(EVENT_CYCLES);
    return offered ? &pmu->events[draw_bit(draw, offered)] : NULL;
}

uint32_t draw_levels(struct draw *draw)
{
    uint32_t top = level_bit(draw->reference->subject->top);
    uint32_t kind = draw_below(draw, 8);

    return kind < 4 ? top - 1 : kind < 6 ? 2 * top - 1 : draw_below(draw, 2 * top);
}

bool make_write(struct statement *statement, uint64_t id, uint64_t value)
{
    *statement = statement_of(VERB_WRITE, id, value);
    return true;
}

bool make_read(struct statement *statement, uint64_t id)
{
    *statement = statement_of(VERB_READ, id, 0);
    return true;
}

bool make_count_write(struct draw *draw, struct statement *statement, uint64_t id)
{
    uint64_t count = draw_count(draw);
    bool negative = -count - 1 < INT32_MAX && register_slot(id) != NO_SLOT;

    make_write(statement, id,
               negative ? count : count & draw->reference->counters[draw->counter].mask);
    statement->negative = negative;
    return true;
}
