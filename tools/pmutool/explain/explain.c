/* `pmutool explain`: what a rule promises, where that is stated, and what usually breaks it. */
#include <stdio.h>
#include <string.h>

#include "lib/glob.h"
#include "lib/text.h"
#include "tools/pmutool/explain/catalog.h"
#include "tools/pmutool/explain/errata.h"
#include "tools/pmutool/util/commands.h"
#include "tools/pmutool/util/status.h"

static bool can_check(const struct catalog_case *test, const struct rule *rule)
{
    const struct rule *const *at = test->rules;

    while (*at && *at != rule)
        at++;
    return *at;
}

/* Architectures may each have a case of one name. */
static bool is_first_to_check(const struct catalog_case *test, const struct rule *rule)
{
    const struct catalog_case *first = catalog_cases;

    while (first < test && !(!strcmp(first->name, test->name) && can_check(first, rule)))
        first++;
    return first == test && can_check(test, rule);
}

static const char *families_name(uint32_t families)
{
    switch (families) {
    case FAMILY_INTEL:
        return "Intel";
    case FAMILY_AMD:
        return "AMD";
    case FAMILY_X86:
        return "Intel and AMD";
    case FAMILY_ARM:
        return "Arm";
    case FAMILY_APPLE:
        return "Apple";
    case FAMILY_RISCV:
        return "RISC-V";
    default:
        return "Any PMU";
    }
}

/* The text is also Markdown, for the manual's page of rules. */
static void print_rule(const struct rule *rule, bool with_cases)
{
    const char *separator = "\nChecked by: ";

    printf("### %s\n\n%s\n\n", rule->id, rule->promise);
    for (const struct rule_source *source = rule->sources; source->text; source++)
        printf("- %s: %s%s\n", families_name(source->families), source->text,
               source->second_hand ? " (second-hand)" : "");
    printf("\nUsual cause: %s\n", rule->usual_cause);
    for (const struct catalog_case *test = catalog_cases; with_cases && test->name; test++) {
        if (is_first_to_check(test, rule)) {
            printf("%s%s", separator, test->name);
            separator = ", ";
        }
    }
    printf(*separator == ',' ? "\n\n" : "\n");
}

static bool explain_rules(const char *glob)
{
    bool found = false;

    for (const struct rule *const *rule = catalog_rules; *rule; rule++) {
        if (glob_match(glob, (*rule)->id)) {
            print_rule(*rule, true);
            found = true;
        }
    }
    return found;
}

static bool explain_cases(const char *glob)
{
    bool found = false;

    for (const struct catalog_case *test = catalog_cases; test->name; test++) {
        if (!glob_match(glob, test->name))
            continue;
        found = true;
        printf("## %s: %s\n\n", test->name, test->summary);
        if (!*test->rules)
            printf("It only measures.\n\n");
        for (const struct rule *const *rule = test->rules; *rule; rule++) {
            if (is_first_to_check(test, *rule))
                print_rule(*rule, false);
        }
    }
    return found;
}

static uint32_t distance(const char *wanted, const char *name)
{
    return strstr(name, wanted) ? 0 : edit_distance(span_of(wanted), span_of(name));
}

static const char *nearer(const char *wanted, const char *one, const char *other)
{
    return distance(wanted, other) < distance(wanted, one) ? other : one;
}

static int refuse(const char *name)
{
    const char *nearest = catalog_rules[0]->id;

    for (const struct rule *const *rule = catalog_rules; *rule; rule++)
        nearest = nearer(name, nearest, (*rule)->id);
    for (const struct catalog_case *test = catalog_cases; test->name; test++)
        nearest = nearer(name, nearest, test->name);
    return (int)complain("there is no rule or case '%s'; the nearest is %s", name, nearest);
}

int explain_main(int argc, char **argv)
{
    if (argc > 1 && (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0)) {
        puts(
            "usage: pmutool explain [RULE|CASE|errata]...\n\n"
            "Prints a rule's promise, its sources and what usually breaks it, or does so for each\n"
            "rule of a case. With no name, it lists the rules. `errata` lists those of\n"
            "every CPU, and what pmutest does about each.");
        return STATUS_PASS;
    }
    for (const struct rule *const *rule = catalog_rules; argc == 1 && *rule; rule++)
        printf("%-34s %s\n", (*rule)->id, (*rule)->promise);
    for (int at = 1; at < argc; at++) {
        /* A case's name may come with its CPU's prefix, and as CASE:RULE from a known list. */
        const char *name = strrchr(argv[at], '/') ? strrchr(argv[at], '/') + 1 : argv[at];

        name = strchr(name, ':') ? strchr(name, ':') + 1 : name;
        if (strcmp(name, "errata") == 0)
            print_errata();
        else if (!(strchr(name, '.') ? explain_cases(name) : explain_rules(name)))
            return refuse(name);
    }
    return STATUS_PASS;
}
