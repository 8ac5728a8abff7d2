#include "tests/support/stopper.h"

#include "tests/support/skid_series.h"

#define LEAST_MARGIN_SAMPLES 200
/* A long tail means a wide margin and slow trials, so then there are fewer of them. */
#define STEPS_PER_TRIAL_ALLOWED 400
#define LEAST_TRIALS 3
#define STEPS_PER_PROGRESS 4096
/* Beyond the margin, what can be left to step when every reading is right. */
#define SLACK_EVENTS 64
/* A trial gives no sign of life, so it must be over in this time. */
#define LONGEST_TRIAL_SECONDS 3
#define TIMED_ITERATIONS BIT(18)
/* Up to one trial in this many may find the last event before the interrupt uncounted. */
#define TRIALS_PER_SHORT_ONE 8

struct trial {
    int64_t left;         /* events to go when the interrupt came, by the counter */
    int64_t disagreement; /* how far the counter was ahead of the position then */
    uint64_t stepped, steps;
    bool step_counts; /* whether the instruction being stepped is an event */
    bool stopped;
    uint64_t stopped_at; /* by the position */
};

struct stopper {
    struct sampler *sampler;
    const char *name;
    uint64_t target, margin, margin_samples;
    uint64_t ahead_of_loop; /* the least events from the preset to the loop's first step */
    int64_t entry_cost, least_excess; /* the second among the disturbed trials */
    struct trial trial;
    uint64_t trials, exact, disturbed, one_short, overshoots, worst_overshoot, most_stepped, steps;
};

static uint64_t events_ahead_of_loop(const struct sampler *sampler)
{
    return pmu_distance(sampler->pmu, sampler->counter, sampler->sample.preset,
                        sampler->launch.reading) +
           lead_in_of(sampler->event);
}

static bool note_start(struct sampler *sampler, struct interruption *interruption)
{
    struct stopper *stopper = sampler->context;

    if (workload_contains(sampler->workload, interruption->pc))
        stopper->ahead_of_loop = MIN(stopper->ahead_of_loop, events_ahead_of_loop(sampler));
    return false;
}

/* The longest skid seen, and a quarter of their spread for those not seen. */
static bool measure_margin(struct stopper *stopper)
{
    struct sampler *sampler = stopper->sampler;
    struct skid_series skid = {.name = phrase("%s.margin", stopper->name),
                               .period = sampler->pmu->min_period,
                               .samples = MAX(settings.samples, LEAST_MARGIN_SAMPLES)};
    bool sampled;

    sampler->on_interrupt = note_start;
    sampled = series_take_anywhere(&skid, sampler);
    if (case_has_failed())
        return false;
    if (!sampled)
        case_skip("no interrupt came inside the workload's loop");
    stopper->entry_cost = skid.entry_cost;
    stopper->margin = skid.histogram->max + (skid.histogram->max - skid.histogram->min) / 4 + 2;
    if (settings.margin != OPTION_UNSET)
        stopper->margin = settings.margin;
    for (struct histogram_bin bin = {0}; histogram_next(skid.histogram, &bin);)
        stopper->margin_samples += bin.value <= stopper->margin ? bin.count : 0;
    stopper->target = MAX(settings.period, stopper->margin + sampler->pmu->min_period);
    return true;
}

/* The position only judges the stop. It plays no part in making it. */
static uint64_t position_of(const struct sampler *sampler, const struct interruption *at)
{
    uint64_t position = 0;

    sampler_position(sampler, at, &position);
    return position - events_ahead_of_loop(sampler);
}

static void step_or_stop(struct stopper *stopper, struct interruption *interruption)
{
    const struct sampler *sampler = stopper->sampler;
    struct trial *trial = &stopper->trial;

    interruption->stepping = false;
    if (!workload_contains(sampler->workload, interruption->pc))
        return;
    /* The bound is for a CPU that traps again and again without moving on. */
    if ((int64_t)trial->stepped < trial->left &&
        trial->steps <
            (uint64_t)trial->left * sampler->workload->per_iteration[TALLY_INSTRUCTIONS]) {
        trial->step_counts =
            workload_step_counts(sampler->workload, interruption->pc, event_tally(sampler->event));
        interruption->stepping = true;
        return;
    }
    trial->stopped = true;
    trial->stopped_at = position_of(sampler, interruption);
    interruption->pc = sampler->workload->end;
}

static void on_step(struct interruption *interruption, void *context)
{
    struct stopper *stopper = context;

    if (++stopper->trial.steps % STEPS_PER_PROGRESS == 0)
        case_progress(phrase("%s.steps", stopper->name).text, stopper->trial.stepped,
                      (uint64_t)stopper->trial.left);
    stopper->trial.stepped += stopper->trial.step_counts;
    step_or_stop(stopper, interruption);
}

static bool start_stepping(struct sampler *sampler, struct interruption *interruption)
{
    struct stopper *stopper = sampler->context;
    int64_t counted = (int64_t)(sampler->sample.period - events_ahead_of_loop(sampler)) +
                      sampler->sample.by_counter - stopper->entry_cost;

    stopper->trial.left = (int64_t)stopper->target - counted;
    stopper->trial.disagreement = counted - (int64_t)position_of(sampler, interruption);
    /* Then the count is wrong or disturbed, and stepping that far would only take time. */
    if (stopper->trial.left > (int64_t)stopper->margin + SLACK_EVENTS ||
        !workload_contains(sampler->workload, interruption->pc))
        return false;
    step_or_stop(stopper, interruption);
    return true;
}

static bool judge_trial(struct stopper *stopper)
{
    const struct sampler *sampler = stopper->sampler;
    const struct trial *trial = &stopper->trial;
    bool in_loop = sampler->sample.has_position;

    stopper->trials++;
    stopper->steps += trial->steps;
    stopper->most_stepped = MAX(stopper->most_stepped, trial->stepped);
    if (!sampler_expect_one_interrupt(sampler))
        return false;
    if (trial->stopped && trial->stopped_at == stopper->target) {
        stopper->exact++;
    } else if (trial->stopped && trial->stopped_at > stopper->target && trial->left <= 0) {
        stopper->overshoots++;
        stopper->worst_overshoot =
            MAX(stopper->worst_overshoot, trial->stopped_at - stopper->target);
    } else if (!in_loop || trial->disagreement > 0 ||
               (!trial->disagreement && !trial->stopped && !trial->steps)) {
        /* An SMI or a VM exit added to the count, in the loop or on the way to it. */
        stopper->disturbed++;
        stopper->least_excess = MIN(stopper->least_excess, trial->disagreement);
    } else if (trial->disagreement == -1 &&
               stopper->one_short <= stopper->trials / TRIALS_PER_SHORT_ONE + 1) {
        stopper->one_short++;
    } else {
        case_fail(
            "counter %u: expected to stop at %lu %s, %s %lu after %lu steps; the count was off "
            "by %ld in %s",
            sampler->counter, stopper->target, sampler->event->name,
            trial->stopped ? "stopped at" : "ran past the end with", trial->stopped_at,
            trial->steps, trial->disagreement, pmu_describe(sampler->pmu, sampler->counter).text);
        return false;
    }
    return true;
}

static void report(const struct stopper *stopper)
{
    const char *name = stopper->name;

    case_measure((int64_t)stopper->target, "events", "%s.target", name);
    case_measure((int64_t)stopper->margin, "events", "%s.margin", name);
    case_measure((int64_t)stopper->margin_samples, "samples", "%s.margin_samples", name);
    case_measure((int64_t)stopper->trials, "trials", "%s.trials", name);
    case_measure((int64_t)stopper->exact, "trials", "%s.exact", name);
    case_measure_hundredths((int64_t)(stopper->exact * 10000 / stopper->trials), "percent",
                            "%s.hit_rate", name);
    case_measure((int64_t)stopper->most_stepped, "events", "%s.most_stepped", name);
    case_measure((int64_t)stopper->disturbed, "trials", "%s.disturbed", name);
    if (stopper->one_short)
        case_measure((int64_t)stopper->one_short, "trials", "%s.one_short", name);
    case_measure((int64_t)stopper->overshoots, "trials", "%s.overshoots", name);
    if (!stopper->overshoots)
        return;
    case_measure((int64_t)stopper->worst_overshoot, "events", "%s.worst_overshoot", name);
    case_note("%s: %lu of %lu trials overshot, by up to %lu; they needed a margin of %lu", name,
              stopper->overshoots, stopper->trials, stopper->worst_overshoot,
              stopper->margin + stopper->worst_overshoot);
}

static void run_trials(struct stopper *stopper, uint64_t wanted, void (*before_trial)(void))
{
    struct sampler *sampler = stopper->sampler;
    uint32_t wrong = 0;

    sampler->context = stopper;
    sampler->on_interrupt = start_stepping;
    sampler->more_events = stopper->margin;
    sampler->in_one_piece = true;
    sampler_open(sampler, wanted);
    step_connect(on_step, stopper);
    while (stopper->trials < wanted && wrong < LOSSES_AT_MOST &&
           (stopper->trials < LEAST_TRIALS || stopper->steps < wanted * STEPS_PER_TRIAL_ALLOWED)) {
        stopper->trial = (struct trial){0};
        if (before_trial)
            before_trial();
        sampler_take(sampler, stopper->ahead_of_loop + stopper->target - stopper->margin);
        wrong += !judge_trial(stopper);
        case_progress(stopper->name, stopper->trials, wanted);
    }
    step_connect(NULL, NULL);
    interrupt_disconnect(&overflow_interrupt);
}

/* Noise may spoil a few trials, or every long one. It does not spoil many short ones. */
static void expect_an_exact_stop(const struct stopper *stopper, void (*before_trial)(void))
{
    const struct sampler *sampler = stopper->sampler;
    uint64_t shortest = stopper->margin + sampler->pmu->min_period;
    struct stopper again = *stopper;

    if (stopper->trials < ATTEMPTS_AT_MOST || stopper->target > RUN_ON_EVENTS / 100) {
        again.target = MAX(MIN(stopper->target, RUN_ON_EVENTS / 100), shortest);
        retry_while(attempt, !again.exact && !case_has_failed()) {
            again.steps = 0;
            run_trials(&again, again.trials + 1, before_trial);
        }
    }
    if (!case_has_failed())
        expect_unless_erratum(
            miscount_erratum(sampler->pmu, sampler->counter, sampler->event, again.target,
                             (int64_t)again.target + again.least_excess),
            again.exact,
            "counter %u: expected to stop at exactly %lu %s, but none of %lu trials did; the count "
            "was at least %ld too high in %s",
            sampler->counter, again.target, sampler->event->name, again.trials,
            again.disturbed ? again.least_excess : 0,
            pmu_describe(sampler->pmu, sampler->counter).text);
}

static void need_time_for(const struct sampler *sampler, uint64_t events)
{
    uint64_t timed = events_in(sampler->event, sampler->workload, TIMED_ITERATIONS);
    uint64_t start = clock_now();
    uint64_t seconds;

    if (events / timed < ATTEMPTS_AT_MOST)
        return;
    sampler->workload->run(TIMED_ITERATIONS);
    seconds = events / timed / MAX(machine.clock_hz / MAX(clock_now() - start, 1), 1);
    if (seconds > LONGEST_TRIAL_SECONDS)
        case_skip("one trial of %lu %s would be silent for about %lu s here; lower period=", events,
                  sampler->event->name, seconds);
}

void stop_and_report(struct sampler *sampler, const char *name, void (*before_trial)(void))
{
    struct stopper stopper = {
        .sampler = sampler, .name = name, .ahead_of_loop = UINT64_MAX, .least_excess = INT32_MAX};
    const char *obstacle = step_unavailable(sampler->where ? sampler->where->level : cpu_level());

    if (obstacle)
        case_skip("%s", obstacle);
    need_time_for(sampler, settings.period);
    sampler->context = &stopper;
    if (!measure_margin(&stopper))
        return;
    run_trials(&stopper, settings.samples, before_trial);
    report(&stopper);
    /* A margin of the user's may be too small for any trial, and then the hit rate is the answer.
     */
    if (stopper.exact || settings.margin == OPTION_UNSET || !stopper.overshoots)
        expect_an_exact_stop(&stopper, before_trial);
}
