/*
 * Writing a case. It starts with the PMU reset and interrupts masked, names a rule, and checks it.
 * A rule with no source for the PMU at hand promises nothing there, so its failures are notes.
 * The runner cleans up, however the case ends.
 */
#pragma once

#include "tests/framework/cpus.h"
#include "tests/framework/results.h"
#include "tests/framework/settings.h"
#include "tests/framework/suite.h"

enum case_flag {
    /* Also runs on a PMU that does not count. Other cases fail there unrun. */
    CASE_NEEDS_NO_COUNTS = 1 << 0,
    /* Can stop a machine beyond recovery, so it needs the option risky. */
    CASE_RISKY = 1 << 1,
    /* Runs once for the machine, on the boot CPU, and reaches the others by case_on_cpu(). */
    CASE_ONCE = 1 << 2,
    /* Runs whatever run= says when a CPU has failed to start. */
    CASE_REPORTS_ABSENT_CPUS = 1 << 3,
    /* Measures, and promises nothing: where it does not fail, it is a report and not a pass. */
    CASE_ONLY_REPORTS = 1 << 4,
    /* The same on a machine that gives it nothing to check. For any other case that is an ERROR. */
    CASE_MAY_ONLY_REPORT = 1 << 5,
    /* Its first failure is not followed by the accesses that led there: it shows its own. */
    CASE_NO_TRACE = 1 << 6,
    /* Uses registers that firmware has to open. Where it may not have, the case runs last. */
    CASE_NEEDS_FIRMWARE = 1 << 7,
    /* Searches at random, so passing says nothing about a failure that is listed as known. */
    CASE_MAY_MISS = 1 << 8,
};

struct test_case {
    const char *suite, *name, *summary;
    void (*function)(struct pmu *pmu);
    const struct pmu_driver *driver; /* the case does not exist on any other; NULL for all */
    uint32_t flags;
};

#define CASE_WITH(driver_, flags_, suite_, name_, summary_)                                        \
    static void suite_##_##name_##_case(struct pmu *pmu);                                          \
    static const struct test_case suite_##_##name_##_entry = {                                     \
        #suite_, #name_, summary_, suite_##_##name_##_case, driver_, flags_};                      \
    static const struct test_case *const suite_##_##name_##_pointer TABLE_ENTRY("test_cases") =    \
        &suite_##_##name_##_entry;                                                                 \
    static void suite_##_##name_##_case(__attribute__((unused)) struct pmu *pmu)

#define CASE(suite, name, summary) CASE_WITH(NULL, 0, suite, name, summary)
#define CASE_FOR(driver, suite, name, summary) CASE_WITH(&(driver), 0, suite, name, summary)

/* The checks from here on belong to this rule. */
#define case_rule(id) case_set_rule(RULE_OF(id))

/*
 * A check. Yields the condition, and evaluates the message only on failure. The message says what
 * was expected, what was read, and from which register. The case goes on.
 */
#define expect(condition, ...) expect_of(NULL, condition, __VA_ARGS__)
#define case_fail(...) case_fail_rule(NULL, __VA_ARGS__)

/* The same for one check of another rule than the case's, as in code that many cases share. */
#define expect_rule(id, condition, ...) expect_of(RULE_OF(id), condition, __VA_ARGS__)
#define fail_rule(id, ...) case_fail_rule(RULE_OF(id), __VA_ARGS__)

/* For a rule that is chosen at run time. NULL stands for the case's. */
#define expect_of(rule, condition, ...)                                                            \
    ((condition) ? (case_pass_rule(rule), true) : (case_fail_rule(rule, __VA_ARGS__), false))
void case_set_rule(const struct rule *rule);
void case_pass_rule(const struct rule *rule);
void case_fail_rule(const struct rule *rule, const char *pattern, ...) PRINTF_LIKE(2);

/* These end the case. A skip does not hide an earlier failure; an error blames the harness. */
__attribute__((noreturn)) void case_skip(const char *pattern, ...) PRINTF_LIKE(1);
__attribute__((noreturn)) void case_error(const char *pattern, ...) PRINTF_LIKE(1);
__attribute__((noreturn)) void case_end(void);

/* Names a feature, in one word, that the machine advertises and this run cannot test, and why. */
void case_untested(const char *feature, const char *pattern, ...) PRINTF_LIKE(2);
#define case_skip_untested(feature, ...)                                                           \
    (case_untested(feature, __VA_ARGS__), case_skip(__VA_ARGS__))

/* Registers a function that knows another program's defects: why a rule fails here, or NULL. */
typedef const char *known_defect_finder(const struct test_case *test, const struct rule *rule);
#define KNOWN_DEFECTS(function)                                                                    \
    static known_defect_finder *const registered_##function TABLE_ENTRY("known_defects") =         \
        (function)

/* Failures from here on are known, for this reason, such as an erratum. NULL ends that. */
void case_expect_failure(const char *reason);

bool case_has_failed(void);

/* Of the CPU that the case is at work on. */
const struct pmu *case_pmu(void);

/* Runs when the case ends, last first, ahead of the PMU's reset. */
void case_defer(void (*cleanup)(void *), void *argument);

void case_note(const char *pattern, ...) PRINTF_LIKE(1);

/* A line of a table for people. */
void case_print(const char *pattern, ...) PRINTF_LIKE(1);

/*
 * The time bound. A loop whose length the PMU can influence calls the first, which ends the case
 * in an ERROR once case-timeout= has passed since its start or its last progress.
 */
void case_keep_alive(void);

/* For a loop with a fixed total. Prints how far it has come, every few seconds. */
void case_progress(const char *what, uint64_t done, uint64_t total);

/* The name follows the value and unit, and gets the CPU's prefix. */
void case_measure(int64_t value, const char *unit, const char *name_pattern, ...) PRINTF_LIKE(3);
void case_measure_hundredths(int64_t hundredths, const char *unit, const char *name_pattern, ...)
    PRINTF_LIKE(3);
void case_histogram(const char *name, const struct histogram *histogram);

/*
 * In a CASE_ONCE case: runs a function on a CPU of for_each_cpu() and waits for it. It can do all
 * that a case can, and its messages name the CPU. The PMU keeps its state until the case ends.
 */
typedef void cpu_function(struct pmu *pmu, void *context);
void case_on_cpu(struct tested_cpu *cpu, cpu_function *function, void *context);

/* The same on each of them in turn. */
void case_on_every_cpu(cpu_function *function, void *context);

/* Skips a CASE_ONCE case unless two CPUs with a PMU are running. */
void need_other_cpus(void);

/* For the runner: runs one case on a CPU and publishes its result. */
enum verdict case_run(const struct test_case *test, struct tested_cpu *cpu);
