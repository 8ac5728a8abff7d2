/* A counter counts the host, the guest or both, as it was asked to. */
#include "tests/support/guests.h"
#include "tests/support/recording.h"
#include "tests/support/skid_series.h"
#include "tests/support/stopper.h"

SUITE(guest, 110);

#define HOST_ITERATIONS 300
#define GUEST_ITERATIONS 700
#define ROUND_TRIPS 16
#define INTERRUPTED_ITERATIONS 100000
#define STEPS 20
/* The instructions that enter and exit may count on either side, and some cores count them twice.
 */
#define LEAK_ALLOWED 4

static const char *const side_names[] = {
    [SIDE_BOTH] = "both", [SIDE_HOST] = "host", [SIDE_GUEST] = "guest"};

static void add_up(uint64_t total)
{
    for (uint64_t term = 1; term <= GUEST_ITERATIONS; term++)
        *(volatile uint64_t *)total += term;
}

/* Needs no live counter, but has the switching of counters on wherever the CPU offers it. */
CASE_WITH(NULL, CASE_NEEDS_NO_COUNTS, guest, entry, "a guest is launched, works, exits and resumes")
{
    uint64_t general = pmu_counters_of_kind(pmu, COUNTER_GENERAL);
    bool switching =
        pmu->features & PMU_SIDE_FILTER && pmu->events[EVENT_INSTRUCTIONS].counters & general;
    uint64_t total = 0;
    struct gate gate;

    case_rule(guest_runs_and_exits);
    need_guest();
    if (switching)
        pmu_program(pmu, lowest_bit(general),
                    &(struct pmu_setup){.event = &pmu->events[EVENT_INSTRUCTIONS],
                                        .levels = ALL_LEVELS,
                                        .side = SIDE_GUEST});
    pmu_gate(pmu, switching ? BIT(lowest_bit(general)) : 0, &gate);
    for (uint64_t entries = 1; entries <= ROUND_TRIPS; entries++) {
        uint64_t expected = entries * GUEST_ITERATIONS * (GUEST_ITERATIONS + 1) / 2;
        struct work work =
            work_in_guest(entries % 2 ? LEVEL_KERNEL : LEVEL_USER, add_up, (uintptr_t)&total);

        window_run(&gate, &work);
        if (!expect(total == expected,
                    "expected the guest's sum to be %lu after %lu entries, read %lu", expected,
                    entries, total))
            return;
    }
    case_note("%u entries under %s, %s a guest-only counter", ROUND_TRIPS, guest_mechanism(),
              switching ? "with" : "without");
}

struct exits {
    uint32_t interrupts, steps;
    uint64_t last_pc;
};

static void interrupt_oneself(uint64_t iterations)
{
    overflow_interrupt.raise();
    workload_plain.run(iterations);
}

static void count_interrupt(struct interruption *interruption, void *context)
{
    struct exits *exits = context;

    if (interruption->route != ROUTE_IRQ)
        return;
    exits->interrupts++;
    exits->last_pc = interruption->pc;
    interruption->stepping = true;
}

static void count_step(struct interruption *interruption, void *context)
{
    struct exits *exits = context;

    interruption->stepping = interruption->pc != exits->last_pc && ++exits->steps < STEPS;
    exits->last_pc = interruption->pc;
}

/* What skid and stop rely on in a guest, shown without a counter. */
CASE_WITH(NULL, CASE_NEEDS_NO_COUNTS, guest, exits,
          "an interrupt and each single step exit to the host")
{
    struct work work = work_in_guest(LEVEL_KERNEL, interrupt_oneself, INTERRUPTED_ITERATIONS);
    struct exits exits = {0};

    case_rule(guest_runs_and_exits);
    need_guest_filter(pmu);
    need_route(ROUTE_IRQ);
    interrupt_connect(&overflow_interrupt, ROUTE_IRQ, count_interrupt, &exits, READER_NONE,
                      ROUND_TRIPS);
    step_connect(count_step, &exits);
    interrupts_unmask();
    guest_run(&work);
    interrupt_disconnect(&overflow_interrupt);
    expect(exits.interrupts == 1 && exits.steps == STEPS,
           "expected 1 interrupt and then %u steps in the guest, got %u and %u; %s", STEPS,
           exits.interrupts, exits.steps, overflow_interrupt.describe(ROUTE_IRQ).text);
}

static void check_side(struct pmu *pmu, uint32_t counter, const struct pmu_event *event,
                       enum pmu_side side, const struct work *work, bool report)
{
    bool in_guest = work->run_at_level == guest_run;
    bool included = side == SIDE_BOTH || (side == SIDE_GUEST) == in_guest;
    uint64_t expected = included ? events_in(event, &workload_plain, work->argument) : 0;
    int64_t counted = count_on(pmu, counter, work, expected);

    if (report)
        case_measure(counted, "events", "guest.%s.counts_%s", side_names[side],
                     in_guest ? "guest" : "host");
    expect_unless_erratum(
        miscount_erratum(pmu, counter, event, expected, counted), counted == (int64_t)expected,
        "counter %u, counting %s: expected %lu %s for work in the %s's %s, read %ld from %s",
        counter, side_names[side], expected, event->name, in_guest ? "guest" : "host",
        level_name(work->level), counted, pmu_describe(pmu, counter).text);
}

/* Each run of host work comes after an exit, so that what the exit switches back is tested too. */
static void work_after_an_exit(uint64_t iterations)
{
    struct work visit = work_in_guest(LEVEL_KERNEL, workload_plain.run, 1);

    guest_run(&visit);
    workload_plain.run(iterations);
}

static void check_filter(struct pmu *pmu, enum pmu_side side)
{
    const struct pmu_event *event;
    uint64_t counters;

    need_guest_filter(pmu);
    event = need_event(pmu, EVENT_INSTRUCTIONS);
    counters = event->counters & need_counters(pmu, COUNTER_GENERAL);
    for_each_bit(counter, counters) {
        struct work host = work_at(cpu_level(), work_after_an_exit, HOST_ITERATIONS);
        bool first = counter == lowest_bit(counters);

        pmu_program(pmu, counter,
                    &(struct pmu_setup){.event = event, .levels = ALL_LEVELS, .side = side});
        check_side(pmu, counter, event, side, &host, first);
        for_each_bit(level, guest_levels()) {
            struct work guest =
                work_in_guest((enum level)level, workload_plain.run, GUEST_ITERATIONS);

            check_side(pmu, counter, event, side, &guest, first && level == LEVEL_KERNEL);
        }
    }
}

CASE(guest, host_only,
     "a host-only counter counts the host's work exactly, and none of the guest's")
{
    case_rule(side_filter);
    check_filter(pmu, SIDE_HOST);
}

CASE(guest, guest_only,
     "a guest-only counter counts the guest's work exactly, and none of the host's")
{
    case_rule(side_filter);
    check_filter(pmu, SIDE_GUEST);
}

CASE(guest, both, "an unfiltered counter counts the work of both exactly")
{
    case_rule(side_filter);
    check_filter(pmu, SIDE_BOTH);
}

/* Below EL2, Arm has only the guest. */
static uint32_t host_levels(void)
{
    return cpu_level() == LEVEL_HYP ? level_bit(LEVEL_HYP) : cpu_levels();
}

static void check_both_filters(struct pmu *pmu, uint32_t counter, const struct pmu_setup *setup,
                               bool in_guest, enum level level)
{
    struct work work = in_guest ? work_in_guest(level, workload_plain.run, GUEST_ITERATIONS)
                                : work_at(level, workload_plain.run, HOST_ITERATIONS);
    bool included = (setup->side == SIDE_GUEST) == in_guest && setup->levels & level_bit(level);
    uint64_t expected = included ? events_in(setup->event, &workload_plain, work.argument) : 0;
    int64_t counted = count_on(pmu, counter, &work, expected);

    expect_unless_erratum(miscount_erratum(pmu, counter, setup->event, expected, counted),
                          counted == (int64_t)expected,
                          "counter %u, counting the %s's %s: expected %lu %s for work in the %s's "
                          "%s, read %ld from %s",
                          counter, side_names[setup->side],
                          level_name((enum level)lowest_bit(setup->levels)), expected,
                          setup->event->name, in_guest ? "guest" : "host", level_name(level),
                          counted, pmu_describe(pmu, counter).text);
}

CASE(guest, privilege, "a counter with a side and a privilege filter counts what passes both")
{
    struct pmu_setup setup;
    uint32_t counter;

    case_rule(side_filter);
    need_guest_filter(pmu);
    setup = (struct pmu_setup){.event = need_event(pmu, EVENT_INSTRUCTIONS)};
    counter = first_of(setup.event->counters & need_counters(pmu, COUNTER_GENERAL));
    for (setup.side = SIDE_HOST; setup.side <= SIDE_GUEST; setup.side++) {
        for_each_bit(counted, setup.side == SIDE_GUEST ? guest_levels() : host_levels()) {
            setup.levels = level_bit((enum level)counted);
            pmu_program(pmu, counter, &setup);
            for_each_bit(level, guest_levels())
                check_both_filters(pmu, counter, &setup, true, (enum level)level);
            for_each_bit(level, host_levels())
                check_both_filters(pmu, counter, &setup, false, (enum level)level);
        }
    }
}

static void make_round_trips(uint64_t trips)
{
    while (trips--)
        work_after_an_exit(1);
}

/*
 * The guest's instructions are known. The host's are what is left of an unfiltered count. All three
 * counters run at once, since the way in and out may depend on which filters are in use.
 */
CASE(guest, leak, "how many events land on the wrong side per entry and exit")
{
    struct work work = work_at(cpu_level(), make_round_trips, ROUND_TRIPS);
    uint32_t on[ARRAY_SIZE(side_names)];
    const struct pmu_event *event;
    uint64_t unused, used = 0;
    struct counts counts;
    int64_t known, into_guest, into_host;

    case_rule(side_filter);
    need_guest_filter(pmu);
    event = need_event(pmu, EVENT_INSTRUCTIONS);
    unused = event->counters & need_counters(pmu, COUNTER_GENERAL);
    if (count_bits(unused) < ARRAY_SIZE(on))
        case_skip("this needs three general counters");
    for (uint32_t side = 0; side < ARRAY_SIZE(on); side++) {
        on[side] = lowest_bit(unused & ~used);
        used |= BIT(on[side]);
        pmu_program(
            pmu, on[side],
            &(struct pmu_setup){.event = event, .levels = ALL_LEVELS, .side = (enum pmu_side)side});
    }
    known =
        (int64_t)(events_in(event, &workload_plain, 1) + guest_own_instructions()) * ROUND_TRIPS;
    /* Asking for a count that cannot come gets the most repeats, and so the quietest result. */
    count_work(pmu, used, &work, &(struct counts){{0}}, &counts);
    into_guest = counts.of[on[SIDE_GUEST]] - known;
    into_host = counts.of[on[SIDE_HOST]] - (counts.of[on[SIDE_BOTH]] - known);
    case_measure_hundredths(into_guest * 100 / ROUND_TRIPS, "instructions",
                            "guest.leak.into_guest");
    case_measure_hundredths(into_host * 100 / ROUND_TRIPS, "instructions", "guest.leak.into_host");
    expect(counts.of[on[SIDE_GUEST]] > 0 && into_guest / ROUND_TRIPS <= LEAK_ALLOWED,
           "counter %u: expected the guest's own %ld instructions per entry, read %ld from %s",
           on[SIDE_GUEST], known / ROUND_TRIPS, counts.of[on[SIDE_GUEST]] / ROUND_TRIPS,
           pmu_describe(pmu, on[SIDE_GUEST]).text);
    expect(into_host / ROUND_TRIPS <= LEAK_ALLOWED,
           "counter %u: expected only the host's instructions, read %ld more per exit from %s",
           on[SIDE_HOST], into_host / ROUND_TRIPS, pmu_describe(pmu, on[SIDE_HOST]).text);
}

static struct sampler guest_sampler(struct pmu *pmu, enum event_meaning meaning)
{
    static const struct work where = {.run_at_level = guest_run, .level = LEVEL_KERNEL};

    return (struct sampler){
        .pmu = pmu, .event = &pmu->events[meaning], .side = SIDE_GUEST, .where = &where};
}

CASE(guest, skid, "how far a guest runs past an overflow before the interrupt makes it exit")
{
    struct sampler sampler;
    bool measured = false;

    case_rule(overflow_interrupts);
    need_guest_filter(pmu);
    for (uint32_t meaning = 0; meaning <= EVENT_CYCLES; meaning++) {
        struct skid_series series = series_for(&pmu->events[meaning], "vmexit");

        sampler = guest_sampler(pmu, (enum event_meaning)meaning);
        /* The skid suite reports an event that never interrupts in the host either. */
        series.may_be_dead = true;
        if (series_take_anywhere(&series, &sampler)) {
            series_report(&series, sampler.event);
            measured = true;
        }
    }
    expect(measured || case_has_failed(),
           "expected an overflow in the guest to interrupt, but none did; %s, %s",
           pmu_describe(pmu, sampler.counter).text, overflow_interrupt.describe(ROUTE_IRQ).text);
}

static void stop_guest(struct pmu *pmu, enum event_meaning meaning)
{
    struct sampler sampler = guest_sampler(pmu, meaning);

    need_guest_filter(pmu);
    sampler.workload = &workload_branchy;
    stop_and_report(&sampler, phrase("stop.%s.guest", need_event(pmu, meaning)->name).text, NULL);
}

CASE(stop, guest_instructions, "stop a guest by VM exit after exactly period= instructions")
{
    case_rule(instructions_exact);
    stop_guest(pmu, EVENT_INSTRUCTIONS);
}

CASE(stop, guest_branches, "stop a guest by VM exit after exactly period= branches")
{
    case_rule(branches_exact);
    stop_guest(pmu, EVENT_BRANCHES);
}

static bool is_guest_address(uint64_t address)
{
    return address == BRANCH_BLANK || guest_owns_code(address) ||
           (address >= workload_plain.loop && address <= workload_plain.end);
}

/* The guest runs the plain loop and the host another, so every address tells its side. */
CASE_WITH(NULL, CASE_NEEDS_FIRMWARE, guest, branch_records,
          "a guest's branch records hold none of the host's addresses")
{
    struct work visit = work_in_guest(LEVEL_KERNEL, workload_plain.run, 2);
    static struct branch_stack stack;
    struct recorder *recorder;
    enum guest_recording recording;

    case_rule(guest_records_are_its_own);
    need_guest();
    recorder = need_recorder(pmu, 0);
    recorder_configure(recorder,
                       &(struct branch_filter){.types = ALL_BRANCHES, .levels = guest_levels()});
    recording = guest_record_branches(&recorder->toggle);
    if (recording == GUEST_RECORDS_NOTHING)
        case_skip("%s does not switch the branch recorder on this CPU", guest_mechanism());
    recorder_invalidate(recorder);
    if (recording != GUEST_RECORDS_BY_ENTRY)
        recorder_start(recorder);
    guest_run(&visit);
    workload_branchy.run(1);
    guest_run(&visit);
    recorder_stop(recorder);
    recorder_read(recorder, &stack);
    if (recording == GUEST_RECORDS_APART) {
        uint64_t pair[2];

        guest_last_branch(pair);
        stack.count = 0;
        branch_stack_add(&stack, pair[0], pair[1]);
    }
    expect(stack.count, "expected the guest's branches to be recorded, read none; %s",
           recorder_describe(recorder).text);
    for (uint32_t at = 0; at < stack.count; at++)
        expect(is_guest_address(stack.records[at].source) &&
                   is_guest_address(stack.records[at].target),
               "record %u: expected only the guest's addresses, read 0x%lx -> 0x%lx; %s", at,
               stack.records[at].source, stack.records[at].target,
               recorder_describe(recorder).text);
}
