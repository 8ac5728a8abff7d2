#include "tests/support/skid_series.h"

#include "lib/random.h"

/* A prime, so that it shares no factor with any loop's length. */
#define PERIOD_SPREAD 61
#define SETTLE_ITERATIONS 32
#define PROGRESS_EVERY 16
#define MOST_ADDED_TO_PERIOD BIT(23)
/* A count that is one short at an interrupt is the exception if this many have it whole. */
#define WHOLE_PER_SHORT 8

struct skid_series series_for(const struct pmu_event *event, const char *route_and_variant)
{
    return (struct skid_series){
        .name = phrase("skid.%.90s.%s", fold_name(event->name).text, route_and_variant),
        .period = settings.period,
        .samples = settings.samples};
}

void series_begin(struct skid_series *series)
{
    static struct histogram *histogram;

    if (!histogram)
        histogram = pool_take_raw(&machine.pool, sizeof(*histogram), PAGE_SIZE);
    if (!histogram)
        case_error("no memory for a histogram");
    histogram_clear(histogram);
    series->histogram = histogram;
    series->lost = series->disturbed = series->stray_nmis = 0;
    series->outside = series->negative = series->added_to_period = 0;
    series->at_entry_cost = series->one_above = 0;
    series->entry_cost = INT64_MAX;
}

uint64_t vary_period(uint64_t period, uint64_t *random)
{
    /* Downwards for the widest periods, which have no room above. */
    uint64_t change = random_next(random) % PERIOD_SPREAD;

    return period > INT32_MAX - PERIOD_SPREAD ? period - change : period + change;
}

/* Counter and position differ by the cost of entry. Any more than the least such gap is noise. */
static void note_gap(struct skid_series *series, int64_t gap)
{
    if (gap < series->entry_cost) {
        series->disturbed += series->at_entry_cost;
        series->one_above = gap + 1 == series->entry_cost ? series->at_entry_cost : 0;
        series->at_entry_cost = 0;
        series->entry_cost = gap;
    }
    series->at_entry_cost += gap == series->entry_cost;
    series->one_above += gap - 1 == series->entry_cost;
    series->disturbed += gap > series->entry_cost;
}

static void add_sample(struct skid_series *series, const struct sample *sample)
{
    if (sample->outside) {
        series->outside++;
        /* A hypervisor's exits at the gate can outlast every period that was asked for. */
        if (!series->histogram->samples && series->outside >= LOSSES_AT_MOST)
            series->added_to_period =
                MIN(2 * series->added_to_period + PERIOD_SPREAD, MOST_ADDED_TO_PERIOD);
    } else if (sample->skid < 0) {
        series->negative++;
    } else {
        if (sample->has_position)
            note_gap(series, sample->by_counter - sample->by_position);
        histogram_add(series->histogram, (uint64_t)sample->skid);
    }
}

/* Nothing promises that the last event before an interrupt has been counted when it is taken. */
static void settle_entry_cost(struct skid_series *series, const struct sampler *sampler)
{
    if (series->entry_cost == INT64_MAX) {
        series->entry_cost = sampler->entry_cost.events;
    } else if (series->one_above >= WHOLE_PER_SHORT * series->at_entry_cost) {
        series->entry_cost++;
        series->disturbed -= series->one_above - series->at_entry_cost;
    }
}

/* Samples that missed the loop while the period was being lengthened are made up for, until
 * no period helps. */
static bool wants_more(const struct skid_series *series, uint64_t done)
{
    uint64_t samples = series->samples;

    if (series->added_to_period == MOST_ADDED_TO_PERIOD)
        return false;
    return done < samples ||
           (done < samples + ATTEMPTS_AT_MOST && series->histogram->samples < samples &&
            (series->outside || series->negative));
}

/* Whether a sample that went wrong says nothing against the PMU, at least so far. */
static bool is_tolerated(const struct skid_series *series, const struct sampler *sampler)
{
    enum sample_outcome outcome = sampler->sample.outcome;

    if (outcome == SAMPLE_UNREACHED && sampler->event->meaning > EVENT_SLOTS)
        return true;
    return series->may_be_dead && !series->histogram->samples &&
           (outcome == SAMPLE_LOST || outcome == SAMPLE_UNREACHED);
}

bool series_take(struct skid_series *series, struct sampler *sampler)
{
    uint64_t random = settings.seed;
    uint32_t wrong = 0;

    series_begin(series);
    if (!sampler_open(sampler, series->samples))
        return false;
    for (uint64_t done = 0; wants_more(series, done) && wrong < LOSSES_AT_MOST; done++) {
        const struct sample *sample =
            sampler_take(sampler, vary_period(series->period, &random) + series->added_to_period);

        series->stray_nmis += sample->stray_nmis;
        if (sample->outcome == SAMPLE_TAKEN)
            add_sample(series, sample);
        if (sample->outcome != SAMPLE_TAKEN || sample->duplicates) {
            series->lost += sample->outcome == SAMPLE_LOST;
            wrong++;
            if (!is_tolerated(series, sampler))
                sampler_expect_one_interrupt(sampler);
        }
        if (done % PROGRESS_EVERY == 0 || series->period > RUN_ON_EVENTS)
            case_progress(series->name.text, MIN(done, series->samples), series->samples);
    }
    interrupt_disconnect(&overflow_interrupt);
    if (series->histogram->samples && !case_has_failed())
        expect_rule(overflow_interrupts, !series->lost,
                    "counter %u: expected an interrupt for every overflow, but %lu were lost; %s",
                    sampler->counter, series->lost,
                    pmu_describe(sampler->pmu, sampler->counter).text);
    if (!sampler->entry_cost.known && series->entry_cost == INT64_MAX && series->histogram->samples)
        case_note("%s includes the cost of entry, since software cannot raise this interrupt",
                  series->name.text);
    if (!series->histogram->samples && (series->outside || series->negative))
        case_note("%s has no samples: %lu missed the loop, and %lu read less than the entry cost",
                  series->name.text, series->outside, series->negative);
    settle_entry_cost(series, sampler);
    return series->histogram->samples;
}

bool series_take_anywhere(struct skid_series *series, struct sampler *sampler)
{
    uint64_t able = sampler->event->counters & ~sampler->pmu->no_overflow;
    uint64_t general = able & pmu_counters_of_kind(sampler->pmu, COUNTER_GENERAL);
    /* The second general counter too, since a hypervisor's host may hold the first. */
    uint64_t choices[] = {able & pmu_counters_of_kind(sampler->pmu, COUNTER_CYCLE), general,
                          general & (general - 1),
                          able & pmu_counters_of_kind(sampler->pmu, COUNTER_FIXED)};
    bool all_may_be_dead = series->may_be_dead;
    bool failed_before = case_has_failed();
    size_t count = ARRAY_SIZE(choices);

    while (count && !choices[count - 1])
        count--;
    for (size_t at = 0; at < count && case_has_failed() == failed_before; at++) {
        if (!choices[at])
            continue;
        sampler->counter = lowest_bit(choices[at]);
        series->may_be_dead = all_may_be_dead || at + 1 < count;
        if (series_take(series, sampler))
            return true;
    }
    return false;
}

void series_report(const struct skid_series *series, const struct pmu_event *event)
{
    const struct histogram *histogram = series->histogram;
    const char *name = series->name.text;
    bool is_clock = event->meaning >= EVENT_CYCLES && event->meaning <= EVENT_SLOTS;

    case_measure((int64_t)histogram->min, "events", "%s.min", name);
    case_measure((int64_t)histogram_percentile(histogram, 50), "events", "%s.p50", name);
    case_measure((int64_t)histogram_percentile(histogram, 99), "events", "%s.p99", name);
    case_measure((int64_t)histogram->max, "events", "%s.max", name);
    case_measure(series->entry_cost, "events", "%s.entry", name);
    case_measure((int64_t)histogram->samples, "samples", "%s.samples", name);
    case_measure((int64_t)series->disturbed, "samples", "%s.disturbed", name);
    case_measure((int64_t)series->lost, "samples", "%s.lost", name);
    if (series->outside)
        case_measure((int64_t)series->outside, "samples", "%s.outside", name);
    if (series->negative)
        case_measure((int64_t)series->negative, "samples", "%s.negative", name);
    case_histogram(name, histogram);
    if (series->added_to_period)
        case_note("%s: starting the counter used up the period, so that was lengthened by %lu",
                  name, series->added_to_period);
    if (series->stray_nmis)
        case_note("%s: %lu NMIs came that no overflow explains", name, series->stray_nmis);
    if (!is_clock && settings.max_skid != OPTION_UNSET)
        expect_rule(skid_within_limit, histogram->max <= settings.max_skid,
                    "%s: expected a skid of at most %lu (max-skid=), measured %lu", name,
                    settings.max_skid, histogram->max);
}

/* Nothing promises that a freeze is instant, only that it holds. */
static bool read_when_frozen(struct sampler *sampler, struct interruption *interruption)
{
    struct sample *sample = &sampler->sample;
    uint64_t now = interruption->counter;
    uint64_t before;

    for (uint64_t iterations = SETTLE_ITERATIONS;; iterations *= 2) {
        before = now;
        sampler->workload->run(iterations);
        now = pmu_read(sampler->pmu, sampler->counter);
        sample->by_counter =
            (int64_t)(pmu_distance(sampler->pmu, sampler->counter, sample->preset, now) -
                      sample->period);
        if (now == before)
            return false;
        if (sample->by_counter >= RUN_ON_EVENTS || iterations >= RUN_ON_EVENTS)
            break;
    }
    fail_rule(freeze_stops_counters,
              "counter %u: expected it to stay frozen after its overflow, but it counted %ld more "
              "%s; %s, %s",
              sampler->counter, sample->by_counter, sampler->event->name,
              pmu_describe(sampler->pmu, sampler->counter).text,
              sampler->pmu->driver->describe_status(sampler->pmu).text);
    *(bool *)sampler->context = true;
    sampler->on_interrupt = NULL;
    return false;
}

bool series_take_frozen(struct skid_series *series, struct sampler sampler)
{
    uint64_t general = sampler.event->counters & pmu_counters_of_kind(sampler.pmu, COUNTER_GENERAL);
    bool ran_on = false;

    /* Arm's freeze spares the cycle counter. */
    if (sampler.pmu->counters[sampler.counter].kind == COUNTER_CYCLE) {
        if (!general)
            return false;
        sampler.counter = lowest_bit(general);
    }
    sampler.by_counter_only = true;
    sampler.on_interrupt = read_when_frozen;
    sampler.context = &ran_on;
    return series_take(series, &sampler) && !ran_on;
}
