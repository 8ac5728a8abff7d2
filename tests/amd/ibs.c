/* What only IBS has: its counter, its valid bit, its interrupt, its filters and fetch sampling. */
#include "pmu/amd/ibs.h"

#include "tests/support/sampler.h"
#include "tests/support/sampling.h"

#define RETIRED_OPS 0xc1
/* The lowest of the period's upper bits. */
#define WIDE_PERIOD BIT(20)
#define LONGEST_NARROW_PERIOD (WIDE_PERIOD - IBS_PERIOD_STEP)
#define COUNTED_ITERATIONS 2000
#define INTERRUPTS 8
#define FILTERED_SAMPLES 8
#define REJECTED_PERIODS 200
#define LATENCY_THRESHOLD 256
#define HIGHEST_THRESHOLD 2048
#define FETCH_PERIOD 256
#define FETCH_SAMPLES 16
/* A fetch is a block of up to 64 bytes, and the front end runs some blocks past a loop's end. */
#define FETCH_REACH 256

static struct sampling_unit *need_ibs(struct pmu *pmu, uint64_t capability, const char *name)
{
    struct sampling_unit *unit = need_sampling(pmu);

    if (!(ibs.capabilities & capability))
        case_skip("CPUID leaf 0x8000001b offers no %s", name);
    return unit;
}

static void program(struct sampling_unit *unit, uint64_t period)
{
    struct sampling_setup setup = precise_setup(&unit->instructions);

    setup.period = period;
    sampling_program(unit, &setup);
}

/* IBS counts what is dispatched and the core counter what retires, so they agree only roughly. */
static void check_unit(struct sampling_unit *unit, const struct pmu_event *event, uint64_t options)
{
    struct work work = work_at(cpu_level(), workload_divide.run, COUNTED_ITERATIONS);
    uint32_t counter = first_of(event->counters);
    uint64_t by_ibs = 0, by_counter = 0;
    struct counts counts;

    ibs.options = options;
    program_plainly(unit->pmu, counter, event);
    for_each_attempt(attempt) {
        program(unit, LONGEST_NARROW_PERIOD);
        ibs_start();
        count_window(unit->pmu, BIT(counter), &work, &counts);
        ibs_stop(unit);
        by_ibs = IBS_OP_CUR_CNT(msr_read(IBS_OP_CTL));
        by_counter = (uint64_t)counts.of[counter];
        /* The count suite reports a counter that does not count. */
        if (!by_counter || (2 * by_ibs >= by_counter && by_ibs <= 2 * by_counter)) {
            case_pass_rule(NULL);
            return;
        }
    }
    case_fail("expected IbsOpCurCnt to count about %lu %s, read %lu (%s)", by_counter, event->name,
              by_ibs, sampling_describe(unit).text);
}

CASE_FOR(amd_driver, precise, ibs_counter, "IbsOpCntCtl chooses between operations and cycles")
{
    struct sampling_unit *unit = need_ibs(pmu, IBS_HAS_CURRENT_COUNT, "readable count");
    struct pmu_event operations = *need_event(pmu, EVENT_INSTRUCTIONS);

    case_rule(ibs_counts_its_unit);
    operations.name = "operations";
    operations.config = RETIRED_OPS;
    check_unit(unit, &operations, IBS_OP_CNT_CTL);
    check_unit(unit, need_event(pmu, EVENT_CYCLES), 0);
}

static void expect_sample_after(struct sampling_unit *unit, uint64_t period, uint64_t start,
                                uint64_t instructions, bool expected)
{
    for_each_long_attempt(attempt) {
        program(unit, period);
        msr_write(IBS_OP_CTL, msr_read(IBS_OP_CTL) | start << 32);
        precise_run(unit, cpu_level(), instructions);
        if (sampling_count(unit) == expected) {
            case_pass_rule(NULL);
            return;
        }
    }
    case_fail("expected %s sample after %lu instructions, counting from %lu to %lu (%s)",
              expected ? "a" : "no", instructions, start, period, sampling_describe(unit).text);
}

CASE_FOR(amd_driver, precise, ibs_period, "the period has 27 bits, and starts from a written count")
{
    struct sampling_unit *unit = need_ibs(pmu, IBS_HAS_CURRENT_COUNT, "writable count");
    uint64_t period =
        (ibs.capabilities & IBS_HAS_WIDE_COUNT ? WIDE_PERIOD : WIDE_PERIOD / 2) + PRECISE_PERIOD;

    case_rule(ibs_counts_its_unit);
    expect_sample_after(unit, period, 0, 4 * PRECISE_PERIOD, false);
    expect_sample_after(unit, period, period - PRECISE_PERIOD, 4 * PRECISE_PERIOD, true);
}

CASE_FOR(amd_driver, precise, ibs_valid, "a sample stays until software clears IbsOpVal")
{
    struct sampling_unit *unit = need_sampling(pmu);
    struct sampling_setup setup = precise_setup(&unit->instructions);
    struct work other;
    uint64_t first, second;

    case_rule(sample_per_period);
    if (!expect_records(unit, &setup, cpu_level(), 1))
        return;
    case_rule(sample_buffer_limit);
    first = unit->driver->read(unit, 0).instruction;
    other = precise_work(unit, &workload_branchy, cpu_level(), events_for_records(&setup));
    unit->driver->run(unit, &other);
    second = unit->driver->read(unit, 0).instruction;
    expect(sampling_count(unit) && second == first,
           "expected IbsOpRip to stay 0x%lx while IbsOpVal is set, read 0x%lx (%s)", first, second,
           sampling_describe(unit).text);
}

struct service {
    struct sampling_unit *unit;
    enum route route;
    volatile uint32_t samples;
};

/* An NMI with no valid sample is another source's, or one that comes after its sample is gone. */
static void serve_sample(struct interruption *interruption, void *context)
{
    struct service *service = context;

    if (interruption->route != service->route || !sampling_count(service->unit))
        return;
    service->unit->driver->rearm(service->unit, service->unit->setup.period);
    if (++service->samples < INTERRUPTS)
        ibs_start();
}

static void check_interrupts(struct sampling_unit *unit, enum route route)
{
    struct service service = {.unit = unit, .route = route};
    struct phrase entry;

    program(unit, PRECISE_PERIOD);
    interrupt_connect(&sample_interrupt, route, serve_sample, &service, READER_NONE,
                      4 * INTERRUPTS);
    entry = sample_interrupt.describe(route);
    interrupts_unmask();
    ibs_start();
    while (service.samples < INTERRUPTS) {
        uint32_t before = service.samples;

        if (!wait_for(service.samples != before))
            break;
    }
    ibs_stop(unit);
    interrupt_disconnect(&sample_interrupt);
    expect(service.samples == INTERRUPTS,
           "expected an interrupt for each of %u samples, re-armed in the handler, but %u came "
           "(IbsCtl=0x%lx, %s, %s)",
           INTERRUPTS, service.samples, msr_read(IBS_CTL), entry.text,
           sampling_describe(unit).text);
}

CASE_FOR(amd_driver, precise, ibs_interrupt,
         "each sample interrupts through the extended LVT, and re-arming brings the next")
{
    struct sampling_unit *unit = need_sampling(pmu);

    case_rule(sample_interrupts);
    if (sample_interrupt.unavailable(ROUTE_IRQ))
        case_skip_untested("ibs-interrupt", "%s", sample_interrupt.unavailable(ROUTE_IRQ));
    check_interrupts(unit, ROUTE_IRQ);
    check_interrupts(unit, ROUTE_NMI);
}

static bool check_miss(struct survey *survey, const struct sampling_unit *unit,
                       const struct sampling_record *record, uint32_t number)
{
    uint64_t access = msr_read(IBS_OP_DATA3), least = *(const uint64_t *)survey->context;

    (void)number;
    return expect(access & (IBS_DATA3_LOAD | IBS_DATA3_STORE) && access & IBS_DATA3_DC_MISS,
                  "expected only accesses that miss the cache, read a sample of 0x%lx (%s)",
                  record->instruction, sampling_describe(unit).text) &&
           expect(IBS_DATA3_DC_MISS_LAT(access) >= least,
                  "expected only loads that take %lu cycles, read one of %u (%s)", least,
                  IBS_DATA3_DC_MISS_LAT(access), sampling_describe(unit).text);
}

/* The arena may fit in a large L3, so nothing says that the loop which misses leaves any sample. */
static void check_filter(struct sampling_unit *unit, uint64_t options, uint64_t least_latency,
                         const char *name)
{
    struct sampling_setup setup = precise_setup(&unit->instructions);
    struct survey survey = {.workload = &workload_cachemiss,
                            .level = cpu_level(),
                            .wanted = FILTERED_SAMPLES,
                            .rejected_periods = REJECTED_PERIODS,
                            .visit = check_miss,
                            .context = &least_latency};

    case_rule(sample_filter);
    ibs.options |= options;
    if (!expect_records(unit, &setup, cpu_level(), 0))
        return;
    setup.period = unit->min_period;
    survey_records(unit, setup, &survey);
    case_measure((int64_t)survey.inside, "samples", "precise.%s.samples", name);
}

CASE_FOR(amd_driver, precise, ibs_l3_miss, "with IbsOpL3MissOnly, only misses leave a sample")
{
    check_filter(need_ibs(pmu, IBS_HAS_L3_MISS_FILTER, "L3 miss filter"), IBS_OP_L3_MISS_ONLY, 0,
                 "ibs_l3_miss");
}

/* Zen 5 needs the L3 miss filter along with it. */
CASE_FOR(amd_driver, precise, ibs_latency,
         "with a latency threshold, only slow loads leave a sample")
{
    struct sampling_unit *unit = need_ibs(pmu, IBS_HAS_LATENCY_FILTER, "load latency filter");

    /* Zen 5 filters by latency only among L3 misses, and those all pass a low threshold. */
    check_filter(unit, IBS_OP_LATENCY_FILTER(LATENCY_THRESHOLD) | IBS_OP_L3_MISS_ONLY,
                 LATENCY_THRESHOLD, "ibs_latency");
    check_filter(unit, IBS_OP_LATENCY_FILTER(HIGHEST_THRESHOLD) | IBS_OP_L3_MISS_ONLY,
                 HIGHEST_THRESHOLD, "ibs_latency.highest");
}

/* Each iteration ends in a taken branch, and so takes a fetch, unless a loop buffer unrolls it. */
static uint64_t sample_fetch(uint64_t options)
{
    struct work work = work_at(cpu_level(), workload_branchy.run, 16 * FETCH_PERIOD);

    return ibs_sample_fetch(FETCH_PERIOD, options, &work);
}

CASE_FOR(amd_driver, precise, ibs_fetch,
         "a fetch sample has an address of the code that is running")
{
    uint64_t control = 0, address = 0;
    uint32_t valid = 0, near = 0;

    need_ibs(pmu, IBS_HAS_FETCH, "fetch sampling");
    for (uint32_t taken = 0; taken < FETCH_SAMPLES; taken++) {
        control = sample_fetch(taken % 2 ? IBS_FETCH_RAND_EN : 0);
        address = msr_read(IBS_FETCH_LIN_AD);
        if (!(control & IBS_FETCH_VAL))
            continue;
        valid++;
        near += (!address && pmu_erratum(pmu, SYMPTOM_IBS_FETCH_WITHOUT_ADDRESS)) ||
                (address + FETCH_REACH >= workload_branchy.loop &&
                 address < workload_branchy.end + FETCH_REACH);
    }
    if (!expect_rule(sample_per_period, 2 * valid > FETCH_SAMPLES,
                     "expected a fetch sample from each of %u runs, read %u (IbsFetchCtl=0x%lx)",
                     FETCH_SAMPLES, valid, control))
        return;
    expect_rule(sample_names_instruction, 2 * near > valid,
                "expected fetches near 0x%lx to 0x%lx, but only %u of %u were; the last has "
                "IbsFetchLinAd=0x%lx",
                workload_branchy.loop, workload_branchy.end, near, valid, address);
    if (!(ibs.capabilities & IBS_HAS_L3_MISS_FILTER))
        return;
    retry_while(attempt, !attempt || control & IBS_FETCH_VAL)
        control = sample_fetch(IBS_FETCH_L3_MISS_ONLY);
    expect_rule(sample_filter, !(control & IBS_FETCH_VAL),
                "expected no L3 miss from fetching a small loop, read IbsFetchCtl=0x%lx", control);
}
