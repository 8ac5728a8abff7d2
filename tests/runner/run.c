#include "tests/runner/run.h"

#include "arch/fault.h"
#include "lib/random.h"
#include "lib/string.h"
#include "tests/runner/selection.h"
#include "tests/runner/soak.h"
#include "tests/support/user_events.h"

#define SUITES_AT_MOST 64
#define JOBS_AT_MOST 256

static bool plan_is_published;

static void open_plan(uint32_t suite_count)
{
    publish(RESULT_PLAN, .value = suite_count);
    plan_is_published = true;
}

/*
 * A nested block: one suite's cases for one CPU, those for the whole machine, or both. With no
 * suite, it holds a CPU's cases that firmware may never return from.
 */
struct block {
    const struct suite *suite;
    struct tested_cpu *cpu;
    bool for_machine;
};

struct job {
    const struct test_case *test;
    struct tested_cpu *cpu;
};

static uint64_t order_random;

static void shuffle(void *items, uint32_t count, size_t size)
{
    uint8_t *bytes = items;

    for (; settings.order != OPTION_UNSET && count > 1; count--) {
        uint8_t *last = bytes + (count - 1) * size;
        uint8_t *other = bytes + random_next(&order_random) % count * size;

        for (size_t at = 0; at < size; at++) {
            uint8_t byte = last[at];

            last[at] = other[at];
            other[at] = byte;
        }
    }
}

static uint32_t add_jobs(const struct block *block, const struct suite *suite, struct job *jobs,
                         uint32_t count)
{
    for (const struct test_case *const *at = test_cases_start; at < test_cases_end; at++) {
        const struct test_case *test = *at;
        struct tested_cpu *cpu = block->cpu;
        bool runs_last;

        if (test->flags & CASE_ONCE)
            cpu = block->for_machine ? tested_cpus : NULL;
        if (!cpu || !case_is_chosen(suite, test, cpu))
            continue;
        runs_last = cpu->pmu.firmware_may_trap && !(test->flags & CASE_ONCE) &&
                    (suite->needs_firmware || test->flags & CASE_NEEDS_FIRMWARE);
        if (runs_last != !block->suite)
            continue;
        if (count == JOBS_AT_MOST)
            run_refuse("the suite %s has more than %u cases", suite->name, JOBS_AT_MOST);
        else
            jobs[count++] = (struct job){test, cpu};
    }
    return count;
}

static uint32_t list_jobs(const struct block *block, struct job jobs[JOBS_AT_MOST])
{
    uint32_t count = 0;

    if (block->suite)
        return add_jobs(block, block->suite, jobs, 0);
    /* Firmware's own cases go first, so that a hang is in a case with its name. */
    for (uint32_t others = 0; others <= 1; others++) {
        for_each_suite(suite) {
            if ((strcmp(suite.name, "firmware") != 0) == others)
                count = add_jobs(block, &suite, jobs, count);
        }
    }
    return count;
}

static void run_block(const struct block *block, struct job *jobs, uint32_t count)
{
    uint32_t seen[VERDICT_COUNT] = {0};
    struct phrase name = phrase("%s%s", block->cpu ? block->cpu->prefix : "",
                                block->suite ? block->suite->name : "last");

    if (!block->suite && block->cpu) {
        run_note("the cases from here on use registers that firmware has to open. If the log ends "
                 "in one of them, firmware took the access and never returned");
        block->cpu->pmu.firmware_tried = true;
    }
    shuffle(jobs, count, sizeof(*jobs));
    publish(RESULT_SUITE_BEGIN, .name = name.text, .value = count);
    for (uint32_t at = 0; at < count; at++)
        seen[case_run(jobs[at].test, jobs[at].cpu)]++;
    publish(RESULT_SUITE_END, .name = name.text,
            .verdict = seen[VERDICT_FAIL] || seen[VERDICT_ERROR] ? VERDICT_FAIL
                       : seen[VERDICT_SKIP] == count             ? VERDICT_SKIP
                                                                 : VERDICT_PASS);
}

static uint32_t visit_block(const struct block *block, bool run)
{
    static struct job jobs[JOBS_AT_MOST];
    uint32_t count = list_jobs(block, jobs);

    if (count && run)
        run_block(block, jobs, count);
    return count > 0;
}

/* Counts the blocks that have a case. Without prefixes a suite is one block, to have one name. */
static uint32_t visit_blocks(bool run)
{
    static struct suite suites[SUITES_AT_MOST];
    uint32_t suite_count = 0;
    uint32_t count = 0;

    for_each_suite(suite) {
        if (suite_count == SUITES_AT_MOST)
            run_refuse("there are more than %u suites", SUITES_AT_MOST);
        else
            suites[suite_count++] = suite;
    }
    order_random = settings.order;
    shuffle(suites, suite_count, sizeof(*suites));
    for (const struct suite *suite = suites; suite < suites + suite_count; suite++) {
        bool machine_left = true;

        for_each_cpu_under_test(cpu) {
            machine_left = cpu->prefix[0];
            count += visit_block(&(struct block){suite, cpu, !machine_left}, run);
        }
        if (machine_left)
            count += visit_block(&(struct block){suite, NULL, true}, run);
    }
    for_each_cpu_under_test(cpu) {
        if (cpu->pmu.firmware_may_trap)
            count += visit_block(&(struct block){NULL, cpu, false}, run);
    }
    return count;
}

/* A required case that is not even chosen would otherwise go unnoticed. */
static void check_required(const char *glob)
{
    for_each_suite(suite) {
        for (const struct test_case *const *at = test_cases_start; at < test_cases_end; at++) {
            for_each_cpu_under_test(cpu) {
                if (case_is_chosen(&suite, *at, cpu) && case_matches(glob, cpu, *at))
                    return;
            }
        }
    }
    run_refuse("require=%.80s matches no case that is to run on this machine", glob);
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
    for (uint32_t at = 0; at < settings.require.count; at++)
        check_required(settings.require.items[at]);
    for_each_suite(suite) {
        if (suite.check_options)
            suite.check_options();
    }
}

static void run_round(void)
{
    visit_blocks(true);
}

static void run_all(void *describe_platform)
{
    uint32_t block_count = 0;

    cpus_discover();
    if (usable_cpu_from(tested_cpus)) {
        check_options();
        block_count = run_totals.refused ? 0 : visit_blocks(false);
    }
    open_plan(block_count);
    run_platform("cpu", "%s", cpu_identity().text);
    run_platform("level", "%s", level_name(cpu_level()));
    ((void (*)(void))describe_platform)();
    cpus_describe();
    if (block_count)
        soak_run(run_round);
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
