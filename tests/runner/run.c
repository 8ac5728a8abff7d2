#include "tests/runner/run.h"

#include "arch/fault.h"
#include "tests/runner/selection.h"
#include "tests/support/user_events.h"

static bool plan_is_published;

static void open_plan(uint32_t suite_count)
{
    publish(RESULT_PLAN, .value = suite_count);
    plan_is_published = true;
}

/* A nested block: one suite's cases for one CPU, those for the whole machine, or both. */
struct block {
    const struct suite *suite;
    struct tested_cpu *cpu;
    bool for_machine;
};

/* The CPU that runs the case, or NULL when it is not in the block. */
static struct tested_cpu *cpu_for_case(const struct block *block, const struct test_case *test)
{
    struct tested_cpu *cpu = block->cpu;

    if (test->flags & CASE_ONCE)
        cpu = block->for_machine ? tested_cpus : NULL;
    return cpu && case_is_chosen(block->suite, test, cpu) ? cpu : NULL;
}

static uint32_t count_cases(const struct block *block)
{
    uint32_t count = 0;

    for (const struct test_case *const *test = test_cases_start; test < test_cases_end; test++)
        count += cpu_for_case(block, *test) != NULL;
    return count;
}

static void run_block(const struct block *block)
{
    uint32_t planned = count_cases(block);
    uint32_t seen[VERDICT_COUNT] = {0};
    struct phrase name = phrase("%s%s", block->cpu ? block->cpu->prefix : "", block->suite->name);

    publish(RESULT_SUITE_BEGIN, .name = name.text, .value = planned);
    for (const struct test_case *const *test = test_cases_start; test < test_cases_end; test++) {
        struct tested_cpu *cpu = cpu_for_case(block, *test);

        if (cpu)
            seen[case_run(*test, cpu)]++;
    }
    publish(RESULT_SUITE_END, .name = name.text,
            .verdict = seen[VERDICT_FAIL] || seen[VERDICT_ERROR] ? VERDICT_FAIL
                       : seen[VERDICT_SKIP] == planned           ? VERDICT_SKIP
                                                                 : VERDICT_PASS);
}

static uint32_t visit_block(const struct block *block, void (*visit)(const struct block *))
{
    if (!count_cases(block))
        return 0;
    if (visit)
        visit(block);
    return 1;
}

/* Counts the blocks that have a case. Without prefixes a suite is one block, to have one name. */
static uint32_t visit_blocks(void (*visit)(const struct block *))
{
    uint32_t count = 0;

    for_each_suite(suite) {
        bool machine_left = true;

        for_each_cpu_under_test(cpu) {
            machine_left = cpu->prefix[0];
            count += visit_block(&(struct block){&suite, cpu, !machine_left}, visit);
        }
        if (machine_left)
            count += visit_block(&(struct block){&suite, NULL, true}, visit);
    }
    return count;
}

static void check_period(const struct pmu *pmu)
{
    uint64_t period = settings.period;

    if (period < pmu->min_period)
        run_refuse("period=%lu is below %lu, the shortest that is safe on this CPU", period,
                   pmu->min_period);
    for_each_bit(index, pmu->present) {
        const struct pmu_counter *counter = &pmu->counters[index];

        if (period > counter->max_period && !run_totals.refused)
            run_refuse("period=%lu is too wide for %s, which takes at most %lu", period,
                       counter->name, counter->max_period);
    }
}

static void check_options(void)
{
    selection_check_prefixes();
    for_each_cpu_under_test(cpu) {
        if (!cpu->pmu.driver)
            continue;
        if (!run_totals.refused)
            check_period(&cpu->pmu);
        user_events_enrol(&cpu->pmu);
    }
    user_events_check();
    for_each_suite(suite) {
        if (suite.check_options)
            suite.check_options();
    }
}

static void run_all(void *describe_platform)
{
    uint32_t block_count = 0;

    cpus_discover();
    if (usable_cpu_from(tested_cpus)) {
        check_options();
        block_count = run_totals.refused ? 0 : visit_blocks(NULL);
    }
    open_plan(block_count);
    run_platform("cpu", "%s", cpu_identity().text);
    run_platform("level", "%s", level_name(cpu_level()));
    ((void (*)(void))describe_platform)();
    cpus_describe();
    if (block_count)
        visit_blocks(run_block);
    cpus_restore();
}

void run_suites(void (*describe_platform)(void))
{
    struct fault crash;

    if (guard_call(run_all, (void *)describe_platform, &crash) == GUARD_CRASHED)
        run_crash("crashed outside any case: %s", fault_describe(&crash).text);
}

static enum status status_of_run(void)
{
    const uint32_t *totals = run_totals.verdicts;

    if (run_totals.refused)
        return STATUS_USAGE;
    if (run_totals.crashed || totals[VERDICT_ERROR])
        return STATUS_ERROR;
    if (totals[VERDICT_FAIL])
        return STATUS_FAIL;
    if (settings.list || settings.help || totals[VERDICT_PASS] || totals[VERDICT_KNOWN] ||
        totals[VERDICT_UNEXPECTED_PASS] || totals[VERDICT_REPORT])
        return STATUS_PASS;
    return STATUS_NOTHING_RAN;
}

enum status run_end(void)
{
    enum status status = status_of_run();

    if (!plan_is_published)
        open_plan(0);
    publish(RESULT_RUN_END, .value = status);
    return status;
}
