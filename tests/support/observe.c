#include "tests/support/observe.h"

#define BRIEF_ITERATIONS 300
#define LINGER_ITERATIONS 2500
#define INTERRUPTS_ALLOWED 64

void work_briefly(void)
{
    workload_plain.run(BRIEF_ITERATIONS);
}

uint64_t counters_moving(struct pmu *pmu, uint64_t counters, enum level level)
{
    struct work work = work_at(level, workload_plain.run, BRIEF_ITERATIONS);
    uint64_t before[PMU_MAX_COUNTERS];
    uint64_t moved = 0;

    for_each_bit(counter, counters)
        before[counter] = pmu_read(pmu, counter);
    level_run(&work);
    for_each_bit(counter, counters)
        moved |= pmu_read(pmu, counter) != before[counter] ? BIT(counter) : 0;
    return moved;
}

/* A slow clock may not tick in one stretch, and an SMI may move a filtered counter in one. */
bool expect_motion(struct pmu *pmu, uint64_t moving, uint64_t still, const char *when)
{
    uint64_t watched = moving | still;

    retry_long_while(attempt, moving | still) {
        uint64_t moved = counters_moving(pmu, moving | still, cpu_level());

        moving &= ~moved;
        still &= moved;
    }
    for_each_bit(counter, watched)
        expect(!((moving | still) & BIT(counter)), "counter %u: expected it to %s %s, but %s %s",
               counter, moving & BIT(counter) ? "run" : "stand still", when,
               pmu_describe(pmu, counter).text, moving & BIT(counter) ? "stands still" : "runs");
    return !(moving | still);
}

bool expect_value(const struct pmu *pmu, uint32_t counter, uint64_t expected, const char *when)
{
    uint64_t value = pmu_read(pmu, counter);

    return expect(value == expected, "counter %u: expected 0x%lx %s, read 0x%lx from %s", counter,
                  expected, when, value, pmu_describe(pmu, counter).text);
}

bool expect_register(const char *name, uint64_t value, uint64_t expected, const char *when)
{
    return expect(value == expected, "expected 0x%lx %s, read 0x%lx from %s", expected, when, value,
                  name);
}

bool takes_any_value(const struct pmu *pmu, uint32_t counter)
{
    return pmu->features & PMU_FULL_WIDTH_WRITES || pmu->counters[counter].max_period > INT32_MAX;
}

void need_direct_writes(const struct pmu *pmu)
{
    if (pmu->features & PMU_WRITES_AT_START)
        case_skip("this PMU's counters take a value only as they start");
}

void program_interrupting(struct pmu *pmu, uint32_t counter)
{
    pmu_program(pmu, counter,
                &(struct pmu_setup){.event = pmu_reference_event(pmu, counter),
                                    .levels = ALL_LEVELS,
                                    .interrupt = true});
}

void start_overflow(struct pmu *pmu, uint32_t counter, uint64_t period)
{
    struct gate gate;

    program_interrupting(pmu, counter);
    pmu_gate(pmu, BIT(counter), &gate);
    /* It may still run from an earlier use, and a write to a running counter is another promise. */
    gate_close(&gate);
    pmu_preset(pmu, counter, period);
    gate_open(&gate);
}

uint32_t need_interrupting_counter(const struct pmu *pmu)
{
    for_each_bit(counter, pmu_counters_of_kind(pmu, COUNTER_CYCLE)) {
        if (pmu_reference_event(pmu, counter) && !(pmu->no_overflow & BIT(counter)))
            return counter;
    }
    return lowest_bit(need_overflows(pmu, need_counters(pmu, COUNTER_GENERAL)));
}

static void note_interrupt(struct interruption *interruption, void *context)
{
    struct listener *listener = context;
    uint64_t flagged = pmu_overflowed(listener->pmu);

    /* NMIs have other sources too, and AMD sends some after their overflow has been served. */
    if (interruption->route == ROUTE_NMI && (listener->route != ROUTE_NMI || !flagged))
        return;
    listener->pmu->interrupt_due = false;
    listener->interrupts++;
    listener->unexplained += !flagged;
    listener->flagged |= flagged;
    if (listener->on_interrupt)
        listener->on_interrupt(listener, interruption);
    else
        pmu_acknowledge(listener->pmu, flagged);
}

/* Static, because an interrupt can still come between a case's return and its clean-up. */
struct listener *listener_open(struct pmu *pmu, enum route route)
{
    static struct listener listener;

    need_route(route);
    /* Lets an earlier overflow's late interrupt arrive while the source is masked. */
    interrupt_disconnect(&overflow_interrupt);
    pmu_await_late_interrupt(pmu);
    workload_plain.run(LINGER_ITERATIONS);
    listener = (struct listener){.pmu = pmu, .route = route};
    interrupt_connect(&overflow_interrupt, route, note_interrupt, &listener, READER_NONE,
                      INTERRUPTS_ALLOWED);
    return &listener;
}

bool listener_await(struct listener *listener, uint32_t interrupts)
{
    uint64_t stretch =
        events_in(&listener->pmu->events[EVENT_INSTRUCTIONS], &workload_plain, BRIEF_ITERATIONS);

    interrupts_unmask();
    for (uint64_t done = 0; done < RUN_ON_EVENTS && listener->interrupts < interrupts;
         done += stretch)
        work_briefly();
    interrupts_mask();
    return listener->interrupts >= interrupts;
}

void listener_linger(void)
{
    interrupts_unmask();
    workload_plain.run(LINGER_ITERATIONS);
    interrupts_mask();
}

bool expect_interrupts(struct listener *listener, uint32_t counter, uint32_t expected,
                       const char *when)
{
    const struct pmu *pmu = listener->pmu;
    uint32_t taken;

    listener_await(listener, expected);
    listener_linger();
    taken = listener->interrupts;
    listener->interrupts = 0;
    return expect(taken == expected,
                  "counter %u: expected %u interrupt%s %s, took %u%s; %s, %s, %s", counter,
                  expected, expected == 1 ? "" : "s", when, taken,
                  taken ? phrase(", which found the flags 0x%lx", listener->flagged).text : "",
                  pmu_describe(pmu, counter).text, pmu->driver->describe_status(pmu).text,
                  overflow_interrupt.describe(listener->route).text);
}
