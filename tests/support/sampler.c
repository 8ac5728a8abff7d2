#include "tests/support/sampler.h"

#define RATE_ITERATIONS 1024
/* For events that a workload causes only now and then. */
#define ITERATIONS_AT_MOST 20000000
#define LINGER_ITERATIONS 400
/* A period longer than two of these is run down in pieces, with signs of life in between. */
#define PIECE_EVENTS BIT(24)
/* More than any disturbance adds to a count of instructions. */
#define IMPOSSIBLE_EVENTS BIT(30)

static void skip_without_route(enum route route)
{
    const char *obstacle = overflow_interrupt.unavailable(route);

    if (overflow_interrupt.unavailable(ROUTE_IRQ) && case_pmu()->present & ~case_pmu()->no_overflow)
        case_untested("overflow-interrupt", "%s", overflow_interrupt.unavailable(ROUTE_IRQ));
    case_skip("%s", obstacle);
}

void need_freeze(struct pmu *pmu)
{
    const char *refusal = pmu->driver->freeze_on_overflow(pmu);

    if (refusal && !(pmu->features & PMU_FREEZES))
        case_skip("%s", refusal);
    if (refusal) {
        fail_rule(freeze_stops_counters, "expected freeze on overflow, which %s promises, but %s",
                  pmu->description, refusal);
        case_end();
    }
}

void need_route(enum route route)
{
    if (overflow_interrupt.unavailable(route))
        skip_without_route(route);
}

static void note_status(struct sampler *sampler)
{
    sampler->sample.status = sampler->pmu->driver->describe_status(sampler->pmu);
}

static void on_overflow(struct interruption *interruption, void *context)
{
    struct sampler *sampler = context;
    struct sample *sample = &sampler->sample;
    uint64_t counted =
        pmu_distance(sampler->pmu, sampler->counter, sample->preset, interruption->counter);

    /* NMIs have other sources too, and AMD sends some after their overflow has been served. */
    if (interruption->route == ROUTE_NMI &&
        (sampler->route != ROUTE_NMI || sample->interrupted || counted < sample->period)) {
        sample->stray_nmis++;
        return;
    }
    sampler->pmu->interrupt_due = false;
    if (sample->interrupted) {
        if (!sample->duplicates++)
            note_status(sampler);
    } else {
        sample->interrupted = true;
        sample->at = *interruption;
        sample->by_counter = (int64_t)(counted - sample->period);
        if (sample->by_counter < sampler->entry_cost.events)
            note_status(sampler);
        if (!sampler->on_interrupt || !sampler->on_interrupt(sampler, interruption)) {
            if (workload_contains(sampler->workload, interruption->pc))
                interruption->pc = sampler->workload->end;
            else /* a loop that has yet to start has no more to show */
                sampler->launch.iterations = 1;
            /* Some Intel cores interrupt without end while an overflowed counter stays at zero. */
            if (!sample->by_counter)
                pmu_write(sampler->pmu, sampler->counter, 1);
        }
    }
    pmu_acknowledge(sampler->pmu, BIT(sampler->counter));
}

bool sampler_open(struct sampler *sampler, uint64_t samples)
{
    struct pmu *pmu = sampler->pmu;
    struct pmu_setup setup = {sampler->event, sampler->levels ? sampler->levels : ALL_LEVELS, false,
                              sampler->side};
    int64_t rate;

    need_route(sampler->route);
    if (!sampler->workload)
        sampler->workload = &workload_plain;
    sampler->work = sampler->where ? *sampler->where : work_at(cpu_level(), NULL, 0);
    sampler->work.entry = sampler->workload->run;
    sampler->work.argument = RATE_ITERATIONS;
    pmu_program(pmu, sampler->counter, &setup);
    sampler->per_1024_iterations = events_in(sampler->event, sampler->workload, RATE_ITERATIONS);
    if (sampler->per_1024_iterations == INEXACT) {
        rate = count_on(pmu, sampler->counter, &sampler->work, INEXACT);
        if (rate <= 0)
            return false;
        sampler->per_1024_iterations = (uint64_t)rate;
    }
    sampler->run_on = (RUN_ON_EVENTS / sampler->per_1024_iterations + 1) * RATE_ITERATIONS;
    if (!event_is_exact(sampler->event))
        sampler->run_on = MIN(2 * sampler->run_on, ITERATIONS_AT_MOST);
    sampler->entry_cost = sampler->by_counter_only
                              ? (struct entry_cost){.known = true}
                              : measure_entry_cost(pmu, sampler->counter, sampler->route);

    setup.interrupt = true;
    pmu_program(pmu, sampler->counter, &setup);
    pmu_gate(pmu, BIT(sampler->counter), &sampler->gate);
    sampler->launch.reader = pmu->counters[sampler->counter].reader;
    sampler->launch.loop = sampler->workload->loop;
    sampler->work.entry = workload_launch;
    sampler->work.argument = (uintptr_t)&sampler->launch;
    sampler->sample = (struct sample){.interrupted = true};
    interrupt_connect(&overflow_interrupt, sampler->route, on_overflow, sampler,
                      sampler->launch.reader, 4 * samples + 16);
    return true;
}

static uint64_t iterations_for(const struct sampler *sampler, uint64_t period)
{
    uint64_t to_overflow = (period / sampler->per_1024_iterations + 1) * RATE_ITERATIONS;

    /* A measured rate can halve once the caches are warm. */
    return (event_is_exact(sampler->event) ? to_overflow : 2 * to_overflow) + sampler->run_on;
}

static uint64_t counted_since_preset(const struct sampler *sampler, uint64_t reading)
{
    return pmu_distance(sampler->pmu, sampler->counter, sampler->sample.preset, reading);
}

static enum sample_outcome judge_silence(struct sampler *sampler)
{
    struct sample *sample = &sampler->sample;
    uint64_t counted = counted_since_preset(sampler, pmu_read(sampler->pmu, sampler->counter));

    note_status(sampler);
    sample->skid = (int64_t)(counted < sample->period ? counted : counted - sample->period);
    return counted < sample->period ? SAMPLE_UNREACHED : SAMPLE_LOST;
}

static enum sample_outcome judge(struct sampler *sampler)
{
    struct sample *sample = &sampler->sample;
    int64_t corrected = sample->by_counter - sampler->entry_cost.events;
    bool in_loop = workload_contains(sampler->workload, sample->at.pc);
    uint64_t ahead = counted_since_preset(sampler, sampler->launch.reading);
    uint64_t position;

    sample->has_position = sampler_position(sampler, &sample->at, &position);
    sample->by_position = sample->has_position ? (int64_t)(position - sample->period) : 0;
    sample->outside = !sampler->by_counter_only && (!in_loop || ahead >= sample->period);
    if (sample->has_position &&
        MAX((int64_t)(ahead - sample->period), sample->by_counter) >= (int64_t)IMPOSSIBLE_EVENTS)
        return SAMPLE_MISREAD;
    /* Noise before the overflow puts the position short of it, but then the counter disagrees. */
    if (sample->by_counter < 0 ||
        (sample->has_position && sample->by_position < 0 && corrected == sample->by_position))
        return SAMPLE_EARLY;
    sample->skid =
        sample->has_position && sample->by_position >= 0 ? sample->by_position : corrected;
    /* The interrupt came only when the counter was stopped, so it counts as lost. */
    if (sample->skid >= RUN_ON_EVENTS && !in_loop &&
        (sampler->by_counter_only || ahead < sample->period))
        return SAMPLE_LOST;
    return SAMPLE_TAKEN;
}

/* Returns the events that are left of the period. */
static uint64_t run_down(struct sampler *sampler)
{
    const struct sample *sample = &sampler->sample;
    struct work work = sampler->work;
    uint64_t done = 0;

    work.entry = sampler->workload->run;
    work.argument = (PIECE_EVENTS / sampler->per_1024_iterations + 1) * RATE_ITERATIONS;
    work.argument = MIN(work.argument, ITERATIONS_AT_MOST);
    /* Four times the pieces that should do, in case the counter falls behind. */
    for (uint64_t pieces = sample->period / PIECE_EVENTS * 4;
         pieces && !sample->interrupted && done + 2 * PIECE_EVENTS < sample->period; pieces--) {
        uint64_t before = done;

        interrupts_unmask();
        window_run(&sampler->gate, &work);
        interrupts_mask();
        done = counted_since_preset(sampler, pmu_read(sampler->pmu, sampler->counter));
        if (done <= before)
            break;
        case_progress(phrase("period.%s", sampler->event->name).text, done, sample->period);
    }
    return MIN(sample->period - done, 2 * PIECE_EVENTS);
}

const struct sample *sampler_take(struct sampler *sampler, uint64_t period)
{
    struct sample *sample = &sampler->sample;
    uint64_t left = period;

    case_keep_alive();
    sample->period = period;
    sample->preset = pmu_preset(sampler->pmu, sampler->counter, period);
    sample->duplicates = sample->stray_nmis = 0;
    sample->interrupted = sample->outside = sample->has_position = false;
    sample->status.text[0] = '\0';
    if (period > 2 * PIECE_EVENTS && !sampler->in_one_piece)
        left = run_down(sampler);
    sampler->launch.iterations = iterations_for(sampler, left + sampler->more_events);
    interrupts_unmask();
    window_run(&sampler->gate, &sampler->work);
    interrupts_mask();
    sample->outcome = sample->interrupted ? judge(sampler) : judge_silence(sampler);
    if (!sample->interrupted)
        pmu_acknowledge(sampler->pmu, BIT(sampler->counter));
    return sample;
}

void sampler_linger(struct sampler *sampler)
{
    struct work work = sampler->work;

    if (sampler->sample.outcome != SAMPLE_TAKEN)
        return;
    work.entry = workload_plain.run;
    work.argument = LINGER_ITERATIONS + (uint64_t)MIN(MAX(sampler->sample.skid, 0), RUN_ON_EVENTS);
    interrupts_unmask();
    window_run(&sampler->gate, &work);
    interrupts_mask();
}

bool sampler_expect_one_interrupt(const struct sampler *sampler)
{
    const struct sample *sample = &sampler->sample;
    const struct pmu *pmu = sampler->pmu;
    const char *name = sampler->event->name;
    const struct rule *broken;
    struct phrase what;

    if (sample->outcome == SAMPLE_UNREACHED) {
        broken = RULE_OF(counters_count);
        what = phrase("an overflow after %lu %s, but only %ld were counted", sample->period, name,
                      sample->skid);
    } else if (sample->outcome == SAMPLE_LOST) {
        broken = RULE_OF(overflow_interrupts);
        what = phrase("an interrupt, but it was lost: none came in %ld %s after the overflow",
                      sample->skid, name);
    } else if (sample->outcome == SAMPLE_EARLY) {
        broken = RULE_OF(interrupt_needs_overflow);
        what = phrase("an interrupt after the overflow, but it came %ld %s early",
                      sampler->entry_cost.events - sample->by_counter, name);
    } else if (sample->outcome == SAMPLE_MISREAD) {
        broken = RULE_OF(readers_agree);
        what = phrase("direct reads near the preset 0x%lx, read 0x%lx and then 0x%lx",
                      sample->preset, sampler->launch.reading, sample->at.counter);
    } else if (sample->duplicates) {
        broken = RULE_OF(interrupt_comes_once);
        what = phrase("one interrupt for one overflow, but it was doubled: %u came",
                      sample->duplicates + 1);
    } else {
        case_pass_rule(RULE_OF(overflow_interrupts));
        return true;
    }
    case_fail_rule(broken, "counter %u: expected %s; %s, %s, %s", sampler->counter, what.text,
                   pmu_describe(pmu, sampler->counter).text,
                   sample->status.text[0]
                       ? sample->status.text
                       : phrase("since cleared to %s", pmu->driver->describe_status(pmu).text).text,
                   overflow_interrupt.describe(sampler->route).text);
    return false;
}
