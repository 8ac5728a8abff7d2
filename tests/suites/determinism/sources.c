#include "tests/suites/determinism/sources.h"

#include "tests/support/observe.h"

/* What shows in most of these runs is the source's doing, and not a stray SMI's. */
#define RUNS 7
#define LOOP_ITERATIONS 256
#define VISITS 16
#define STEPS 16
#define INTERRUPT_PERIOD 512
#define FIRST_INTERRUPTED_ITERATIONS 2048
#define LAST_INTERRUPTED_ITERATIONS (UINT64_C(1) << 17)
#define BACKGROUND_ITERATIONS 60000

static void sort(int64_t values[RUNS])
{
    for (uint32_t done = 1; done < RUNS; done++) {
        for (uint32_t at = done; at && values[at - 1] > values[at]; at--) {
            int64_t larger = values[at - 1];

            values[at - 1] = values[at];
            values[at] = larger;
        }
    }
}

static struct finding *add_finding(struct trial *trial, const char *id, const char *subject)
{
    trial->findings[trial->count] = (struct finding){.id = id, .subject = subject};
    return &trial->findings[trial->count++];
}

static void not_tried(struct finding *finding, const char *why)
{
    finding->effect = EFFECT_NOT_TRIED;
    finding->why_not = why;
}

static void program_for_user_mode(const struct trial *trial, bool interrupt)
{
    pmu_program(trial->pmu, trial->counter,
                &(struct pmu_setup){.event = trial->event,
                                    .levels = level_bit(LEVEL_USER),
                                    .interrupt = interrupt});
}

static int64_t count_once(const struct trial *trial, const struct work *work)
{
    struct counts counts;

    count_window(trial->pmu, BIT(trial->counter), work, &counts);
    return counts.of[trial->counter];
}

static int64_t least_count(const struct trial *trial, const struct work *work)
{
    int64_t least = INT64_MAX;

    for_least(attempt) {
        int64_t count = count_once(trial, work);

        least = MIN(least, count);
    }
    return least;
}

/* Each excess is of a run in which the source acted that many times. */
static void classify(const struct trial *trial, struct finding *finding, int64_t excess[RUNS],
                     int64_t times, int64_t exceptions)
{
    int64_t median;

    sort(excess);
    median = excess[RUNS / 2];
    finding->hundredths = median * 100 / times;
    if (median != excess[0] && median != excess[RUNS - 2])
        finding->effect = EFFECT_VARIES;
    else if (trial->tally == TALLY_BRANCHES && exceptions && median == exceptions)
        finding->effect = EFFECT_IS_A_BRANCH;
    else if (median)
        finding->effect = median % times ? EFFECT_VARIES : EFFECT_CONSTANT;
}

static void try_loop(struct trial *trial, const struct special_loop *loop)
{
    struct finding *finding = add_finding(trial, loop->id, loop->subject);
    const char *obstacle = loop->prepare ? loop->prepare() : NULL;
    int64_t times = loop->enters_user_mode ? VISITS : LOOP_ITERATIONS;
    struct work work = work_at(loop->enters_user_mode ? cpu_level() : LEVEL_USER, loop->run, 1);
    bool jumps_unknown = trial->pmu->features & PMU_JUMPS_UNSPECIFIED &&
                         trial->tally == TALLY_BRANCHES && loop->enters_user_mode;
    int64_t excess[RUNS];
    int64_t expected;

    finding->in_program_order = !loop->enters_user_mode || loop->run == visit_by_system_calls;
    if (obstacle) {
        not_tried(finding, obstacle);
        return;
    }
    expected = least_count(trial, &work);
    work.argument += (uint64_t)times;
    /* Where the right count is not known, all that shows is whether it repeats. */
    if (trial->tally == TALLY_UNKNOWN || jumps_unknown)
        expected = least_count(trial, &work);
    else
        expected += times * loop->per_iteration[trial->tally];
    for (uint32_t run = 0; run < RUNS; run++)
        excess[run] = count_once(trial, &work) - expected;
    classify(trial, finding, excess, times, times * loop->exceptions);
    /* An excess is a finding. A shortfall in every run breaks a promise. */
    if (trial->tally != TALLY_UNKNOWN && !loop->enters_user_mode &&
        finding->effect != EFFECT_VARIES)
        expect(excess[RUNS - 1] >= 0,
               "counter %u: expected at least %ld %s in a loop of %s, read %ld from %s",
               trial->counter, expected, trial->event->name, loop->subject,
               expected + excess[RUNS - 1], pmu_describe(trial->pmu, trial->counter).text);
}

struct disturber {
    const struct trial *trial;
    uint32_t steps_left;
    uint32_t in_user_mode; /* interrupts and steps */
};

static void on_step(struct interruption *interruption, void *context)
{
    struct disturber *disturber = context;

    disturber->in_user_mode++;
    interruption->stepping =
        --disturber->steps_left && workload_contains(&workload_plain, interruption->pc);
}

static void on_overflow(struct interruption *interruption, void *context)
{
    struct disturber *disturber = context;

    pmu_acknowledge(disturber->trial->pmu, BIT(disturber->trial->counter));
    if (!workload_contains(&workload_plain, interruption->pc))
        return;
    disturber->in_user_mode++;
    interruption->stepping = disturber->steps_left;
}

/* The count of work in which the counter overflows and interrupts. */
static int64_t count_interrupted(struct disturber *disturber, const struct work *work)
{
    const struct trial *trial = disturber->trial;
    struct pmu *pmu = trial->pmu;
    uint64_t preset = pmu_preset(pmu, trial->counter, MAX(INTERRUPT_PERIOD, pmu->min_period));
    struct gate gate;

    pmu_gate(pmu, BIT(trial->counter), &gate);
    interrupt_connect(&overflow_interrupt, ROUTE_IRQ, on_overflow, disturber, READER_NONE, RUNS);
    step_connect(disturber->steps_left ? on_step : NULL, disturber);
    interrupts_unmask();
    window_run(&gate, work);
    interrupt_disconnect(&overflow_interrupt);
    step_connect(NULL, NULL);
    pmu_acknowledge(pmu, BIT(trial->counter));
    return (int64_t)pmu_distance(pmu, trial->counter, preset, pmu_read(pmu, trial->counter));
}

/* False unless each run of this length was disturbed as often as was meant. */
static bool disturb_each_run(const struct trial *trial, const struct work *work, uint32_t steps,
                             int64_t excess[RUNS])
{
    int64_t undisturbed;

    program_for_user_mode(trial, false);
    pmu_write(trial->pmu, trial->counter, 0);
    undisturbed = least_count(trial, work);
    program_for_user_mode(trial, true);
    for (uint32_t run = 0; run < RUNS; run++) {
        struct disturber disturber = {.trial = trial, .steps_left = steps};

        excess[run] = count_interrupted(&disturber, work) - undisturbed;
        if (disturber.in_user_mode != steps + 1)
            return false;
    }
    return true;
}

static void try_interrupts(struct trial *trial, struct finding *finding, uint32_t steps)
{
    const char *obstacle = overflow_interrupt.unavailable(ROUTE_IRQ);
    struct work work = work_at(LEVEL_USER, workload_plain.run, FIRST_INTERRUPTED_ITERATIONS);
    int64_t excess[RUNS];

    if (!obstacle && trial->pmu->no_overflow & BIT(trial->counter))
        obstacle = "its counter cannot interrupt";
    if (!obstacle && steps)
        obstacle = step_unavailable(LEVEL_USER);
    while (!obstacle && !disturb_each_run(trial, &work, steps, excess)) {
        work.argument *= 8;
        if (work.argument > LAST_INTERRUPTED_ITERATIONS)
            obstacle = "its overflow did not interrupt the work";
    }
    if (obstacle)
        not_tried(finding, obstacle);
    else
        classify(trial, finding, excess, steps + 1, steps + 1);
    program_for_user_mode(trial, false);
    pmu_write(trial->pmu, trial->counter, 0);
}

static bool smis_so_far(const struct pmu *pmu, uint64_t *count)
{
    return pmu->driver->read_smi_count && pmu->driver->read_smi_count(pmu, count);
}

/* SMIs and a host's exits cannot be caused, so long runs wait for them. */
static void try_background(struct trial *trial)
{
    struct finding *smis = add_finding(trial, "smis", "SMIs");
    struct finding *exits = add_finding(trial, "vm_exits", "VM exits or hidden SMIs");
    struct work work = work_at(LEVEL_USER, workload_plain.run, BACKGROUND_ITERATIONS);
    int64_t millions_x100 = (int64_t)RUNS * BACKGROUND_ITERATIONS *
                            workload_plain.per_iteration[TALLY_INSTRUCTIONS] / 10000;
    bool has_smi[RUNS];
    int64_t counts[RUNS];
    int64_t least = INT64_MAX;
    uint64_t before = 0;
    uint64_t after = 0;

    not_tried(smis,
              smis_so_far(trial->pmu, &before) ? "none came" : "this CPU has no count of them");
    for (uint32_t run = 0; run < RUNS; run++, before = after) {
        counts[run] = count_once(trial, &work);
        has_smi[run] = smis_so_far(trial->pmu, &after) && after != before;
        least = MIN(least, counts[run]);
    }
    for (uint32_t run = 0; run < RUNS; run++) {
        struct finding *blamed = has_smi[run] ? smis : exits;

        blamed->per_million = true;
        blamed->hundredths += (counts[run] - least) * 10000 / millions_x100;
        blamed->effect = blamed->hundredths ? EFFECT_VARIES : EFFECT_NONE;
    }
}

void try_sources(struct trial *trial)
{
    program_for_user_mode(trial, false);
    for (const struct special_loop *loop = special_loops; loop->id; loop++)
        try_loop(trial, loop);
    try_interrupts(trial, add_finding(trial, "interrupts", "interrupts"), 0);
    try_interrupts(trial, add_finding(trial, "single_steps", "single steps"), STEPS);
    try_background(trial);
}
