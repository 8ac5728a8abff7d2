/*
 * Shares the counters among more events than fit, and keeps perf's time_enabled and time_running.
 *
 *     struct scheduler scheduler = scheduler_start(pmu, events, count);
 *
 *     for (each time slice) {
 *         scheduler_rotate(&scheduler);
 *         scheduler_run(&scheduler, &host_work);
 *         scheduler_run_guest(&scheduler, &guest_work, GUEST_CREDITED);
 *     }
 *     estimate = scheduler_estimate(&events[0]);
 *
 * Time is in ticks of clock_now(), and passes only while work runs.
 */
#pragma once

#include "tests/support/user_events.h"

struct scheduled_event {
    struct user_event wanted; /* the caller's; the scheduler fills in the rest */
    uint64_t count, time_enabled, time_running;
    uint32_t counter; /* while it is on one */
    bool on_counter, had_pass;
};

/* What becomes of an event whose side is SIDE_HOST while a guest runs. */
enum guest_policy {
    GUEST_FILTERED, /* it stays on: the side filter, or else its levels, must exclude the guest */
    GUEST_DESCHEDULED, /* it is stopped, and so is its time_running */
    GUEST_CREDITED,    /* it is stopped, but its time_running goes on */
};

struct scheduler {
    struct pmu *pmu;
    struct scheduled_event *events;
    uint32_t count;
    uint32_t head;     /* the event that has first pick at the next rotation */
    uint64_t counters; /* those in use */
    uint64_t time_guest;
};

/* Whether these events can all be on counters at once. */
bool scheduler_fits(const struct pmu *pmu, const struct user_event *events, uint32_t count);

/* Clears counts and times. Nothing is on a counter yet. */
struct scheduler scheduler_start(struct pmu *pmu, struct scheduled_event *events, uint32_t count);

/* Programs as many groups as fit. Each call starts one group further on. */
void scheduler_rotate(struct scheduler *scheduler);

/* Programs as many groups as fit among those that have had no pass. False when none is left. */
bool scheduler_next_pass(struct scheduler *scheduler);

/* One time slice. A guest's work has the guest's run_at_level. */
void scheduler_run(struct scheduler *scheduler, const struct work *work);
void scheduler_run_guest(struct scheduler *scheduler, const struct work *work,
                         enum guest_policy policy);

/* count * time_enabled / time_running, or 0 for an event that never ran. */
uint64_t scheduler_estimate(const struct scheduled_event *event);
