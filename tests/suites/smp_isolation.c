/*
 * What one CPU does with its PMU does not show on another. First the boot CPU acts while all the
 * others watch, and then each of them acts while it watches, which keeps the time linear.
 */
#include "tests/support/sampler.h"

#define ITERATIONS 4000
#define OWN_ITERATIONS 100
#define MARK 0x1000
#define OVERFLOWS 2
#define PERIOD 500
#define INTERRUPTS_ALLOWED 16

struct watcher {
    struct pmu *pmu;
    struct gate gate;
    uint64_t counters;
    uint32_t levels;
    uint64_t least[PMU_MAX_COUNTERS]; /* that each counter moved, over the attempts */
    bool clean;
    uint32_t interrupts, stale_before;
};

struct trial {
    struct watcher *watchers; /* by CPU number */
    bool first_acts;
    bool watch_own_level;
    bool acted;
};

static struct trial new_trial(void)
{
    struct trial trial = {0};

    need_other_cpus();
    trial.watchers =
        pool_take(&machine.pool, machine.platform.cpu_count * sizeof(*trial.watchers), 64);
    if (!trial.watchers)
        case_error("no memory for the CPUs' readings");
    return trial;
}

static struct watcher *own_watcher(const struct trial *trial)
{
    return &trial->watchers[cpu_current()->index];
}

static void on_side(struct trial *trial, bool acting, cpu_function *function)
{
    for_each_cpu(cpu) {
        if ((cpu == usable_cpu_from(tested_cpus)) == (acting == trial->first_acts))
            case_on_cpu(cpu, function, trial);
    }
}

static uint64_t program_steadily(struct pmu *pmu, uint64_t counters, uint32_t levels, uint64_t mark)
{
    uint64_t programmed = 0;

    for_each_bit(counter, counters) {
        const struct pmu_event *event = pmu_reference_event(pmu, counter);

        if (!event)
            continue;
        pmu_program(pmu, counter, &(struct pmu_setup){.event = event, .levels = levels});
        pmu_write(pmu, counter, mark);
        programmed |= BIT(counter);
    }
    return programmed;
}

/*
 * A watcher never leaves its own level, so its user-level count is exactly zero. If it really
 * sleeps, it can also count its own level, where it retires only what waking takes.
 */
static void start_counting(struct pmu *pmu, void *context)
{
    const struct trial *trial = context;
    struct watcher *watcher = own_watcher(trial);
    bool own_level = trial->watch_own_level && cpu_sleep_is_idle() && cpu_current()->index;

    watcher->levels = own_level ? ALL_LEVELS : level_bit(LEVEL_USER);
    watcher->counters = program_steadily(
        pmu, own_level ? pmu->events[EVENT_INSTRUCTIONS].counters : pmu->present & ~pmu->no_filter,
        watcher->levels, MARK);
    pmu_gate(pmu, watcher->counters, &watcher->gate);
    gate_open(&watcher->gate);
}

static void count_and_reset(struct pmu *pmu, void *context)
{
    struct work work = work_at(LEVEL_USER, workload_plain.run, ITERATIONS);
    struct gate gate;

    (void)context;
    pmu_gate(pmu, program_steadily(pmu, pmu->present, ALL_LEVELS, 2 * MARK), &gate);
    window_run(&gate, &work);
    pmu_reset(pmu);
}

static uint64_t allowance(const struct watcher *watcher)
{
    uint64_t work = (uint64_t)ITERATIONS * workload_plain.per_iteration[TALLY_INSTRUCTIONS];

    return watcher->levels == ALL_LEVELS ? work / 4 : 0;
}

static void stop_counting(struct pmu *pmu, void *context)
{
    struct watcher *watcher = own_watcher(context);

    gate_close(&watcher->gate);
    watcher->clean = true;
    for_each_bit(counter, watcher->counters) {
        uint64_t moved = pmu_distance(pmu, counter, MARK, pmu_read(pmu, counter));

        watcher->least[counter] = MIN(watcher->least[counter], moved);
        watcher->clean &= watcher->least[counter] <= allowance(watcher);
    }
}

static void judge_counts(struct pmu *pmu, void *context)
{
    const struct watcher *watcher = own_watcher(context);

    for_each_bit(counter, watcher->counters) {
        if (!expect(watcher->least[counter] <= allowance(watcher),
                    "counter %u: expected at most %lu events while only another CPU worked, but "
                    "it moved by %lu in %s",
                    counter, allowance(watcher), watcher->least[counter],
                    pmu_describe(pmu, counter).text))
            return;
    }
}

/* SMIs add even to a user-level count, so the least of several attempts is judged. */
static void check_counts(struct trial *trial)
{
    bool clean = false;

    for_each_cpu(cpu) {
        trial->watchers[cpu->number].clean = true;
        for_each_bit(counter, cpu->pmu.present)
            trial->watchers[cpu->number].least[counter] = UINT64_MAX;
    }
    retry_long_while(attempt, !clean) {
        on_side(trial, false, start_counting);
        on_side(trial, true, count_and_reset);
        on_side(trial, false, stop_counting);
        clean = true;
        for_each_cpu(cpu)
            clean &= trial->watchers[cpu->number].clean;
    }
    on_side(trial, false, judge_counts);
}

CASE_WITH(NULL, CASE_ONCE, count, isolation,
          "one CPU's work, and its writes to its counters, do not move another's")
{
    struct trial trial = new_trial();

    case_rule(cpus_independent);
    check_counts(&trial);
    trial.first_acts = true;
    check_counts(&trial);
    trial.watch_own_level = true;
    if (!case_has_failed())
        check_counts(&trial);
}

static void note_interrupt(struct interruption *interruption, void *context)
{
    struct watcher *watcher = context;

    /* NMIs have other sources. */
    watcher->interrupts += interruption->route == ROUTE_IRQ;
    pmu_acknowledge(watcher->pmu, pmu_overflowed(watcher->pmu));
}

static void start_listening(struct pmu *pmu, void *context)
{
    struct watcher *watcher = own_watcher(context);

    pmu_reset(pmu);
    *watcher = (struct watcher){.pmu = pmu, .stale_before = cpu_current()->stale_interrupts};
    if (!overflow_interrupt.unavailable(ROUTE_IRQ))
        interrupt_connect(&overflow_interrupt, ROUTE_IRQ, note_interrupt, watcher, READER_NONE,
                          INTERRUPTS_ALLOWED);
}

/* Whether its own interrupts come is for the other overflow cases to say. */
static void overflow_here(struct pmu *pmu, void *context)
{
    struct trial *trial = context;
    struct sampler sampler = {.pmu = pmu, .event = &pmu->events[EVENT_CYCLES]};

    if (!(sampler.event->counters & ~pmu->no_overflow))
        sampler.event = &pmu->events[EVENT_INSTRUCTIONS];
    if (overflow_interrupt.unavailable(ROUTE_IRQ) || !(sampler.event->counters & ~pmu->no_overflow))
        return;
    sampler.counter = lowest_bit(sampler.event->counters & ~pmu->no_overflow);
    if (!sampler_open(&sampler, OVERFLOWS))
        return;
    for (uint32_t overflow = 0; overflow < OVERFLOWS; overflow++) {
        trial->acted |= sampler_take(&sampler, PERIOD)->outcome != SAMPLE_UNREACHED;
        sampler_linger(&sampler);
    }
    interrupt_disconnect(&overflow_interrupt);
}

static void stop_listening(struct pmu *pmu, void *context)
{
    struct watcher *watcher = own_watcher(context);

    interrupts_unmask();
    workload_plain.run(OWN_ITERATIONS);
    interrupts_mask();
    /* One with no flag passes for a line that is still falling, but this CPU's never rose. */
    watcher->interrupts += cpu_current()->stale_interrupts - watcher->stale_before;
    expect(!watcher->interrupts,
           "expected no interrupt while only another CPU's counter overflowed, but %u came; %s",
           watcher->interrupts, overflow_interrupt.describe(ROUTE_IRQ).text);
    expect(!pmu_overflowed(pmu),
           "expected no overflow flag while only another CPU's counter overflowed, read %s",
           pmu->driver->describe_status(pmu).text);
    interrupt_disconnect(&overflow_interrupt);
}

CASE_WITH(NULL, CASE_ONCE, overflow, isolation,
          "one CPU's overflow raises no flag or interrupt on another")
{
    struct trial trial = new_trial();

    case_rule(cpus_independent);
    for (uint32_t turn = 0; turn < 2; turn++) {
        trial.first_acts = !turn;
        on_side(&trial, false, start_listening);
        on_side(&trial, true, overflow_here);
        on_side(&trial, false, stop_listening);
    }
    if (!trial.acted)
        case_skip("no CPU has an interrupt and a counter that reaches its overflow");
}
