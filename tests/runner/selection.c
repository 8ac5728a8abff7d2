#include "tests/runner/selection.h"

#include "lib/glob.h"
#include "lib/string.h"
#include "tests/runner/run.h"

extern const struct suite *const test_suites_start[], *const test_suites_end[];

static struct suite suite_named(const char *name)
{
    for (const struct suite *const *suite = test_suites_start; suite < test_suites_end; suite++) {
        if (!strcmp((*suite)->name, name))
            return **suite;
    }
    return (struct suite){.name = name, .order = SUITE_DEFAULT_ORDER};
}

static bool runs_before(const struct suite *first, const struct suite *second)
{
    return first->order != second->order ? first->order < second->order
                                         : strcmp(first->name, second->name) < 0;
}

bool suite_next(struct suite *suite)
{
    struct suite next = {0};

    for (const struct test_case *const *test = test_cases_start; test < test_cases_end; test++) {
        struct suite candidate;

        if (test > test_cases_start && (*test)->suite == test[-1]->suite)
            continue;
        candidate = suite_named((*test)->suite);
        if ((!suite->name || runs_before(suite, &candidate)) &&
            (!next.name || runs_before(&candidate, &next)))
            next = candidate;
    }
    *suite = next;
    return next.name;
}

/* A wildcard does not name a suite. */
static bool is_named(const struct suite *suite)
{
    for (uint32_t at = 0; at < settings.run.count; at++) {
        if (glob_match(phrase("*%s*", suite->name).text, settings.run.items[at]))
            return true;
    }
    return false;
}

static bool some_cpu_did_not_start(void)
{
    for (uint32_t number = 1; number < machine.platform.cpu_count; number++) {
        if (processor_failed_to_start(&processors[number]))
            return true;
    }
    return false;
}

static bool is_asked_for(const struct test_case *test, const struct tested_cpu *cpu)
{
    return !settings.run.count || list_matches(&settings.run, cpu, test) ||
           (cpu && test->flags & CASE_REPORTS_ABSENT_CPUS && some_cpu_did_not_start());
}

static bool is_skipped(const struct test_case *test, const struct tested_cpu *cpu)
{
    for (uint32_t at = 0; at < settings.skip.count; at++) {
        const char *glob = settings.skip.items[at];

        /* Skipping a case on one CPU leaves it in the list. */
        if ((cpu || !strchr(glob, '/')) && case_matches(glob, cpu, test))
            return true;
    }
    return false;
}

bool case_is_chosen(const struct suite *suite, const struct test_case *test,
                    const struct tested_cpu *cpu)
{
    if (strcmp(test->suite, suite->name) != 0)
        return false;
    if (cpu && test->driver && test->driver != cpu->pmu.driver)
        return false;
    return is_asked_for(test, cpu) && (!suite->only_when_named || is_named(suite)) &&
           !is_skipped(test, cpu);
}

static bool matches_some_case(const char *glob, const struct tested_cpu *cpu)
{
    for (const struct test_case *const *test = test_cases_start; test < test_cases_end; test++) {
        if (case_matches(glob, cpu, *test))
            return true;
    }
    return false;
}

/* Only a warning, since one list may serve several architectures, which have different cases. */
static void warn_of_unused(const char *option, const struct option_list *items)
{
    for (uint32_t at = 0; at < items->count; at++) {
        struct phrase glob = phrase("%s", items->items[at]);
        char *rules = strchr(glob.text, ':');

        if (rules)
            *rules = '\0';
        if (!matches_some_case(glob.text, NULL))
            run_note(LOG_WARNING "%s=%s matches no case", option, items->items[at]);
    }
}

void run_check_selection(void)
{
    /* A wildcard may stand for the end of a prefix, which only the running CPUs can tell. */
    bool prefixes_may_come = machine.platform.cpu_count > 1 && !settings.list;

    cpus_check_option();
    warn_of_unused("skip", &settings.skip);
    warn_of_unused("known", &settings.known);
    for (uint32_t at = 0; at < settings.run.count; at++) {
        const char *glob = settings.run.items[at];

        if (!matches_some_case(glob, NULL) && !(prefixes_may_come && strchr(glob, '*')))
            run_refuse("run=%s matches no case; the option list prints them all", glob);
    }
}

void selection_check_prefixes(void)
{
    for (uint32_t at = 0; at < settings.run.count; at++) {
        const char *glob = settings.run.items[at];
        bool found = !strchr(glob, '/') && matches_some_case(glob, NULL);

        for_each_cpu_under_test(cpu)
            found = found || matches_some_case(glob, cpu);
        /* The CPU that it names may be the absent one, which is reported as a failure. */
        if (!found && !some_cpu_did_not_start())
            run_refuse("run=%s matches no case on the CPUs under test; a prefix is a PMU's name "
                       "or cpuN, and a slash",
                       glob);
    }
}

void run_list(void)
{
    for_each_suite(suite) {
        struct suite listed = {.name = suite.name};

        for (const struct test_case *const *at = test_cases_start; at < test_cases_end; at++) {
            const struct test_case *test = *at;

            if (case_is_chosen(&listed, test, NULL))
                run_print("%-34s %s%s", phrase("%s.%s", test->suite, test->name).text,
                          test->summary,
                          test->driver ? phrase(" (%s)", test->driver->name).text : "");
        }
    }
}
