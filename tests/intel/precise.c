/* PEBS writes one record per period, and the record tells the truth. */
#include "tests/intel/precise.h"

#include "arch/fault.h"
#include "tests/support/sampler.h"

#define ATTEMPTS 8
#define THRESHOLD 4

static void close_pebs(void *pebs)
{
    pebs_close(pebs);
}

struct pebs *need_pebs(struct pmu *pmu)
{
    static struct pebs pebs;
    struct phrase description;
    struct fault fault;

    if (!precise_probe(pmu, &description))
        case_skip("%s", description.text);
    if (access_faulted(&fault)) {
        fail_rule(registers_accessible, "expected %s to work, but %s", description.text,
                  fault_describe(&fault).text);
        case_end();
    }
    if (!pebs_open(&pebs, pmu))
        case_error("no memory for a DS area");
    case_defer(close_pebs, &pebs);
    return &pebs;
}

const struct pmu_event *need_precise_event(const struct pebs *pebs)
{
    if (!pebs->branches.counters && !pebs->instructions.counters)
        case_skip("no counter can sample branches or instructions precisely");
    return pebs->branches.counters ? &pebs->branches : &pebs->instructions;
}

struct pebs_setup precise_setup(const struct pmu_event *event)
{
    /* As many cycles pass in either period. */
    uint64_t period = PRECISE_PERIOD * (event->meaning == EVENT_INSTRUCTIONS ? 4 : 1);

    return (struct pebs_setup){.event = event,
                               .counter = lowest_bit(event->counters),
                               .levels = ALL_LEVELS,
                               .period = period,
                               .reload = period,
                               .groups = PEBS_GPRS,
                               .adaptive = true,
                               .capacity = PEBS_MAX_RECORDS,
                               .threshold = PEBS_NO_THRESHOLD};
}

void precise_run(const struct pebs *pebs, enum level level, uint64_t events)
{
    struct work work = work_at(level, workload_plain.run,
                               events / events_in(pebs->setup.event, &workload_plain, 1));
    struct gate gate;

    pmu_gate(pebs->pmu, BIT(pebs->setup.counter), &gate);
    window_run(&gate, &work);
}

static uint64_t events_for_records(const struct pebs_setup *setup)
{
    return PRECISE_RECORDS * setup->period + setup->period / 2;
}

bool expect_records(struct pebs *pebs, const struct pebs_setup *setup, enum level level,
                    uint32_t expected)
{
    for (uint32_t attempt = 0; attempt < ATTEMPTS; attempt++) {
        pebs_program(pebs, setup);
        precise_run(pebs, level, events_for_records(setup));
        if (pebs_bytes() == expected * pebs->record_size) {
            case_pass_rule(NULL);
            return true;
        }
    }
    case_fail("counter %u: expected %u records of %lu bytes from %lu %s in %s, but the PEBS index "
              "moved by %lu bytes (%s)",
              setup->counter, expected, pebs->record_size, events_for_records(setup),
              setup->event->name, level_name(level), pebs_bytes(), pebs_describe(pebs).text);
    return false;
}

/* Runs on each counter that can sample, and checks each record until one is wrong. */
static void check_records(struct pebs *pebs, bool every_counter,
                          bool (*check)(const struct pebs *, const struct pebs_record *))
{
    const struct pmu_event *events[] = {&pebs->branches, &pebs->instructions};

    need_precise_event(pebs);
    for (size_t at = 0; at < ARRAY_SIZE(events); at++) {
        struct pebs_setup setup = precise_setup(events[at]);

        for_each_bit(counter, events[at]->counters) {
            bool right;

            setup.counter = counter;
            right = expect_records(pebs, &setup, cpu_level(), PRECISE_RECORDS);
            for (uint32_t number = 0; right && number < PRECISE_RECORDS; number++) {
                struct pebs_record record = pebs_record(pebs, number);

                right = check(pebs, &record);
            }
            if (!every_counter)
                break;
        }
    }
}

/* The step of the plain workload that starts at an address, or -1. */
static int32_t step_at(uint64_t address)
{
    for (uint32_t step = 0; step < workload_plain.per_iteration[TALLY_INSTRUCTIONS]; step++) {
        if (workload_plain.loop + workload_plain.steps[step].offset == address)
            return (int32_t)step;
    }
    return -1;
}

static bool check_layout(const struct pebs *pebs, const struct pebs_record *record)
{
    return expect(pebs->format < PEBS_FORMAT_ADAPTIVE || record->size == pebs->record_size,
                  "expected a record to give its size as %lu, read %lu (%s)", pebs->record_size,
                  record->size, pebs_describe(pebs).text) &&
           expect(!pebs_records_have_registers(pebs) || step_at(record->rip) >= 0,
                  "expected a record's RIP at an instruction from 0x%lx to 0x%lx, read 0x%lx (%s)",
                  workload_plain.loop, workload_plain.end, record->rip, pebs_describe(pebs).text);
}

CASE_FOR(intel_driver, precise, records, "each period leaves one record of the format's size")
{
    struct pebs *pebs = need_pebs(pmu);

    case_rule(sample_per_period);
    check_records(pebs, false, check_layout);
    case_measure((int64_t)pebs->record_size, "bytes", "precise.record_size");
    expect(pebs_rest_is_untouched(), "expected nothing to be written past the PEBS index (%s)",
           pebs_describe(pebs).text);
}

/* Formats 1 and 2 copy IA32_PERF_GLOBAL_STATUS instead, and may find it cleared already. */
static bool check_counter_bits(const struct pebs *pebs, const struct pebs_record *record)
{
    uint64_t own = BIT(pebs->setup.counter);
    bool right = pebs->format < PEBS_FORMAT_APPLICABLE_COUNTERS
                     ? !(record->counters & pebs->pmu->present & ~own)
                     : record->counters == own;

    return expect(right,
                  "counter %u: expected a record's counter bits to be 0x%lx, read 0x%lx (%s)",
                  pebs->setup.counter, own, record->counters, pebs_describe(pebs).text);
}

CASE_FOR(intel_driver, precise, counters,
         "each counter that can sample names itself in its records")
{
    struct pebs *pebs = need_pebs(pmu);

    case_rule(sample_layout);
    if (pebs->format < PEBS_FORMAT_STATUS)
        case_skip("PEBS format 0 has no counter bits");
    check_records(pebs, true, check_counter_bits);
}

/*
 * The plain workload's only branch is its last step. A core may fuse it with the step before,
 * retire the two as one, and name either.
 */
static bool check_eventing_ip(const struct pebs *pebs, const struct pebs_record *record)
{
    int32_t last = (int32_t)workload_plain.per_iteration[TALLY_INSTRUCTIONS] - 1;
    bool on_branches = pebs->setup.event->meaning == EVENT_BRANCHES;
    int32_t step = step_at(record->eventing_ip);
    int32_t next = step_at(record->rip);

    if (!expect(step >= (on_branches ? last - 1 : 0),
                "expected EventingIP at one of the %s from 0x%lx to 0x%lx, read 0x%lx (%s)",
                pebs->setup.event->name, workload_plain.loop, workload_plain.end,
                record->eventing_ip, pebs_describe(pebs).text))
        return false;
    return expect(!pebs->is_trap_like || !pebs_records_have_registers(pebs) ||
                      next == (step == last ? 0 : step + 1) || (step == last - 1 && !next),
                  "expected RIP at the instruction after EventingIP 0x%lx, read 0x%lx (%s)",
                  record->eventing_ip, record->rip, pebs_describe(pebs).text);
}

CASE_FOR(intel_driver, precise, eventing_ip, "EventingIP is an instruction that causes the event")
{
    struct pebs *pebs = need_pebs(pmu);

    case_rule(sample_names_instruction);
    if (pebs->format < PEBS_FORMAT_EVENTING_IP)
        case_skip("PEBS format %u has no EventingIP", pebs->format);
    check_records(pebs, false, check_eventing_ip);
}

/* Records come after 1, 4 and 7 periods of 8.5, which leaves 1.5 to the next overflow. */
static void check_reload(struct pebs *pebs, const struct pmu_event *event)
{
    struct pebs_setup setup = precise_setup(event);
    uint64_t left = 0;

    setup.reload = 3 * setup.period;
    for (uint32_t attempt = 0; attempt < ATTEMPTS; attempt++) {
        if (!expect_records(pebs, &setup, cpu_level(), 3))
            return;
        left = pmu_distance(pebs->pmu, setup.counter, pmu_read(pebs->pmu, setup.counter), 0);
        if (left > setup.period && left < 2 * setup.period)
            return;
    }
    case_fail(
        "counter %u: expected about %lu %s to the next overflow after a reload, read %lu (%s)",
        setup.counter, 3 * setup.period / 2, event->name, left, pebs_describe(pebs).text);
}

CASE_FOR(intel_driver, precise, reload, "a record reloads its counter from the DS area")
{
    struct pebs *pebs = need_pebs(pmu);

    case_rule(sample_reloads_counter);
    need_precise_event(pebs);
    if (pebs->branches.counters)
        check_reload(pebs, &pebs->branches);
    if (pebs->instructions.counters)
        check_reload(pebs, &pebs->instructions);
}

/* A core may keep the last record's room free. */
CASE_FOR(intel_driver, precise, full, "a full buffer takes no more records")
{
    struct pebs *pebs = need_pebs(pmu);
    struct pebs_setup setup = precise_setup(need_precise_event(pebs));

    case_rule(sample_buffer_limit);
    setup.capacity = PRECISE_RECORDS / 2;
    pebs_program(pebs, &setup);
    precise_run(pebs, cpu_level(), events_for_records(&setup));
    expect(pebs_count(pebs) + 1 >= setup.capacity && pebs_count(pebs) <= setup.capacity &&
               pebs_rest_is_untouched(),
           "expected the records to end at the absolute maximum, %lu bytes in, but the index moved "
           "by %lu (%s)",
           setup.capacity * pebs->record_size, pebs_bytes(), pebs_describe(pebs).text);
}

CASE_FOR(intel_driver, precise, level_filter, "records come only from the rings that are counted")
{
    struct pebs *pebs = need_pebs(pmu);
    struct pebs_setup setup = precise_setup(need_precise_event(pebs));

    case_rule(level_filter);
    case_expect_failure(pmu_erratum(pmu, SYMPTOM_PEBS_IGNORES_RING));
    for_each_bit(counted, cpu_levels()) {
        setup.levels = level_bit((enum level)counted);
        for_each_bit(level, cpu_levels())
            expect_records(pebs, &setup, (enum level)level, level == counted ? PRECISE_RECORDS : 0);
    }
}

struct threshold_watch {
    struct pebs *pebs;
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
        watch->records = pebs_count(watch->pebs);
        watch->status = msr_read(IA32_PERF_GLOBAL_STATUS);
    }
    watch->interrupted = true;
    pebs_rearm(watch->pebs, watch->pebs->setup.period);
    if (interruption->pc >= workload_plain.loop && interruption->pc < workload_plain.end)
        interruption->pc = workload_plain.end;
}

/* The counter's own interrupt is off, so only the buffer can raise one. */
CASE_FOR(intel_driver, precise, threshold, "the record that reaches the threshold interrupts")
{
    struct pebs *pebs = need_pebs(pmu);
    struct pebs_setup setup = precise_setup(need_precise_event(pebs));
    struct threshold_watch watch = {.pebs = pebs};

    case_rule(sample_threshold_interrupts);
    need_route(ROUTE_IRQ);
    setup.threshold = THRESHOLD;
    pebs_program(pebs, &setup);
    interrupt_connect(&overflow_interrupt, ROUTE_IRQ, on_threshold, &watch, READER_NONE,
                      PEBS_MAX_RECORDS);
    interrupts_unmask();
    precise_run(pebs, cpu_level(), THRESHOLD * setup.period + RUN_ON_EVENTS);
    interrupt_disconnect(&overflow_interrupt);
    if (!expect(
            watch.interrupted,
            "expected an interrupt at a threshold of %u records, but none came after %u (%s, %s)",
            THRESHOLD, pebs_count(pebs), pebs_describe(pebs).text,
            pmu->driver->describe_status(pmu).text))
        return;
    expect(watch.records >= THRESHOLD,
           "expected the interrupt at a threshold of %u records, but it came early, after %u (%s)",
           THRESHOLD, watch.records, pebs_describe(pebs).text);
    expect_unless_erratum(
        pmu_erratum(pmu, SYMPTOM_PEBS_LATE_THRESHOLD), watch.status & GLOBAL_STATUS_OVF_BUF,
        "expected OvfDSBuffer (bit 62) at the threshold, read IA32_PERF_GLOBAL_STATUS=0x%lx",
        watch.status);
}
