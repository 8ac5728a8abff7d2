#include "tools/pmutool/judge/known.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "lib/glob.h"

#define DIGITS "0123456789"
#define VERSION_PARTS 3

static const char *find_fact(const struct known_lists *lists, const struct log_boot *boot,
                             const char *key)
{
    for (size_t i = lists->facts.count; i-- > 0;) {
        const char *rest = after_prefix(lists->facts.items[i], key);

        if (rest && *rest == '=')
            return rest + 1;
    }
    return boot ? details_find_fact(&boot->details, key) : NULL;
}

/* Like strcmp(), over only the parts that the bound has, so that 7.2 is equal to 7.2.22. */
static int compare_version(const char *version, const char *bound)
{
    for (unsigned part = 0; part < VERSION_PARTS && isdigit((unsigned char)*bound); part++) {
        unsigned long ours = isdigit((unsigned char)*version) ? strtoul(version, NULL, 10) : 0;
        unsigned long theirs = strtoul(bound, NULL, 10);

        if (ours != theirs)
            return ours < theirs ? -1 : 1;
        version += strspn(version, DIGITS);
        version += *version == '.';
        bound += strspn(bound, DIGITS);
        bound += *bound == '.';
    }
    return 0;
}

/* A value of digits, dots and a dash is a range for the first number in the fact. */
static bool value_matches(const char *value, const char *fact)
{
    const char *version = strpbrk(fact, DIGITS), *dash = strchr(value, '-');

    if (value[strspn(value, DIGITS ".-")])
        return glob_match(value, fact);
    return version && compare_version(version, value) >= 0 &&
           compare_version(version, dash ? dash + 1 : value) <= 0;
}

static bool condition_holds(const struct known_lists *lists, const struct log_boot *boot,
                            const char *condition)
{
    char *key = copy_text(condition), *values = strchr(key, '='), *value;
    bool negated = values[-1] == '!', holds = false;

    values[negated ? -1 : 0] = '\0';
    values++;
    if (strcmp(key, "with") == 0 || strcmp(key, "without") == 0) {
        const char *arguments = find_fact(lists, NULL, "arguments");

        holds = (arguments && strstr(arguments, values)) == (strcmp(key, "with") == 0);
    } else {
        const char *fact = find_fact(lists, boot, key);

        while (fact && !holds && (value = strsep(&values, ",")))
            holds = *value && value_matches(value, fact);
    }
    free(key);
    return holds != negated;
}

bool known_section_applies(const struct known_lists *lists, const struct known_section *section,
                           const struct log_boot *boot)
{
    for (size_t i = 0; i < section->conditions.count; i++) {
        if (!condition_holds(lists, boot, section->conditions.items[i]))
            return false;
    }
    return true;
}

/* The rule is "" where the log names none. Returns NULL unless it is listed. */
static const char *find_reason(const struct known_lists *lists, const struct log_boot *boot,
                               const char *name, const char *rule)
{
    for (size_t i = 0; i < lists->sections.count; i++) {
        const struct known_section *section = &lists->sections.items[i];

        if (!section->entries.count || !known_section_applies(lists, section, boot))
            continue;
        for (size_t j = 0; j < section->entries.count; j++) {
            const struct known_entry *entry = &section->entries.items[j];

            if (log_rule_is_listed(entry->rules, rule) && log_case_matches(entry->cases, name))
                return entry->reason;
        }
    }
    return NULL;
}

static void excuse_failures(const struct known_lists *lists, const struct log_boot *boot,
                            struct log_case *result)
{
    struct details *details = &result->details;
    const char *reason = find_reason(lists, boot, result->name, "");
    size_t ruled_messages = 0;
    bool rules_known = true, listed_whole = reason;

    for (size_t i = 0; i < details->rules.count; i++) {
        struct log_rule *rule = &details->rules.items[i];
        const char *found = find_reason(lists, boot, result->name, rule->id);

        if (found) {
            rule->known = true;
            rule->known_reason = copy_text(found);
            reason = found;
        }
        rules_known &= rule->known;
        ruled_messages += rule->messages.count;
    }
    if (reason && rules_known && !details->omitted_lines &&
        (listed_whole || ruled_messages == details->messages.count)) {
        result->verdict = VERDICT_KNOWN;
        free(result->reason);
        result->reason = copy_text(reason);
    }
}

void known_judge(const struct known_lists *lists, const struct log_boot *boot,
                 struct log_case *result)
{
    const text_list *checked = &result->details.checked;

    if (boot->strict)
        return;
    if (result->verdict == VERDICT_FAIL || result->verdict == VERDICT_KNOWN)
        excuse_failures(lists, boot, result);
    for (size_t i = 0; result->verdict == VERDICT_PASS && i < checked->count; i++) {
        if (find_reason(lists, boot, result->name, checked->items[i]))
            result->verdict = VERDICT_UNEXPECTED_PASS;
    }
}
