/* What only PEBS has: counter bits, reload values and the threshold. */
#include "pmu/intel/pebs.h"

#include "tests/support/sampler.h"
#include "tests/support/sampling.h"

#define THRESHOLD 4

/* Formats 1 and 2 copy IA32_PERF_GLOBAL_STATUS instead, and may find it cleared already. */
static bool check_counter_bits(const struct sampling_unit *unit, uint32_t number)
{
    struct pebs_record record = pebs.read(unit, number);
    uint64_t own = BIT(unit->setup.counter);
    bool right = pebs.format < PEBS_FORMAT_APPLICABLE_COUNTERS
                     ? !(record.counters & unit->pmu->present & ~own)
                     : record.counters == own;

    return expect(right,
                  "counter %u: expected a record's counter bits to be 0x%lx, read 0x%lx (%s)",
                  unit->setup.counter, own, record.counters, sampling_describe(unit).text);
}

CASE_FOR(intel_driver, precise, counters,
         "each counter that can sample names itself in its records")
{
    struct sampling_unit *unit = need_sampling(pmu);

    case_rule(sample_layout);
    if (pebs.format < PEBS_FORMAT_STATUS)
        case_skip("PEBS format 0 has no counter bits");
    check_records(unit, true, check_counter_bits);
}

/* Records come after 1, 4 and 7 periods of 8.5, which leaves 1.5 to the next overflow. */
static void check_reload(struct sampling_unit *unit, const struct pmu_event *event)
{
    struct sampling_setup setup = precise_setup(event);
    uint64_t left = 0;

    setup.reload = 3 * setup.period;
    for_each_long_attempt(attempt) {
        if (!expect_records(unit, &setup, cpu_level(), 3))
            return;
        left = pmu_distance(unit->pmu, setup.counter, pmu_read(unit->pmu, setup.counter), 0);
        if (left > setup.period && left < 2 * setup.period)
            return;
    }
    case_fail(
        "counter %u: expected about %lu %s to the next overflow after a reload, read %lu (%s)",
        setup.counter, 3 * setup.period / 2, event->name, left, sampling_describe(unit).text);
}

CASE_FOR(intel_driver, precise, reload, "a record reloads its counter with its reset value")
{
    struct sampling_unit *unit = need_sampling(pmu);

    case_rule(sample_reloads_counter);
    need_precise_event(unit);
    if (unit->branches.counters)
        check_reload(unit, &unit->branches);
    if (unit->instructions.counters)
        check_reload(unit, &unit->instructions);
}

struct threshold_watch {
    struct sampling_unit *unit;
    bool interrupted;
    uint32_t records;
    uint64_t status;
};

static void on_threshold(struct interruption *interruption, void *context)
{
    struct threshold_watch *watch = context;

    if (interruption->route != ROUTE_IRQ)
        return;
    msr_write(IA32_PERF_GLOBAL_CTRL, 0);
    if (!watch->interrupted) {
        watch->records = sampling_count(watch->unit);
        watch->status = msr_read(IA32_PERF_GLOBAL_STATUS);
    }
    watch->interrupted = true;
    watch->unit->driver->rearm(watch->unit, watch->unit->setup.period);
    if (interruption->pc >= workload_plain.loop && interruption->pc < workload_plain.end)
        interruption->pc = workload_plain.end;
}

/* The counter's own interrupt is off, so only the buffer can raise one. */
CASE_FOR(intel_driver, precise, threshold, "the record that reaches the threshold interrupts")
{
    struct sampling_unit *unit = need_sampling(pmu);
    struct sampling_setup setup = precise_setup(need_precise_event(unit));
    struct threshold_watch watch = {.unit = unit};

    case_rule(sample_threshold_interrupts);
    need_route(ROUTE_IRQ);
    setup.threshold = THRESHOLD;
    sampling_program(unit, &setup);
    interrupt_connect(&overflow_interrupt, ROUTE_IRQ, on_threshold, &watch, READER_NONE,
                      SAMPLING_MAX_RECORDS);
    interrupts_unmask();
    precise_run(unit, cpu_level(), THRESHOLD * setup.period + RUN_ON_EVENTS);
    interrupt_disconnect(&overflow_interrupt);
    if (!expect(
            watch.interrupted,
            "expected an interrupt at a threshold of %u records, but none came after %u (%s, %s)",
            THRESHOLD, sampling_count(unit), sampling_describe(unit).text,
            pmu->driver->describe_status(pmu).text))
        return;
    expect(watch.records >= THRESHOLD,
           "expected the interrupt at a threshold of %u records, but it came early, after %u (%s)",
           THRESHOLD, watch.records, sampling_describe(unit).text);
    expect_unless_erratum(pmu_erratum(pmu, SYMPTOM_PEBS_LATE_THRESHOLD),
                          watch.status & pebs.threshold_flag,
                          "expected bit %u at the threshold, read IA32_PERF_GLOBAL_STATUS=0x%lx",
                          lowest_bit(pebs.threshold_flag), watch.status);
}
