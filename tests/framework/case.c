#include "tests/framework/case.h"

#include "arch/fault.h"
#include "arch/interrupt.h"
#include "lib/glob.h"
#include "lib/string.h"
#include "tests/framework/names.h"
#include "tests/framework/trace.h"
#include "tests/framework/untested.h"

#define FAILURES_SHOWN 12
#define PROGRESS_MICROSECONDS 2000000
#define STALL_SECONDS 120
#define RULES_PER_CASE 64

#define FORMAT_INTO(buffer, pattern)                                                               \
    do {                                                                                           \
        smp_heartbeat();                                                                           \
        FORMAT_ARGUMENTS(buffer, pattern);                                                         \
    } while (0)

static struct current_case {
    const struct test_case *test;
    struct tested_cpu *home;    /* the CPU that it is run for */
    struct tested_cpu *visited; /* during case_on_cpu() */
    const char *prefix;
    const struct rule *rule, *last_announced;
    struct checked_rule {
        const struct rule *rule;
        uint32_t failures, known_failures;
    } checked[RULES_PER_CASE];
    uint32_t checked_count;
    bool met_foreign_rule; /* one with no source for this PMU */
    uint32_t failures, known_failures, failures_not_shown;
    const char *erratum;      /* from case_expect_failure() */
    const char *known_reason; /* of the last known failure */
    bool skipped, errored;
    char reason[240];
    uint64_t next_progress, deadline;
} current;

static struct tested_cpu *cpu_at_work(void)
{
    return current.visited ? current.visited : current.home;
}

static struct phrase whereabouts(void)
{
    return current.visited ? phrase("CPU %u: ", current.visited->number) : phrase("%s", "");
}

void case_set_rule(const struct rule *rule)
{
    current.rule = rule;
}

static bool source_applies(const struct rule_source *source)
{
    const struct pmu_driver *driver = cpu_at_work()->pmu.driver;

    return !driver || source->families & driver->family;
}

static bool rule_applies(const struct rule *rule)
{
    const struct rule_source *source = rule->sources;

    while (source->text && !source_applies(source))
        source++;
    return source->text;
}

/* NULL where the rule promises nothing. */
static struct checked_rule *note_check(const struct rule *rule)
{
    rule = rule ? rule : current.rule;
    if (!rule)
        case_error("it makes a check before it names a rule with case_rule()");
    for (uint32_t at = 0; at < current.checked_count; at++) {
        if (current.checked[at].rule == rule)
            return &current.checked[at];
    }
    if (!rule_applies(rule)) {
        current.met_foreign_rule = true;
        return NULL;
    }
    if (current.checked_count == RULES_PER_CASE)
        case_error("it checks more than %u rules", RULES_PER_CASE);
    current.checked[current.checked_count].rule = rule;
    return &current.checked[current.checked_count++];
}

void case_pass_rule(const struct rule *rule)
{
    note_check(rule);
}

/* An item of known= is CASES or CASES:RULES, both globs. */
static bool item_lists(const char *item, const struct rule *rule)
{
    const char *colon = strchr(item, ':');

    return log_rule_is_listed(colon ? colon + 1 : NULL, rule->id) &&
           case_matches(colon ? phrase("%.*s", (int)(colon - item), item).text : item, current.home,
                        current.test);
}

extern known_defect_finder *const known_defects_start[], *const known_defects_end[];

static const char *known_defect(const struct rule *rule)
{
    const char *reason = current.erratum;

    for (known_defect_finder *const *at = known_defects_start; !reason && at < known_defects_end;
         at++)
        reason = (*at)(current.test, rule);
    return reason;
}

static bool is_listed(const struct rule *rule)
{
    for (uint32_t at = 0; at < settings.known.count && !settings.strict; at++) {
        if (item_lists(settings.known.items[at], rule))
            return true;
    }
    return false;
}

static void announce(const struct rule *rule, bool with_sources)
{
    if (rule == current.last_announced)
        return;
    current.last_announced = rule;
    publish(RESULT_RULE, .rule = rule);
    for (const struct rule_source *source = rule->sources; with_sources && source->text; source++) {
        if (source_applies(source))
            publish_text(RESULT_SOURCE, NULL, "%s%s", source->text,
                         source->second_hand ? " (second-hand)" : "");
    }
}

void case_fail_rule(const struct rule *rule, const char *pattern, ...)
{
    struct checked_rule *checked = note_check(rule);
    char text[400];
    char line[sizeof(text) + 16];
    bool first;
    bool known;

    FORMAT_INTO(text, pattern);
    if (!checked) {
        run_note("%s%s; nothing promises that on this PMU", whereabouts().text, text);
        return;
    }
    first = !checked->failures && !checked->known_failures;
    known = !settings.strict && (known_defect(checked->rule) || is_listed(checked->rule));
    if (known)
        current.known_reason = known_defect(checked->rule) ?: "listed in known=";
    ++*(known ? &current.known_failures : &current.failures);
    if (++*(known ? &checked->known_failures : &checked->failures) > FAILURES_SHOWN) {
        current.failures_not_shown++;
        return;
    }
    announce(checked->rule, first);
    format(line, sizeof(line), "%s%s", whereabouts().text, text);
    publish(RESULT_FAILURE, .rule = checked->rule, .text = line,
            .verdict = known ? VERDICT_KNOWN : VERDICT_FAIL);
    if (!known && current.failures == 1 && cpu_at_work()->pmu.driver &&
        !(current.test->flags & CASE_NO_TRACE))
        trace_print(cpu_at_work()->pmu.driver->family);
}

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

void case_untested(const char *feature, const char *pattern, ...)
{
    char reason[sizeof(current.reason)];

    FORMAT_INTO(reason, pattern);
    untested_publish(current.visited ? current.visited->prefix : current.prefix, feature, reason);
}

void case_expect_failure(const char *reason)
{
    current.erratum = reason;
}

const struct pmu *case_pmu(void)
{
    return &cpu_at_work()->pmu;
}

bool case_has_failed(void)
{
    return current.failures || current.known_failures;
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

void case_note(const char *pattern, ...)
{
    char text[400];

    FORMAT_INTO(text, pattern);
    run_note("%s%s", whereabouts().text, text);
}

void case_print(const char *pattern, ...)
{
    char text[400];

    FORMAT_INTO(text, pattern);
    run_print("%s", text);
}

static uint64_t stall_seconds(void)
{
    return settings.case_timeout ? settings.case_timeout : STALL_SECONDS;
}

void case_keep_alive(void)
{
    smp_heartbeat();
    if (clock_now() > current.deadline)
        case_error("it made no progress for %lu s (case-timeout=)", stall_seconds());
}

void case_progress(const char *what, uint64_t done, uint64_t total)
{
    smp_heartbeat();
    current.deadline = clock_now() + stall_seconds() * machine.clock_hz;
    if (clock_now() < current.next_progress)
        return;
    publish(RESULT_PROGRESS, .name = phrase("%s%s", current.prefix, what).text,
            .value = (int64_t)done, .total = total);
    current.next_progress = clock_after(PROGRESS_MICROSECONDS);
}

static void publish_named(struct result result)
{
    char name[256];

    format(name, sizeof(name), "%s%s", current.prefix, result.name);
    result.name = name;
    results_publish(&result);
}

void case_measure(int64_t value, const char *unit, const char *name_pattern, ...)
{
    char name[200];

    FORMAT_INTO(name, name_pattern);
    publish_named((struct result){RESULT_MEASURE, .name = name, .text = unit, .value = value});
}

void case_measure_hundredths(int64_t hundredths, const char *unit, const char *name_pattern, ...)
{
    char name[200];

    FORMAT_INTO(name, name_pattern);
    publish_named((struct result){RESULT_MEASURE, .name = name, .text = unit, .value = hundredths,
                                  .hundredths = true});
}

void case_histogram(const char *name, const struct histogram *histogram)
{
    publish_named((struct result){RESULT_HISTOGRAM, .name = name, .histogram = histogram});
}

static void run_body(void *unused)
{
    const struct test_case *test = current.test;
    struct pmu *pmu = &current.home->pmu;

    (void)unused;
    trace_restart();
    current.next_progress = clock_after(PROGRESS_MICROSECONDS);
    current.deadline = clock_now() + stall_seconds() * machine.clock_hz;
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

static bool passed_what_is_listed(void)
{
    for (uint32_t at = 0; at < current.checked_count; at++) {
        if (is_listed(current.checked[at].rule))
            return true;
    }
    return false;
}

static enum verdict judge(void)
{
    if (current.errored)
        return VERDICT_ERROR;
    if (current.failures)
        return VERDICT_FAIL;
    if (current.known_failures) {
        format(current.reason, sizeof(current.reason), "%s", current.known_reason);
        return VERDICT_KNOWN;
    }
    if (current.skipped)
        return VERDICT_SKIP;
    if (current.test->flags & CASE_ONLY_REPORTS)
        return VERDICT_REPORT;
    if (current.checked_count)
        return !(current.test->flags & CASE_MAY_MISS) && passed_what_is_listed()
                   ? VERDICT_UNEXPECTED_PASS
                   : VERDICT_PASS;
    if (current.test->flags & CASE_MAY_ONLY_REPORT || current.met_foreign_rule)
        return VERDICT_REPORT;
    format(current.reason, sizeof(current.reason), "it checked nothing");
    return VERDICT_ERROR;
}

static void publish_checked_rules(void)
{
    char ids[240] = "";

    for (uint32_t at = 0; at < current.checked_count; at++) {
        format_append(ids, sizeof(ids), "%s%s", *ids ? " " : "", current.checked[at].rule->id);
        if (at + 1 == current.checked_count || strlen(ids) > sizeof(ids) / 2) {
            publish(RESULT_CHECKED, .text = ids);
            ids[0] = '\0';
        }
    }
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
    verdict = judge();
    if (verdict == VERDICT_FAIL || verdict == VERDICT_ERROR)
        publish_text(RESULT_RERUN, NULL, "run=%s%s", name.text, settings_for_rerun);
    publish_checked_rules();
    publish(RESULT_CASE_END, .name = name.text, .verdict = verdict, .text = current.reason);
    return verdict;
}
