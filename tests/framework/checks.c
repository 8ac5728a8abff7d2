/* The rules that a case has checked, which of its failures are known, and so its verdict. */
#include "lib/glob.h"
#include "lib/string.h"
#include "tests/framework/current_case.h"
#include "tests/framework/names.h"
#include "tests/framework/trace.h"

#define FAILURES_SHOWN 12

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

static bool is_listed(const struct rule *rule)
{
    for (uint32_t at = 0; at < settings.known.count && !settings.strict; at++) {
        if (item_lists(settings.known.items[at], rule))
            return true;
    }
    return false;
}

extern known_defect_finder *const known_defects_start[], *const known_defects_end[];

static const char *known_defect(const struct rule *rule)
{
    const char *reason = current.erratum;

    for (known_defect_finder *const *at = known_defects_start; !reason && at < known_defects_end;
         at++)
        reason = (*at)(current.test, rule);
    return !reason && is_listed(rule) ? "listed in known=" : reason;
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
    const char *known;

    FORMAT_INTO(text, pattern);
    if (!checked) {
        run_note("%s%s; nothing promises that on this PMU", whereabouts().text, text);
        return;
    }
    first = !checked->failures && !checked->known_failures;
    known = settings.strict ? NULL : known_defect(checked->rule);
    current.known_reason = known ?: current.known_reason;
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

void case_expect_failure(const char *reason)
{
    current.erratum = reason;
}

bool case_has_failed(void)
{
    return current.failures || current.known_failures;
}

static bool passed_what_is_listed(void)
{
    for (uint32_t at = 0; at < current.checked_count; at++) {
        if (is_listed(current.checked[at].rule))
            return true;
    }
    return false;
}

enum verdict case_judge(void)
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

void case_publish_checked_rules(void)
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
