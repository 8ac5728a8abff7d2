#include "tests/support/sampler.h"

#define RATE_ITERATIONS 1024
#define CALIBRATIONS 8
/* For events that a workload causes only now and then. */
#define ITERATIONS_AT_MOST 20000000
#define LINGER_ITERATIONS 400

void need_route(enum route route)
{
    if (overflow_interrupt.unavailable(route))
        case_skip("%s", overflow_interrupt.unavailable(route));
}

static void note_interruption(struct interruption *interruption, void *context)
{
    if (interruption->route == ROUTE_IRQ)
        *(struct interruption *)context = *interruption;
}

bool measure_entry_cost(struct pmu *pmu, uint32_t counter, uint64_t *cost)
{
    uint64_t reader = pmu->counters[counter].reader;
    uint64_t least_without = UINT64_MAX;
    uint64_t least_with = UINT64_MAX;
    struct interruption taken;
    bool raised = true;
    struct gate gate;

    pmu_write(pmu, counter, 0);
    pmu_gate(pmu, BIT(counter), &gate);
    interrupt_connect(&overflow_interrupt, ROUTE_IRQ, note_interruption, &taken, reader,
                      UINT64_C(2) * CALIBRATIONS);
    for (uint32_t round = 0; round < CALIBRATIONS && raised; round++) {
        uint64_t readings[3];

        taken.pc = 0;
        gate_open(&gate);
        raised = overflow_interrupt.raise();
        interrupt_read_and_unmask(reader, readings);
        gate_close(&gate);
        least_without = MIN(least_without, pmu_distance(pmu, counter, readings[0], readings[1]));
        if (taken.pc)
            least_with = MIN(least_with, pmu_distance(pmu, counter, readings[2], taken.counter));
    }
    interrupt_disconnect(&overflow_interrupt);
    *cost = least_with != UINT64_MAX && least_with > least_without ? least_with - least_without : 0;
    return least_with != UINT64_MAX;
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
    if (sample->interrupted) {
        sample->duplicates++;
    } else {
        sample->interrupted = true;
        sample->at = *interruption;
        sample->by_counter = (int64_t)(counted - sample->period);
        if (!sampler->on_interrupt || !sampler->on_interrupt(sampler, interruption)) {
            if (workload_contains(sampler->workload, interruption->pc))
                interruption->pc = sampler->workload->end;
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
    sampler->work = sampler->place ? *sampler->place : work_at(cpu_level(), NULL, 0);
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
    sampler->entry_cost = 0;
    if (!sampler->by_counter_only)
        measure_entry_cost(pmu, sampler->counter, &sampler->entry_cost);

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

static enum sample_outcome judge(struct sampler *sampler)
{
    struct sample *sample = &sampler->sample;
    int64_t corrected = sample->by_counter - (int64_t)sampler->entry_cost;
    uint64_t position;

    if (!sample->interrupted) {
        sample->skid = pmu_distance(sampler->pmu, sampler->counter, sample->preset,
                                    pmu_read(sampler->pmu, sampler->counter));
        if (sample->skid < sample->period)
            return SAMPLE_UNREACHED;
        sample->skid -= sample->period;
        return SAMPLE_LOST;
    }
    sample->has_position = sampler_position(sampler, &sample->at, &position);
    sample->by_position = sample->has_position ? (int64_t)(position - sample->period) : 0;
    /* Noise before the overflow puts the position short of it, but then the counter disagrees. */
    if (sample->by_counter < 0 ||
        (sample->has_position && sample->by_position < 0 && corrected == sample->by_position))
        return SAMPLE_EARLY;
    sample->skid = (uint64_t)(sample->has_position && sample->by_position >= 0 ? sample->by_position
                                                                               : MAX(corrected, 0));
    /* One that only closing the gate shook loose did not come by itself. */
    if (sample->skid >= RUN_ON_EVENTS && !workload_contains(sampler->workload, sample->at.pc))
        return SAMPLE_LOST;
    return SAMPLE_TAKEN;
}

const struct sample *sampler_take(struct sampler *sampler, uint64_t period)
{
    struct sample *sample = &sampler->sample;

    smp_heartbeat();
    sampler->launch.iterations = iterations_for(sampler, period);
    sample->period = period;
    sample->preset = pmu_preset(sampler->pmu, sampler->counter, period);
    sample->duplicates = sample->stray_nmis = 0;
    sample->interrupted = false;
    interrupts_unmask();
    window_run(&sampler->gate, &sampler->work);
    interrupts_mask();
    sample->outcome = judge(sampler);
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
    work.argument = LINGER_ITERATIONS + MIN(sampler->sample.skid, RUN_ON_EVENTS);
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
        what = phrase("an overflow after %lu %s, but only %lu were counted", sample->period, name,
                      sample->skid);
    } else if (sample->outcome == SAMPLE_LOST) {
        broken = RULE_OF(overflow_interrupts);
        what = phrase("an interrupt, but it was lost: none came in %lu %s after the overflow",
                      sample->skid, name);
    } else if (sample->outcome == SAMPLE_EARLY) {
        broken = RULE_OF(interrupt_needs_overflow);
        what = phrase("an interrupt after the overflow, but it came %ld %s early",
                      (int64_t)sampler->entry_cost - sample->by_counter, name);
    } else if (sample->duplicates) {
        broken = RULE_OF(interrupt_comes_once);
        what = phrase("one interrupt for one overflow, but it was doubled: %u came",
                      sample->duplicates + 1);
    } else {
        case_pass_rule(RULE_OF(overflow_interrupts));
        return true;
    }
    case_fail_rule(broken, "counter %u: expected %s; %s, %s, %s", sampler->counter, what.text,
                   pmu_describe(pmu, sampler->counter).text, pmu->driver->describe_status(pmu).text,
                   overflow_interrupt.describe(sampler->route).text);
    return false;
}
