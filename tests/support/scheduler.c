#include "tests/support/scheduler.h"

#include "tests/support/counting.h"

/* Which event is on which counter, and by which of its ways. */
struct placement {
    uint64_t used;
    struct slot {
        const struct user_event *event;
        struct events_way way;
        bool alone;
    } slots[PMU_MAX_COUNTERS];
};

static bool register_is_free(const struct placement *placement, uint32_t number, uint64_t value)
{
    for_each_bit(counter, placement->used) {
        const struct slot *slot = &placement->slots[counter];

        if (number && slot->way.msr == number && slot->event->event.extra_value != value)
            return false;
    }
    return true;
}

/* Events share an extra register only when they want the same value in it. */
static bool choose_way(const struct placement *placement, struct slot *slot)
{
    const struct user_event *wanted = slot->event;

    slot->way = (struct events_way){wanted->event.config, wanted->event.extra_register};
    for (uint32_t spare = 0; !register_is_free(placement, slot->way.msr, wanted->event.extra_value);
         spare++) {
        if (spare == wanted->spare_way_count)
            return false;
        slot->way = wanted->spare_ways[spare];
    }
    return true;
}

/* Takes a free counter, dedicated ones first, or else moves the holder of one elsewhere. */
/* NOLINTNEXTLINE(misc-no-recursion): each level tries another counter */
static bool find_counter(const struct pmu *pmu, struct placement *placement, struct slot slot,
                         uint64_t *tried)
{
    uint64_t allowed = slot.event->event.counters;
    uint64_t unused = allowed & ~placement->used;
    uint64_t dedicated = unused & ~pmu_counters_of_kind(pmu, COUNTER_GENERAL);

    if (unused) {
        uint32_t counter = lowest_bit(dedicated ? dedicated : unused);

        placement->used |= BIT(counter);
        placement->slots[counter] = slot;
        return true;
    }
    for_each_bit(counter, allowed) {
        if (*tried & BIT(counter) || !placement->slots[counter].event)
            continue;
        *tried |= BIT(counter);
        if (find_counter(pmu, placement, placement->slots[counter], tried)) {
            placement->slots[counter] = slot;
            return true;
        }
    }
    return false;
}

static bool place(const struct pmu *pmu, struct placement *placement,
                  const struct user_event *event)
{
    struct slot slot = {.event = event, .alone = event->alone};
    uint64_t tried = 0;

    if (!choose_way(placement, &slot) || !find_counter(pmu, placement, slot, &tried))
        return false;

    uint64_t general = placement->used & pmu_counters_of_kind(pmu, COUNTER_GENERAL);

    for_each_bit(counter, general) {
        if (placement->slots[counter].alone && general != BIT(counter))
            return false;
    }
    return true;
}

bool scheduler_fits(const struct pmu *pmu, const struct user_event *events, uint32_t count)
{
    struct placement placement = {0};

    for (uint32_t at = 0; at < count; at++) {
        if (!place(pmu, &placement, &events[at]))
            return false;
    }
    return true;
}

struct scheduler scheduler_start(struct pmu *pmu, struct scheduled_event *events, uint32_t count)
{
    for (uint32_t at = 0; at < count; at++)
        events[at] = (struct scheduled_event){.wanted = events[at].wanted};
    return (struct scheduler){.pmu = pmu, .events = events, .count = count};
}

static uint32_t group_end(const struct scheduler *scheduler, uint32_t first)
{
    uint32_t group = scheduler->events[first].wanted.group;
    uint32_t end = first + 1;

    while (group && end < scheduler->count && scheduler->events[end].wanted.group == group)
        end++;
    return end;
}

static void program(struct scheduler *scheduler, struct scheduled_event *scheduled,
                    const struct placement *placement)
{
    struct pmu *pmu = scheduler->pmu;
    struct pmu_event event = scheduled->wanted.event;
    struct pmu_setup setup = {.event = &event, .levels = scheduled->wanted.levels};

    if (pmu->features & PMU_SIDE_FILTER)
        setup.side = scheduled->wanted.side;
    scheduled->on_counter = false;
    for_each_bit(counter, placement->used) {
        const struct slot *slot = &placement->slots[counter];

        if (slot->event != &scheduled->wanted)
            continue;
        event.config = slot->way.config;
        event.extra_register = slot->way.msr;
        pmu_program(pmu, counter, &setup);
        scheduled->counter = counter;
        scheduled->on_counter = scheduled->had_pass = true;
    }
}

/* A group goes on whole or not at all. */
static void fill_counters(struct scheduler *scheduler, bool only_new)
{
    struct placement placement = {0};
    uint32_t first = scheduler->head;

    do {
        struct placement trial = placement;
        uint32_t end = group_end(scheduler, first);
        bool fits = !(only_new && scheduler->events[first].had_pass);

        for (uint32_t at = first; at < end && fits; at++)
            fits = place(scheduler->pmu, &trial, &scheduler->events[at].wanted);
        if (fits)
            placement = trial;
        first = end % scheduler->count;
    } while (first != scheduler->head);

    /* An event that is taken alone must not find the last selectors still in place. */
    pmu_reset(scheduler->pmu);
    for (uint32_t at = 0; at < scheduler->count; at++)
        program(scheduler, &scheduler->events[at], &placement);
    scheduler->counters = placement.used;
}

void scheduler_rotate(struct scheduler *scheduler)
{
    if (!scheduler->count)
        return;
    fill_counters(scheduler, false);
    scheduler->head = group_end(scheduler, scheduler->head) % scheduler->count;
}

bool scheduler_next_pass(struct scheduler *scheduler)
{
    if (scheduler->count)
        fill_counters(scheduler, true);
    return scheduler->counters != 0;
}

static uint64_t run_slice(struct scheduler *scheduler, const struct work *work, uint64_t stopped,
                          bool credit_stopped)
{
    struct counts counts;
    uint64_t start = clock_now();

    count_window(scheduler->pmu, scheduler->counters & ~stopped, work, &counts);

    uint64_t elapsed = clock_now() - start;

    for (uint32_t at = 0; at < scheduler->count; at++) {
        struct scheduled_event *event = &scheduler->events[at];
        bool counted = event->on_counter && !(stopped & BIT(event->counter));

        event->time_enabled += elapsed;
        if (counted)
            event->count += (uint64_t)counts.of[event->counter];
        if (counted || (event->on_counter && credit_stopped))
            event->time_running += elapsed;
    }
    return elapsed;
}

void scheduler_run(struct scheduler *scheduler, const struct work *work)
{
    run_slice(scheduler, work, 0, false);
}

void scheduler_run_guest(struct scheduler *scheduler, const struct work *work,
                         enum guest_policy policy)
{
    uint64_t stopped = 0;

    for (uint32_t at = 0; at < scheduler->count && policy != GUEST_FILTERED; at++) {
        const struct scheduled_event *event = &scheduler->events[at];

        if (event->on_counter && event->wanted.side == SIDE_HOST)
            stopped |= BIT(event->counter);
    }
    scheduler->time_guest += run_slice(scheduler, work, stopped, policy == GUEST_CREDITED);
}

uint64_t scheduler_estimate(const struct scheduled_event *event)
{
    if (!event->time_running)
        return 0;
    return (uint64_t)(((unsigned __int128)event->count * event->time_enabled +
                       event->time_running / 2) /
                      event->time_running);
}
