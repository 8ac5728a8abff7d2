/*
 * A context switch. Task A gets to a calls b calls c and yields, task B makes ten calls, and A
 * resumes and returns from c and b. The recorder takes calls and returns.
 */
#include "tests/support/branch_stack.h"
#include "tests/support/counting.h"

enum policy {
    POLICY_NOTHING,
    POLICY_INVALIDATE,
    POLICY_RESTORE,
    POLICIES
};

struct scheduler {
    struct recorder *recorder;
    enum policy policy;
    struct branch_stack history; /* of the task that is not running */
};

static void switch_tasks(struct scheduler *scheduler)
{
    struct recorder *recorder = scheduler->recorder;
    struct branch_stack outgoing;

    if (scheduler->policy == POLICY_NOTHING)
        return;
    recorder_stop(recorder);
    if (scheduler->policy == POLICY_INVALIDATE) {
        recorder_invalidate(recorder);
    } else {
        recorder_read(recorder, &outgoing);
        recorder_load(recorder, &scheduler->history);
        scheduler->history = outgoing;
    }
    recorder_start(recorder);
}

struct outcome {
    struct branch_stack own; /* A's records */
    uint32_t survivors;      /* of those, the calls from before the switch */
    uint32_t foreign;        /* B's records */
};

static void run_tasks(struct recorder *recorder, const struct branch_filter *filter,
                      enum policy policy, struct outcome *outcome)
{
    struct scheduler scheduler = {.recorder = recorder, .policy = policy};
    struct branch_stack stack;
    struct task first;
    struct task second;

    task_begin(&first, path_get(PATH_TASK_A));
    task_begin(&second, path_get(PATH_TASK_B));
    recorder_configure(recorder, filter);
    recorder_invalidate(recorder);
    recorder_start(recorder);
    task_resume(&first);
    switch_tasks(&scheduler);
    task_resume(&second);
    switch_tasks(&scheduler);
    task_resume(&first);
    recorder_stop(recorder);
    recorder_read(recorder, &stack);

    *outcome = (struct outcome){0};
    for (const struct branch_record *at = stack.records; at < stack.records + stack.count; at++) {
        const struct path_branch *own = branch_in(PATH_TASK_A, at);

        if (own)
            outcome->own.records[outcome->own.count++] = *at;
        outcome->survivors += own && own->type != BRANCH_RETURN;
        outcome->foreign += branch_in(PATH_TASK_B, at) != NULL;
    }
}

static void try_policy(struct recorder *recorder, bool user_only, enum policy policy)
{
    static const char *const names[POLICIES] = {"nothing", "invalidate", "restore"};
    struct path_run run = {.path = PATH_TASK_A, .filter = only_branches(CALL_STACK_BRANCHES)};
    struct phrase name = phrase("%s.%s", user_only ? "user" : "kernel", names[policy]);
    bool must_be_whole = user_only && policy == POLICY_RESTORE;
    struct branch_stack whole;
    struct outcome outcome;

    run.filter.levels = user_only ? level_bit(LEVEL_USER) : ALL_LEVELS;
    predict_run(recorder, &run, &whole);
    for_each_long_attempt(attempt) {
        run_tasks(recorder, &run.filter, policy, &outcome);
        if (!must_be_whole || stacks_match(recorder, &whole, &outcome.own))
            break;
    }
    case_measure(outcome.survivors, "records", "branch.switch.%s.survivors", name.text);
    case_measure(outcome.foreign, "records", "branch.switch.%s.foreign", name.text);
    if (must_be_whole)
        expect_stack(recorder, &whole, &outcome.own, "task A's history after save and restore");
    if (policy != POLICY_NOTHING)
        expect(!outcome.foreign, "%s: expected no record of task B in task A, read %u (%s)",
               name.text, outcome.foreign, recorder_describe(recorder).text);
}

static void do_nothing(uint64_t scheduler)
{
    (void)scheduler;
}

static void save_history(uint64_t argument)
{
    struct scheduler *scheduler = (struct scheduler *)argument;

    recorder_read(scheduler->recorder, &scheduler->history);
}

static void restore_history(uint64_t argument)
{
    struct scheduler *scheduler = (struct scheduler *)argument;

    recorder_load(scheduler->recorder, &scheduler->history);
}

static int64_t instructions_in(void (*step)(uint64_t), struct scheduler *scheduler,
                               uint32_t counter)
{
    struct work work = work_at(cpu_level(), step, (uintptr_t)scheduler);
    int64_t least = INT64_MAX;

    for_least(attempt) {
        struct counts counts;

        count_window(scheduler->recorder->pmu, BIT(counter), &work, &counts);
        least = MIN(least, counts.of[counter]);
    }
    return least;
}

/* Of this driver, for a full buffer. */
static void measure_cost(struct recorder *recorder)
{
    const struct pmu_event *event = &recorder->pmu->events[EVENT_INSTRUCTIONS];
    struct path_run fill = {.path = PATH_LONG, .filter = only_branches(ALL_BRANCHES)};
    struct scheduler scheduler = {.recorder = recorder};
    uint32_t counter = lowest_bit(event->counters);
    int64_t overhead;

    if (!event->counters)
        return;
    record_runs(recorder, &fill, 1, &scheduler.history);
    program_plainly(recorder->pmu, counter, event);
    overhead = instructions_in(do_nothing, &scheduler, counter);
    case_measure(instructions_in(save_history, &scheduler, counter) - overhead, "instructions",
                 "branch.switch.save");
    case_measure(instructions_in(restore_history, &scheduler, counter) - overhead, "instructions",
                 "branch.switch.restore");
}

CASE(branch, context_switch, "saving and restoring keeps a task's history; measure other policies")
{
    struct recorder *recorder =
        need_recorder(pmu, RECORDER_WRITABLE | RECORDER_TYPE_FILTER | RECORDER_LEVEL_FILTER);

    case_rule(records_restore);
    case_expect_failure(pmu_erratum(pmu, SYMPTOM_LBR_FILTER_DROPS_CALLS));
    for (uint32_t policy = 0; policy < POLICIES; policy++) {
        try_policy(recorder, true, (enum policy)policy);
        try_policy(recorder, false, (enum policy)policy);
    }
    measure_cost(recorder);
}
