/* Overflows a counter in the middle of a workload, and finds out when the interrupt came. */
#pragma once

#include "arch/wait.h"
#include "tests/support/entry_cost.h"

/* An interrupt that has not come this many events after the overflow is lost. */
#define RUN_ON_EVENTS LONGEST_DELAY

enum sample_outcome {
    SAMPLE_TAKEN,
    SAMPLE_EARLY,
    SAMPLE_LOST,
    SAMPLE_UNREACHED, /* the counter never got to its overflow */
    SAMPLE_MISREAD,   /* a direct read gave a count that cannot be */
};

struct sample {
    enum sample_outcome outcome;
    uint64_t period, preset;
    int64_t skid;       /* by the counter it can be below 0, since the cost of entry varies */
    bool outside;       /* the overflow or its interrupt missed the workload's loop */
    int64_t by_counter; /* events past the overflow, as the vector read them */
    bool has_position;
    int64_t by_position;
    uint32_t duplicates; /* interrupts after the first */
    uint32_t stray_nmis; /* that no overflow explains */
    struct interruption at;
    bool interrupted;
    struct phrase status; /* of a sample that went wrong: the flags, before they were cleared */
};

struct sampler {
    /* The caller sets these; zero is a sensible default for all but the first three. */
    struct pmu *pmu;
    const struct pmu_event *event;
    uint32_t counter;
    enum route route;
    const struct workload *workload;
    uint32_t levels; /* the filter */
    enum pmu_side side;
    const struct work *where; /* whose run_at_level and level to use */
    bool by_counter_only;     /* the position says nothing: the counter is frozen, say */
    uint64_t more_events;     /* that the work must have left when it is interrupted */
    bool in_one_piece;        /* however long the period, the whole of it runs in the loop */

    /* Called on the first interrupt, ahead of its acknowledgement. True lets the work go on. */
    bool (*on_interrupt)(struct sampler *sampler, struct interruption *interruption);
    void *context;

    /* From sampler_open(). */
    struct entry_cost entry_cost;
    uint64_t per_1024_iterations;
    uint64_t run_on; /* iterations after the overflow, before an interrupt is called lost */
    struct gate gate;
    struct launch launch;
    struct work work;
    struct sample sample;
};

/* Where to run work that a filter is to count. */
static inline enum level highest_level_in(uint32_t levels)
{
    enum level level = cpu_level();

    while (level > LEVEL_USER && !(levels & level_bit(level)))
        level--;
    return level;
}

/* Skips the case when the route does not exist. */
void need_route(enum route route);

/* Turns freeze on overflow on. Skips where nothing promises it, and fails where it is refused. */
void need_freeze(struct pmu *pmu);

/*
 * Programs the counter, calibrates, and connects the interrupt for about that many samples.
 * False when the workload causes the event too rarely to overflow in reasonable time.
 */
bool sampler_open(struct sampler *sampler, uint64_t samples);

const struct sample *sampler_take(struct sampler *sampler, uint64_t period);

/* Runs on with the counter enabled, so that a duplicate of the last interrupt can arrive. */
void sampler_linger(struct sampler *sampler);

/* Fails the case, naming the registers, unless the last sample had exactly one timely interrupt. */
bool sampler_expect_one_interrupt(const struct sampler *sampler);

/* The events from the launch's reading to the loop. Its branches are not conditional. */
static inline uint32_t lead_in_of(const struct pmu_event *event)
{
    return event->leaves_out_jumps ? 0 : workload_lead_in[event_tally(event)];
}

/* Events since the preset, by the workload's position. False where that is not known. */
static inline bool sampler_position(const struct sampler *sampler,
                                    const struct interruption *interruption, uint64_t *events)
{
    enum tally tally = event_tally(sampler->event);

    if (!event_is_exact(sampler->event) || sampler->by_counter_only ||
        !workload_contains(sampler->workload, interruption->pc))
        return false;
    *events = pmu_distance(sampler->pmu, sampler->counter, sampler->sample.preset,
                           sampler->launch.reading) +
              lead_in_of(sampler->event) +
              workload_position(sampler->workload, interruption->pc,
                                sampler->launch.iterations - interruption->loop, tally);
    return true;
}
