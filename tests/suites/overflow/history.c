/*
 * A counter's past must not show in its next overflow. A hypervisor keeps a period of its own
 * beside the count, and the two can fall out of step. The interrupt still comes, only late, so it
 * is timed against that of a counter with no past, on this machine and with this event.
 */
#include "tests/support/observe.h"
#include "tests/support/retry.h"

#define PERIOD 3000
#define REPLACED_PERIOD 10000
#define REPLACE_ATTEMPTS 3
#define STRETCH_EVENTS 200
#define TRIALS 4

/* A past is this many times the usual lateness, within these limits. */
#define PAST_PER_LATENESS 16
#define PAST_ITERATIONS_LEAST UINT64_C(20000)
#define PAST_ITERATIONS_MOST UINT64_C(2000000)

#define NEVER_CAME UINT64_MAX

struct trial {
    struct pmu *pmu;
    uint32_t counter;
    const struct pmu_event *event;
    struct listener *listener;
    struct gate gate;
    uint64_t past_iterations;
    uint64_t value_at_interrupt;
};

/* Static, because the handler has no other way to it. */
static struct trial trial;

static void note_count(struct listener *listener, struct interruption *interruption)
{
    (void)interruption;
    if (listener->interrupts == 1)
        trial.value_at_interrupt = pmu_read(trial.pmu, trial.counter);
    pmu_acknowledge(trial.pmu, BIT(trial.counter));
}

static void start(uint64_t period)
{
    pmu_program(trial.pmu, trial.counter,
                &(struct pmu_setup){.event = trial.event, .levels = ALL_LEVELS, .interrupt = true});
    pmu_preset(trial.pmu, trial.counter, period);
    pmu_gate(trial.pmu, BIT(trial.counter), &trial.gate);
    gate_open(&trial.gate);
}

/* Each of these leaves the counter running, PERIOD events short of its overflow. */
static void with_no_past(void)
{
    start(PERIOD);
}

static void shorten_running(void)
{
    start(FAR_PERIOD);
    workload_plain.run(trial.past_iterations);
    pmu_preset(trial.pmu, trial.counter, PERIOD);
}

static void shorten_stopped(void)
{
    start(FAR_PERIOD);
    workload_plain.run(trial.past_iterations);
    gate_close(&trial.gate);
    pmu_preset(trial.pmu, trial.counter, PERIOD);
    gate_open(&trial.gate);
}

static void reload_after_overflow(void)
{
    start(PERIOD);
    listener_await(trial.listener, 1);
    workload_plain.run(trial.past_iterations);
    trial.listener->interrupts = 0;
    pmu_preset(trial.pmu, trial.counter, PERIOD);
}

/* The events from the overflow to the handler's first read of the counter. */
static uint64_t lateness_after(void (*past)(void))
{
    bool came;

    pmu_reset(trial.pmu);
    trial.listener = listener_open(trial.pmu, ROUTE_IRQ);
    trial.listener->on_interrupt = note_count;
    past();
    came = listener_await(trial.listener, 1);
    gate_close(&trial.gate);
    return came ? trial.value_at_interrupt & trial.pmu->counters[trial.counter].mask : NEVER_CAME;
}

/* Noise only delays, so the best of several trials is held against the worst of the usual. */
static void expect_on_time(void (*past)(void), uint64_t usual, const char *when)
{
    uint64_t limit = 2 * usual + PERIOD, least = NEVER_CAME;

    retry_long_while(attempt, least > limit) {
        uint64_t lateness = lateness_after(past);

        least = MIN(least, lateness);
    }
    expect(least <= limit,
           "counter %u: expected an interrupt within %lu %s of the overflow %s, as it comes within "
           "%lu otherwise, but it %s; %s",
           trial.counter, limit, trial.event->name, when, usual,
           least == NEVER_CAME ? "never came" : phrase("came after %lu", least).text,
           pmu_describe(trial.pmu, trial.counter).text);
}

/* False if even a fresh counter's interrupt cannot be timed, which other cases report. */
static bool check_event(struct pmu *pmu, uint32_t counter, const struct pmu_event *event)
{
    uint64_t usual = 0;

    trial = (struct trial){.pmu = pmu, .counter = counter, .event = event};
    for (uint32_t attempt = 0; attempt < TRIALS && usual < RUN_ON_EVENTS; attempt++) {
        uint64_t lateness = lateness_after(with_no_past);

        usual = MAX(usual, lateness);
    }
    if (usual >= RUN_ON_EVENTS)
        return false;
    trial.past_iterations =
        MIN(MAX(usual * PAST_PER_LATENESS, PAST_ITERATIONS_LEAST), PAST_ITERATIONS_MOST);
    expect_on_time(shorten_running, usual, "after shortening a running counter's period");
    expect_on_time(shorten_stopped, usual, "after shortening a stopped counter's period");
    expect_on_time(reload_after_overflow, usual, "after reloading it long after an overflow");
    return true;
}

CASE(overflow, shortened, "a new period takes effect on time, whatever the counter did before")
{
    uint64_t overflowing = need_overflows(pmu, pmu->present);
    bool timed = false;

    case_rule(write_sets_period);
    for (uint32_t meaning = 0; meaning <= EVENT_CYCLES; meaning++) {
        const struct pmu_event *event = &pmu->events[meaning];

        for (enum counter_kind kind = 0; kind < COUNTER_KINDS; kind++) {
            uint64_t counters = event->counters & overflowing & pmu_counters_of_kind(pmu, kind);

            if (counters && !(pmu->dead_events & BIT(meaning)))
                timed |= check_event(pmu, lowest_bit(counters), event);
        }
    }
    if (!timed)
        case_skip("no counter interrupts even when it is fresh");
}

CASE(overflow, lengthened, "a longer period written to a running counter cancels the old one")
{
    case_rule(write_sets_period);
    uint32_t counter = need_interrupting_counter(pmu);
    struct listener *listener = NULL;
    uint64_t period = REPLACED_PERIOD;

    /* An SMI or an exit can use up the old period before it is replaced. */
    for (uint32_t attempt = 0; attempt < REPLACE_ATTEMPTS; attempt++, period *= 8) {
        uint64_t preset;

        pmu_reset(pmu);
        listener = listener_open(pmu, ROUTE_IRQ);
        start_overflow(pmu, counter, period);
        preset = pmu_preset(pmu, counter, FAR_PERIOD);
        for (uint64_t stretch = 0; stretch < period / STRETCH_EVENTS; stretch++) {
            listener_linger();
            if (pmu_distance(pmu, counter, preset, pmu_read(pmu, counter)) > 2 * period)
                break;
        }
        if (!listener->interrupts)
            break;
    }
    expect_interrupts(listener, counter, 0, "after lengthening its period");
}
