#include "tests/support/skid_series.h"

#include "lib/random.h"

/* A prime, so that it shares no factor with any loop's length. */
#define PERIOD_SPREAD 61
#define PROGRESS_EVERY 16

struct skid_series distribution_for(const struct pmu_event *event, const char *route_and_variant)
{
    return (struct skid_series){
        .name = phrase("skid.%.90s.%s", fold_name(event->name).text, route_and_variant),
        .period = settings.period,
        .samples = settings.samples};
}

void distribution_begin(struct skid_series *distribution)
{
    static struct histogram *histogram;

    if (!histogram)
        histogram = pool_take_raw(&machine.pool, sizeof(*histogram), PAGE_SIZE);
    if (!histogram)
        case_error("no memory for a histogram");
    histogram_clear(histogram);
    distribution->histogram = histogram;
    distribution->lost = distribution->disturbed = distribution->stray_nmis = 0;
    distribution->entry_cost = INT64_MAX;
}

uint64_t vary_period(uint64_t period, uint64_t *random)
{
    /* Downwards for the widest periods, which have no room above. */
    uint64_t change = random_next(random) % PERIOD_SPREAD;

    return period > INT32_MAX - PERIOD_SPREAD ? period - change : period + change;
}

/* Counter and position differ by the cost of entry. Any more than the least such gap is noise. */
static void add_sample(struct skid_series *distribution, const struct sample *sample)
{
    int64_t gap = sample->by_counter - sample->by_position;

    if (sample->has_position && gap < distribution->entry_cost) {
        if (distribution->entry_cost != INT64_MAX)
            distribution->disturbed = distribution->histogram->samples;
        distribution->entry_cost = gap;
    } else if (sample->has_position && gap > distribution->entry_cost) {
        distribution->disturbed++;
    }
    histogram_add(distribution->histogram, sample->skid);
}

/* Whether a sample that went wrong says nothing against the PMU, at least so far. */
static bool is_tolerated(const struct skid_series *distribution, const struct sampler *sampler)
{
    enum sample_outcome outcome = sampler->sample.outcome;

    if (outcome == SAMPLE_UNREACHED && sampler->event->meaning > EVENT_SLOTS)
        return true;
    return distribution->may_be_dead && !distribution->histogram->samples &&
           (outcome == SAMPLE_LOST || outcome == SAMPLE_UNREACHED);
}

bool distribution_take(struct skid_series *distribution, struct sampler *sampler)
{
    uint64_t random = settings.seed;
    uint32_t wrong = 0;

    distribution_begin(distribution);
    if (!sampler_open(sampler, distribution->samples))
        return false;
    for (uint64_t done = 0; done < distribution->samples && wrong < LOSSES_AT_MOST; done++) {
        const struct sample *sample =
            sampler_take(sampler, vary_period(distribution->period, &random));

        distribution->stray_nmis += sample->stray_nmis;
        if (sample->outcome == SAMPLE_TAKEN)
            add_sample(distribution, sample);
        if (sample->outcome != SAMPLE_TAKEN || sample->duplicates) {
            distribution->lost += sample->outcome == SAMPLE_LOST;
            wrong++;
            if (!is_tolerated(distribution, sampler))
                sampler_expect_one_interrupt(sampler);
        }
        if (done % PROGRESS_EVERY == 0)
            case_progress(distribution->name.text, done, distribution->samples);
    }
    interrupt_disconnect(&overflow_interrupt);
    if (distribution->histogram->samples && !case_has_failed())
        expect_rule(overflow_interrupts, !distribution->lost,
                    "counter %u: expected an interrupt for every overflow, but %lu were lost; %s",
                    sampler->counter, distribution->lost,
                    pmu_describe(sampler->pmu, sampler->counter).text);
    if (distribution->entry_cost == INT64_MAX)
        distribution->entry_cost = (int64_t)sampler->entry_cost;
    return distribution->histogram->samples;
}

bool distribution_take_anywhere(struct skid_series *distribution, struct sampler *sampler)
{
    uint64_t able = sampler->event->counters & ~sampler->pmu->no_overflow;
    uint64_t general = able & pmu_counters_of_kind(sampler->pmu, COUNTER_GENERAL);
    /* The second general counter too, since a hypervisor's host may hold the first. */
    uint64_t choices[] = {able & pmu_counters_of_kind(sampler->pmu, COUNTER_CYCLE), general,
                          general & (general - 1),
                          able & pmu_counters_of_kind(sampler->pmu, COUNTER_FIXED)};
    bool all_may_be_dead = distribution->may_be_dead;
    bool failed_before = case_has_failed();
    size_t count = ARRAY_SIZE(choices);

    while (count && !choices[count - 1])
        count--;
    for (size_t at = 0; at < count && case_has_failed() == failed_before; at++) {
        if (!choices[at])
            continue;
        sampler->counter = lowest_bit(choices[at]);
        distribution->may_be_dead = all_may_be_dead || at + 1 < count;
        if (distribution_take(distribution, sampler))
            return true;
    }
    return false;
}

void distribution_report(const struct skid_series *distribution, const struct pmu_event *event)
{
    const struct histogram *histogram = distribution->histogram;
    const char *name = distribution->name.text;
    bool is_clock = event->meaning >= EVENT_CYCLES && event->meaning <= EVENT_SLOTS;

    case_measure((int64_t)histogram->min, "events", "%s.min", name);
    case_measure((int64_t)histogram_percentile(histogram, 50), "events", "%s.p50", name);
    case_measure((int64_t)histogram_percentile(histogram, 99), "events", "%s.p99", name);
    case_measure((int64_t)histogram->max, "events", "%s.max", name);
    case_measure(distribution->entry_cost, "events", "%s.entry", name);
    case_measure((int64_t)histogram->samples, "samples", "%s.samples", name);
    case_measure((int64_t)distribution->disturbed, "samples", "%s.disturbed", name);
    case_measure((int64_t)distribution->lost, "samples", "%s.lost", name);
    case_histogram(name, histogram);
    if (distribution->stray_nmis)
        case_note("%s: %lu NMIs came that no overflow explains", name, distribution->stray_nmis);
    expect_rule(skid_within_limit, is_clock || histogram->max <= settings.max_skid,
                "%s: expected a skid of at most %lu (max-skid=), measured %lu", name,
                settings.max_skid, histogram->max);
}
