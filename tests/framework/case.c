/* Runs one case, on each CPU that it visits, and cleans up after it. */
#include "tests/framework/case.h"

#include "arch/fault.h"
#include "arch/interrupt.h"
#include "tests/framework/current_case.h"
#include "tests/framework/names.h"
#include "tests/framework/trace.h"

struct current_case current;

void case_skip(const char *pattern, ...)
{
    FORMAT_INTO(current.reason, pattern);
    current.skipped = true;
    guard_escape();
}

void case_error(const char *pattern, ...)
{
    FORMAT_INTO(current.reason, pattern);
    current.errored = true;
    guard_escape();
}

void case_end(void)
{
    guard_escape();
}

const struct pmu *case_pmu(void)
{
    return &cpu_at_work()->pmu;
}

void case_defer(void (*cleanup)(void *), void *argument)
{
    struct tested_cpu *cpu = cpu_at_work();

    for (uint32_t at = 0; at < cpu->deferred_count; at++) {
        if (cpu->deferred[at].cleanup == cleanup && cpu->deferred[at].argument == argument)
            return;
    }
    if (cpu->deferred_count == ARRAY_SIZE(cpu->deferred))
        case_error("too many clean-ups");
    cpu->deferred[cpu->deferred_count++] = (struct deferred){cleanup, argument};
}

static void run_body(void *unused)
{
    const struct test_case *test = current.test;
    struct pmu *pmu = &current.home->pmu;

    (void)unused;
    trace_restart();
    case_start_clocks();
    if (!pmu->driver && !(test->flags & CASE_ONCE))
        case_skip("no PMU: %s", pmu->description);
    if (test->flags & CASE_RISKY && !settings.risky)
        case_skip_untested(phrase("%s.%s", test->suite, test->name).text,
                           "this can stop a machine beyond recovery, so it needs the option risky");
    if (pmu->driver && pmu->firmware_tried) {
        pmu->driver->open_trapped(pmu);
        pmu_reset(pmu);
    }
    if (pmu->driver && !pmu->alive && !(test->flags & CASE_NEEDS_NO_COUNTS))
        fail_rule(counters_count, "expected %s to count, but no counter moves", pmu->description);
    else
        test->function(pmu);
}

static void reset_hardware(void *pmu)
{
    step_connect(NULL, NULL);
    interrupts_disconnect_all();
    if (!((struct pmu *)pmu)->driver)
        return;
    pmu_reset(pmu);
    pmu_await_late_interrupt(pmu);
}

static void note_error(const char *what)
{
    if (!current.errored)
        format(current.reason, sizeof(current.reason), "%s%s", whereabouts().text, what);
    current.errored = true;
}

static void run_guarded(void (*function)(void *), void *argument)
{
    struct fault crash;
    enum guard_outcome outcome = guard_call(function, argument, &crash);

    smp_heartbeat();
    if (outcome == GUARD_CRASHED)
        note_error(fault_describe(&crash).text);
}

/* False unless the function returned. */
static bool run_on(struct tested_cpu *cpu, void (*function)(void *), void *argument)
{
    struct smp_request request = {.function = function, .argument = argument};

    cpu->in_case = true;
    if (!cpu_call(cpu, &request)) {
        note_error(
            phrase("CPU %u hung: %.80s", cpu->number, processors[cpu->number].problem.text).text);
        return false;
    }
    if (request.outcome == GUARD_CRASHED)
        note_error(fault_describe(&request.crash).text);
    return request.outcome == GUARD_RETURNED;
}

struct visit {
    cpu_function *function;
    void *context;
};

static void call_on_visited_cpu(void *context)
{
    const struct visit *visit = context;

    visit->function(&current.visited->pmu, visit->context);
}

void case_on_cpu(struct tested_cpu *cpu, cpu_function *function, void *context)
{
    struct visit visit = {function, context};
    bool returned;

    current.visited = cpu;
    returned = run_on(cpu, call_on_visited_cpu, &visit);
    current.visited = NULL;
    if (!returned)
        case_end();
}

void case_on_every_cpu(cpu_function *function, void *context)
{
    for_each_cpu(cpu)
        case_on_cpu(cpu, function, context);
}

void need_other_cpus(void)
{
    struct tested_cpu *first = usable_cpu_from(tested_cpus);

    if (!first || !usable_cpu_from(first->next))
        case_skip("only one CPU with a PMU is running");
}

/* Neither kind breaks a promise, and both can disturb a measurement. */
static void report_other_interrupts(struct cpu *cpu)
{
    const struct test_case *test = current.test;

    if (cpu->stray_interrupts)
        case_note("interrupts from other sources than the PMU: %u", cpu->stray_interrupts);
    if (cpu->stale_interrupts && current.visited)
        case_note("interrupts with no flag, from a line still falling: %u", cpu->stale_interrupts);
    else if (cpu->stale_interrupts)
        case_measure(cpu->stale_interrupts, "interrupts", "%s.%s.stale", test->suite, test->name);
    cpu->stray_interrupts = cpu->stale_interrupts = 0;
}

static void clean_up(void *unused)
{
    struct tested_cpu *tested = cpu_at_work();
    struct cpu *cpu = cpu_current();
    struct fault fault;

    (void)unused;
    if (access_faulted(&fault))
        fail_rule(registers_accessible, "expected no fault, but %s", fault_describe(&fault).text);
    if (cpu->storm)
        fail_rule(interrupt_comes_once,
                  "expected the interrupts to end, but they kept coming until they were masked");
    report_other_interrupts(cpu);
    for (uint32_t left = tested->deferred_count; left--;)
        run_guarded(tested->deferred[left].cleanup, tested->deferred[left].argument);
    run_guarded(reset_hardware, &tested->pmu);
    /* probe.reset reports these; here they would fail every case alike. */
    access_faulted(NULL);
    cpu->storm = false;
}

static void clean_up_on(struct tested_cpu *cpu)
{
    if (cpu->in_case && cpu_is_running(cpu))
        run_on(cpu, clean_up, NULL);
    cpu->in_case = false;
    cpu->deferred_count = 0;
}

enum verdict case_run(const struct test_case *test, struct tested_cpu *cpu)
{
    const char *prefix = case_prefix(test, cpu);
    struct phrase name = phrase("%s%s.%s", prefix, test->suite, test->name);
    enum verdict verdict;

    publish(RESULT_CASE_BEGIN, .name = name.text);
    current = (struct current_case){.test = test, .home = cpu, .prefix = prefix};
    if (cpu_is_running(cpu)) {
        run_on(cpu, run_body, NULL);
    } else {
        current.skipped = true;
        format(current.reason, sizeof(current.reason), "CPU %u hung earlier", cpu->number);
    }
    clean_up_on(cpu);
    if (test->flags & CASE_ONCE) {
        for (current.visited = tested_cpus; current.visited;
             current.visited = current.visited->next)
            clean_up_on(current.visited);
    }

    if (current.skipped && list_matches(&settings.require, cpu, test))
        fail_rule(required_case_runs, "expected the case to run (require=), but it skipped: %s",
                  current.reason);
    if (current.failures_not_shown)
        run_note("and %u more failures", current.failures_not_shown);
    verdict = case_judge();
    if (verdict == VERDICT_FAIL || verdict == VERDICT_ERROR)
        publish_text(RESULT_RERUN, NULL, "run=%s%s", name.text, settings_for_rerun);
    case_publish_checked_rules();
    publish(RESULT_CASE_END, .name = name.text, .verdict = verdict, .text = current.reason);
    return verdict;
}
