#include "pmu/pmu.h"

#include "arch/fault.h"
#include "arch/wait.h"
#include "arch/workloads/workload.h"
#include "lib/string.h"

/* Long enough for a reference clock to tick. */
#define LIVENESS_ITERATIONS 2000

extern const struct pmu_driver *const pmu_drivers_start[], *const pmu_drivers_end[];

struct pmu_counter *pmu_add_counter(struct pmu *pmu, uint32_t index, enum counter_kind kind,
                                    uint32_t width, const char *name)
{
    struct pmu_counter *counter = &pmu->counters[index];

    /* Half the range, so that a preset count can be told from one that has wrapped. */
    *counter = (struct pmu_counter){
        .kind = kind, .width = width, .mask = low_bits(width), .max_period = low_bits(width) / 2};
    format(counter->name, sizeof(counter->name), "%s", name);
    pmu->present |= BIT(index);
    return counter;
}

void pmu_add_event(struct pmu *pmu, enum event_meaning meaning, uint64_t config, uint64_t counters)
{
    pmu->events[meaning].config = config;
    pmu->events[meaning].counters = counters & pmu->present;
}

uint64_t pmu_counters_of_kind(const struct pmu *pmu, enum counter_kind kind)
{
    uint64_t counters = 0;

    for_each_bit(counter, pmu->present) {
        if (pmu->counters[counter].kind == kind)
            counters |= BIT(counter);
    }
    return counters;
}

const struct pmu_event *pmu_reference_event(const struct pmu *pmu, uint32_t counter)
{
    for (uint32_t meaning = 0; meaning <= EVENT_SLOTS; meaning++) {
        if (pmu->events[meaning].counters & BIT(counter) && !(pmu->dead_events & BIT(meaning)))
            return &pmu->events[meaning];
    }
    return NULL;
}

void pmu_reset(struct pmu *pmu)
{
    pmu->driver->reset(pmu);
    pmu->armed = pmu->interrupting = 0;
    pmu->freezing = false;
}

void pmu_await_late_interrupt(struct pmu *pmu)
{
    if (pmu->interrupt_due)
        spin(LONGEST_DELAY);
    pmu->interrupt_due = false;
}

struct phrase pmu_describe(const struct pmu *pmu, uint32_t counter)
{
    return phrase("%s (%s)", pmu->counters[counter].name,
                  pmu->driver->describe_control(pmu, counter).text);
}

static bool some_counter_counts(struct pmu *pmu, const struct pmu_event *event)
{
    struct work work = work_at(cpu_level(), workload_plain.run, LIVENESS_ITERATIONS);
    struct gate gate;

    for_each_bit(counter, event->counters) {
        uint64_t before;

        pmu_program(pmu, counter, &(struct pmu_setup){.event = event, .levels = ALL_LEVELS});
        pmu_gate(pmu, BIT(counter), &gate);
        before = pmu_read(pmu, counter);
        window_run(&gate, &work);
        if (pmu_read(pmu, counter) != before)
            return true;
    }
    return false;
}

/* An event that a hypervisor filters out must not make the whole PMU look dead. */
static void find_what_counts(struct pmu *pmu)
{
    uint32_t dead = 0;

    for (uint32_t meaning = 0; meaning <= EVENT_SLOTS; meaning++) {
        if (some_counter_counts(pmu, &pmu->events[meaning]))
            pmu->alive = true;
        else if (pmu->events[meaning].counters)
            dead |= UINT32_C(1) << meaning;
    }
    pmu->dead_events = pmu->alive ? dead : 0;
}

static uint64_t advancing_counters(const struct pmu *pmu)
{
    uint64_t before[PMU_MAX_COUNTERS];
    uint64_t advancing = 0;

    for_each_bit(counter, pmu->present)
        before[counter] = pmu_read(pmu, counter);
    workload_plain.run(LIVENESS_ITERATIONS);
    for_each_bit(counter, pmu->present)
        advancing |= pmu_read(pmu, counter) != before[counter] ? BIT(counter) : 0;
    return advancing;
}

static void pmu_init(struct pmu *pmu, bool risky)
{
    static const char *const names[EVENT_OTHER] = {
        [EVENT_INSTRUCTIONS] = "instructions",
        [EVENT_BRANCHES] = "branches",
        [EVENT_CYCLES] = "cycles",
        [EVENT_REF_CYCLES] = "ref-cycles",
        [EVENT_SLOTS] = "slots",
        [EVENT_BRANCH_MISSES] = "branch-misses",
        [EVENT_CACHE_REFERENCES] = "cache-references",
        [EVENT_CACHE_MISSES] = "cache-misses",
    };

    memset(pmu, 0, sizeof(*pmu));
    pmu->risky = risky;
    pmu->model = cpu_model();
    for (uint32_t meaning = 0; meaning < EVENT_OTHER; meaning++)
        pmu->events[meaning] =
            (struct pmu_event){.name = names[meaning], .meaning = (enum event_meaning)meaning};
}

void pmu_discover(struct pmu *pmu, bool risky)
{
    pmu_init(pmu, risky);
    for (const struct pmu_driver *const *at = pmu_drivers_start; at < pmu_drivers_end; at++) {
        if ((*at)->probe(pmu)) {
            pmu->driver = *at;
            break;
        }
    }
    if (!pmu->driver)
        return;
    pmu->driver->save(pmu);
    pmu->running_at_entry = advancing_counters(pmu);
    pmu_reset(pmu);
    find_what_counts(pmu);
    if (pmu->driver->find_interrupt)
        pmu->driver->find_interrupt(pmu);
    pmu_reset(pmu);
    /* The cases meet these faults again, where they can be reported. */
    access_faulted(NULL);
    if (!pmu->alive && !(pmu->features & PMU_ADVERTISED)) {
        pmu->driver->restore(pmu);
        access_faulted(NULL);
        pmu->driver = NULL;
        format_append(pmu->description, sizeof(pmu->description),
                      ", which nothing advertises, do not count");
    }
}
