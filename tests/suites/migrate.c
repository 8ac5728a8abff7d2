/*
 * A task's count is the sum over the PMUs that it ran on. As an operating system would, this opens
 * one generic event on every CPU, moves a workload round them all, counts only while it runs, and
 * reads the counters at the end. The task runs at two lengths, as in tests/support/counting.h.
 */
#include "tests/support/counting.h"

SUITE(migrate, 130);

#define LAPS 2
#define ITERATIONS 1000
/* Shares differ, so that counts put down to the wrong CPU do not add up alike. */
#define SHARE_STEP 250
#define SHARES 4

enum length {
    SHORTER,
    LONGER,
    LENGTHS
};

struct cpu_count {
    uint32_t counter;
    uint64_t least[LENGTHS];
};

struct task {
    enum event_meaning meaning;
    struct cpu_count *counts; /* by CPU number */
    enum length length;
    uint32_t lap;
};

/* The iterations by which the longer task exceeds the shorter, each time on this CPU. */
static uint64_t share_of(uint32_t cpu_number)
{
    return ITERATIONS + (uint64_t)(cpu_number % SHARES) * SHARE_STEP;
}

static int64_t counted_on(const struct task *task, const struct tested_cpu *cpu)
{
    const struct cpu_count *on_cpu = &task->counts[cpu->number];

    return (int64_t)(on_cpu->least[LONGER] - on_cpu->least[SHORTER]);
}

static uint64_t expected_on(const struct task *task, const struct tested_cpu *cpu)
{
    return events_in(&cpu->pmu.events[task->meaning], &workload_branchy,
                     LAPS * share_of(cpu->number));
}

static void run_here(struct pmu *pmu, void *context)
{
    const struct task *task = context;
    uint32_t number = cpu_current()->index;
    uint32_t counter = task->counts[number].counter;
    struct work work = work_at(cpu_level(), workload_branchy.run,
                               BASE_ITERATIONS + (task->length == LONGER ? share_of(number) : 0));
    struct gate gate;

    if (!task->lap) {
        program_plainly(pmu, counter, &pmu->events[task->meaning]);
        pmu_write(pmu, counter, 0);
    }
    pmu_gate(pmu, BIT(counter), &gate);
    window_run(&gate, &work);
}

static void read_here(struct pmu *pmu, void *context)
{
    const struct task *task = context;
    struct cpu_count *on_cpu = &task->counts[cpu_current()->index];
    uint64_t count = pmu_read(pmu, on_cpu->counter);

    on_cpu->least[task->length] = MIN(on_cpu->least[task->length], count);
}

static uint32_t attempts_needed(const struct task *task)
{
    for_each_cpu(cpu) {
        if (expected_on(task, cpu) == INEXACT)
            return ATTEMPTS_FOR_LEAST;
        if (counted_on(task, cpu) != (int64_t)expected_on(task, cpu))
            return ATTEMPTS_AT_MOST;
    }
    return ATTEMPTS_AT_LEAST;
}

static void run_task(struct task *task)
{
    retry_while(made, !made || made < attempts_needed(task)) {
        for (task->length = SHORTER; task->length < LENGTHS; task->length++) {
            for (task->lap = 0; task->lap < LAPS; task->lap++)
                case_on_every_cpu(run_here, task);
            case_on_every_cpu(read_here, task);
        }
        case_progress("migrate", made, ATTEMPTS_AT_MOST);
    }
}

static void judge_here(struct pmu *pmu, void *context)
{
    const struct task *task = context;
    uint32_t number = cpu_current()->index;
    const struct cpu_count *on_cpu = &task->counts[number];

    expect_counted(pmu, on_cpu->counter, &pmu->events[task->meaning], &workload_branchy,
                   LAPS * share_of(number),
                   (int64_t)(on_cpu->least[LONGER] - on_cpu->least[SHORTER]));
}

static void report(const struct task *task, const struct pmu_event *event)
{
    int64_t total = 0;
    uint64_t expected = 0;

    for_each_cpu(cpu) {
        total += counted_on(task, cpu);
        expected += expected_on(task, cpu);
    }
    for_each_cpu(type) {
        int64_t counted = 0;

        if (type->type != type)
            continue;
        for_each_cpu(cpu)
            counted += cpu->type == type ? counted_on(task, cpu) : 0;
        case_measure(counted, "events", "%s/migrate.%s.counted", type->type_name, event->name);
        case_measure(total - counted, "events", "%s/migrate.%s.missed", type->type_name,
                     event->name);
        if (counted >= 0 && counted < total)
            case_print("a counter on %s alone sees %ld of %ld %s, and misses %ld%%",
                       type->type_name, counted, total, event->name,
                       (total - counted) * 100 / total);
    }
    case_measure(total, "events", "migrate.%s.total", event->name);
    if (event_is_exact(event))
        case_measure((int64_t)expected, "events", "migrate.%s.expected", event->name);
}

static void migrate(enum event_meaning meaning)
{
    struct task task = {.meaning = meaning};

    need_other_cpus();
    task.counts = pool_take(&machine.pool, machine.platform.cpu_count * sizeof(*task.counts), 64);
    if (!task.counts)
        case_error("no memory for the CPUs' counts");
    for_each_cpu(cpu) {
        const struct pmu_event *event = &cpu->pmu.events[meaning];

        if (!event->counters)
            case_skip("%s does not offer the event %s", cpu->type_name, event->name);
        task.counts[cpu->number] =
            (struct cpu_count){lowest_bit(event->counters), {UINT64_MAX, UINT64_MAX}};
    }
    run_task(&task);
    case_on_every_cpu(judge_here, &task);
    report(&task, &tested_cpus->pmu.events[meaning]);
}

CASE_WITH(NULL, CASE_ONCE, migrate, instructions,
          "the instructions of a workload that moves between CPUs add up exactly")
{
    case_rule(instructions_exact);
    migrate(EVENT_INSTRUCTIONS);
}

CASE_WITH(NULL, CASE_ONCE, migrate, branches,
          "the branches of a workload that moves between CPUs add up exactly")
{
    case_rule(branches_exact);
    migrate(EVENT_BRANCHES);
}

CASE_WITH(NULL, CASE_ONCE, migrate, cycles,
          "each type of CPU keeps the cycles that a moving workload spent on it")
{
    case_rule(count_survives_control);
    migrate(EVENT_CYCLES);
}
