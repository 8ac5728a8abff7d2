/* Counts as ranges, and the flags that follow from them. */
#include "tests/explore/reference/counting.h"

/* No core retires more instructions in a cycle, and replay deals with one that is slower. */
#define WIDEST_RETIREMENT 16
#define CYCLES_PER_INSTRUCTION_AT_MOST 64
#define STALL_CYCLES 65536
#define BARRIER_EVENTS 4

struct events {
    uint64_t least, most;
    bool stopped_by_flag; /* there would be more, but for a freeze at its own overflow */
};

static void add_topics(struct reference_counter *counter, uint64_t topics)
{
    counter->topics |= topics;
    counter->gain_topics |= topics;
}

static bool is_unknown(const struct reference_counter *counter, const struct range *range)
{
    return range->spread >= counter->mask / 2;
}

uint64_t reference_distance(const struct reference *reference, uint32_t index)
{
    const struct reference_counter *counter = &reference->counters[index];
    uint64_t below = low_bits(counter->controls.overflow_width);

    return below - (counter->value.low & below) + 1;
}

/* Whether so many more events can take it past the edge, or find it already there. */
static bool may_overflow(const struct reference *reference, uint32_t index, uint64_t events)
{
    const struct reference_counter *counter = &reference->counters[index];

    return is_unknown(counter, &counter->value) || reference->due & BIT(index) ||
           counter->value.spread + events > reference_distance(reference, index) - 1;
}

void reference_undate(struct reference *reference, uint64_t counters)
{
    for_each_bit(index, counters & reference->subject->counters) {
        if (may_overflow(reference, index, 0))
            reference->undated |= BIT(index);
    }
}

static void make_young(struct reference *reference, uint64_t flags)
{
    reference->young |= flags;
    for_each_bit(index, flags)
        reference->counters[index].age = 0;
}

void reference_set_flags(struct reference *reference, uint64_t flags, bool certain)
{
    make_young(reference, flags);
    reference->maybe_flags |= flags;
    if (certain) {
        reference->unseen |= flags & ~reference->flags;
        reference->flags |= flags;
    }
}

void reference_clear_flags(struct reference *reference, uint64_t flags)
{
    if (flags & reference->maybe_flags)
        reference->flag_topics |= ON(FLAG_CLEARED);
    reference->flags &= ~flags;
    reference->unseen &= ~flags;
    reference->maybe_flags &= ~flags | reference->young;
    reference_undate(reference, flags);
}

static void widen(const struct reference_counter *counter, struct range *range, uint64_t least,
                  uint64_t most)
{
    range->low = (range->low + least) & counter->mask;
    if (!is_unknown(counter, range))
        range->spread += most - least;
}

/* Returns the part of `least` that comes after an overflow. */
static uint64_t add(struct reference *reference, uint32_t index, struct events events)
{
    uint64_t least = events.least, most = events.most;
    struct reference_counter *counter = &reference->counters[index];
    uint64_t distance = reference_distance(reference, index);
    bool possible = may_overflow(reference, index, most);
    bool passes = distance && least >= distance && !is_unknown(counter, &counter->value);
    bool waits = passes && least == distance && reference->subject->flag_needs_next_event &&
                 !events.stopped_by_flag;
    enum overflow overflow = passes ? OVERFLOW_CERTAIN : OVERFLOW_POSSIBLE;

    if (((counter->value.low + least) ^ counter->value.low) >> 31)
        add_topics(counter, passes ? ON(PAST_OVERFLOW) : ON(CARRY));
    widen(counter, &counter->value, least, most);
    widen(counter, &counter->gain, least, most);
    if (!possible)
        return 0;
    if (passes && (waits || reference->undated & BIT(index)))
        overflow = OVERFLOW_UNDATED;
    if (passes)
        reference->undated &= ~BIT(index);
    if (least)
        reference->due = (reference->due & ~BIT(index)) | (waits ? BIT(index) : 0);
    reference_set_flags(reference, BIT(index), overflow == OVERFLOW_CERTAIN);
    reference->subject->family->overflow(reference, index, overflow);
    /* The whole range has to be past the edge, and it is only if its low end was. */
    return passes ? least - distance : 0;
}

void reference_add(struct reference *reference, uint32_t counter, uint64_t least, uint64_t most)
{
    add(reference, counter, (struct events){least, most, false});
}

static struct events events_of(struct reference *reference, uint32_t index,
                               const struct stretch *stretch)
{
    static const uint64_t topics[] = {
        [SOURCE_UNKNOWN] = ON(COUNTS),
        [SOURCE_NOTHING] = ON(ABSENT_EVENT),
        [SOURCE_INSTRUCTIONS] = ON(INSTRUCTIONS),
        [SOURCE_BRANCHES] = ON(BRANCHES),
        [SOURCE_CYCLES] = ON(COUNTS),
        [SOURCE_SOFTWARE] = 0,
        [SOURCE_CHAIN] = ON(CHAIN),
    };
    struct reference_counter *counter = &reference->counters[index];
    const struct controls *controls = &counter->controls;
    uint64_t known =
        controls->source == SOURCE_BRANCHES ? stretch->branches : stretch->instructions;
    struct events events = {
        known, known + known / reference->subject->extra_events_divisor + stretch->slack, false};

    if (!((controls->levels | controls->maybe_levels) & level_bit(stretch->level))) {
        add_topics(counter, known || stretch->increments ? ON(LEVEL_FILTER) : 0);
        return (struct events){0};
    }
    add_topics(counter, known ? topics[controls->source] : 0);
    if (controls->source == SOURCE_CYCLES || controls->source == SOURCE_UNKNOWN) {
        events.least = controls->source == SOURCE_CYCLES ? known / WIDEST_RETIREMENT : 0;
        events.most = events.most ? events.most * CYCLES_PER_INSTRUCTION_AT_MOST + STALL_CYCLES : 0;
    } else if (controls->source == SOURCE_STARTS) {
        events = (struct events){.most = stretch->slack};
    } else if (controls->source == SOURCE_SOFTWARE && stretch->incremented & BIT(index)) {
        events = (struct events){stretch->increments, stretch->increments, false};
    } else if (controls->source != SOURCE_INSTRUCTIONS && controls->source != SOURCE_BRANCHES) {
        events = (struct events){0};
    }
    if (!(controls->levels & level_bit(stretch->level)) ||
        (stretch->level == LEVEL_USER && reference->subject->loses_user_counts))
        events.least = 0;
    return events;
}

/* A freeze may come late, so it lowers only the least, until its flag has surely shown. */
static void apply_freeze(struct reference *reference, const struct freeze *freeze,
                         struct events *events)
{
    bool frozen = reference->flags & ~reference->unseen & freeze->flags;
    bool may_be_frozen = reference->maybe_flags & (freeze->flags | freeze->maybe_flags);
    uint64_t threats = 0;

    for_each_bit(index, (freeze->causes | freeze->maybe_causes) & reference->enabled) {
        if (events[index].most && may_overflow(reference, index, events[index].most))
            threats |= BIT(index);
    }
    for_each_bit(index, freeze->members & reference->enabled) {
        if (frozen)
            events[index] = (struct events){0};
        else if (may_be_frozen || threats & ~BIT(index))
            events[index].least = 0;
        else if (threats && events[index].least > reference_distance(reference, index))
            events[index] =
                (struct events){reference_distance(reference, index), events[index].most, true};
        /* It reaches the edge, but how far that was from its last reading is not known. */
        if (threats & BIT(index))
            reference->counters[index].was_read = false;
    }
}

static void grow_older(struct reference *reference, uint64_t flags, uint64_t instructions)
{
    for_each_bit(index, flags) {
        reference->counters[index].age += instructions;
        if (reference->counters[index].age >= reference->subject->settle / 2) {
            reference->young &= ~BIT(index);
            reference->unseen &= ~BIT(index);
        }
    }
}

void reference_pass(struct reference *reference, const struct stretch *stretch)
{
    struct events events[PMU_MAX_COUNTERS];

    for_each_bit(index, reference->enabled)
        events[index] = events_of(reference, index, stretch);
    for (size_t at = 0; at < ARRAY_SIZE(reference->freezes); at++) {
        if (reference->freezes[at].members)
            apply_freeze(reference, &reference->freezes[at], events);
    }
    if (stretch->instructions)
        grow_older(reference, reference->young, stretch->instructions);
    for_each_bit(index, reference->enabled) {
        uint64_t after = events[index].most ? add(reference, index, events[index]) : 0;

        if (after)
            grow_older(reference, BIT(index), stretch->instructions * after / events[index].least);
    }
}

void reference_increment(struct reference *reference, enum level level, uint64_t counters,
                         uint64_t times)
{
    reference_pass(reference,
                   &(struct stretch){level, .incremented = counters, .increments = times});
}

/* What the write and its barrier may add, under any mix of the two settings. */
static uint64_t events_while_changing(const struct reference *reference, const struct controls *old,
                                      const struct controls *new)
{
    const uint64_t sources = BIT(old->source) | BIT(new->source);

    if (!reference->subject->writes_need_barrier || !(old->enabled || new->enabled) ||
        !((old->levels | new->levels) & level_bit(reference->level)))
        return 0;
    if (sources & (BIT(SOURCE_CYCLES) | BIT(SOURCE_UNKNOWN)))
        return STALL_CYCLES;
    return sources & (BIT(SOURCE_INSTRUCTIONS) | BIT(SOURCE_BRANCHES)) ? BARRIER_EVENTS : 0;
}

void reference_configure(struct reference *reference, uint32_t index, struct controls controls)
{
    struct reference_counter *counter = &reference->counters[index];
    const struct controls *old = &counter->controls;
    bool new_event = controls.event != old->event;
    uint64_t meanwhile = events_while_changing(reference, old, &controls);

    if (!new_event && controls.enabled == old->enabled && controls.levels == old->levels &&
        controls.maybe_levels == old->maybe_levels && controls.source == old->source &&
        controls.interrupts == old->interrupts && controls.overflow_width == old->overflow_width)
        return;
    add_topics(counter, ON(COUNT_SURVIVES));
    if (old->enabled && !controls.enabled)
        add_topics(counter, ON(ENABLE));
    if (old->enabled && controls.enabled && new_event)
        add_topics(counter, ON(NEW_EVENT));
    /* A range that straddles either edge may have passed it under the other width. */
    reference_undate(reference, BIT(index));
    counter->controls = controls;
    reference_undate(reference, BIT(index));
    reference->enabled = (reference->enabled & ~BIT(index)) | (controls.enabled ? BIT(index) : 0);
    if (meanwhile) {
        reference_add(reference, index, 0, meanwhile);
        /* An overflow among those events came under neither setting. */
        reference_undate(reference, BIT(index));
    }
}

void reference_write(struct reference *reference, uint32_t index, uint64_t value)
{
    struct reference_counter *counter = &reference->counters[index];

    for_each_bit(other, reference->subject->counters)
        add_topics(&reference->counters[other], ON(OTHER_WRITTEN));
    counter->value = (struct range){value & counter->mask, 0};
    counter->was_read = false;
    counter->topics = counter->controls.enabled ? ON(WRITE_RUNNING) : ON(COUNT_HOLDS);
    if (counter->controls.enabled)
        reference->flag_topics |= ON(NEW_PERIOD);
    reference->undated &= ~BIT(index);
}

void reference_forget(struct reference *reference, uint32_t index)
{
    reference_write(reference, index, 0);
    reference->counters[index].value.spread = UINT64_MAX;
}

void predict_count(struct reference *reference, uint32_t index, struct statement *statement,
                   struct prediction *prediction)
{
    struct reference_counter *counter = &reference->counters[index];
    bool has_slot = statement->slot != NO_SLOT;
    bool by_gain = has_slot && counter->was_read && counter->gain.spread < counter->value.spread;
    const struct range *range = by_gain ? &counter->gain : &counter->value;

    prediction->check_topics = by_gain ? counter->gain_topics : counter->topics;
    /* Where nothing is left to count but the filter and the event, the enables are at stake. */
    if (!counter->controls.enabled && counter->controls.levels &&
        (by_gain || counter->topics & ON(COUNT_SURVIVES)) && !range->low)
        prediction->check_topics |= ON(ENABLE);
    if (!is_unknown(counter, range)) {
        statement->check = by_gain ? CHECK_GAIN : range->spread ? CHECK_RANGE : CHECK_BITS;
        statement->low = range->low;
        statement->high = (range->low + range->spread) & counter->mask;
        statement->mask = UINT64_MAX;
    }
    if (has_slot) {
        counter->was_read = true;
        counter->gain = (struct range){0, 0};
        counter->gain_topics = ON(COUNT_HOLDS);
    }
}

void predict_flags(const struct reference *reference, struct statement *statement, uint64_t mask,
                   struct prediction *prediction)
{
    uint64_t shown = reference->flags & ~reference->unseen;

    predict_bits(statement, shown, mask & (shown | ~reference->maybe_flags));
    prediction->check_topics = ON(FLAG) | reference->flag_topics;
}
