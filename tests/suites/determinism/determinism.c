/*
 * Can record and replay trust this counter? A replay finds its place by a user-mode count, so the
 * count must depend on nothing but the program. What disturbs it is a finding about the machine.
 */
#include "lib/string.h"
#include "tests/suites/determinism/sources.h"
#include "tests/support/counting.h"
#include "tests/support/user_events.h"

SUITE(determinism, 85);

static const struct remedy {
    uint32_t families;
    const char *source, *text;
} remedies[] = {
    {FAMILY_AMD, "locked",
     "turn off Zen's SpecLockMap: set bit 54 of MSR 0xC0011020 on every CPU, as rr's "
     "zen_workaround.py does"},
    {FAMILY_ARM, "exclusives", "build the recorded program with LSE atomics"},
    {FAMILY_INTEL, "smis", "set IA32_DEBUGCTL.FREEZE_WHILE_SMM"},
};

/* A replay has the same system calls, but not the same interrupts or page faults. */
static bool breaks_replay(const struct finding *finding)
{
    return finding->effect == EFFECT_VARIES ||
           (finding->effect == EFFECT_CONSTANT && !finding->in_program_order);
}

static struct phrase describe(const struct finding *finding)
{
    struct phrase amount =
        measure_text(&(struct result){.value = finding->hundredths, .hundredths = true});

    switch (finding->effect) {
    case EFFECT_NONE:
        return phrase("exact");
    case EFFECT_NOT_TRIED:
        return phrase("not tried: %s", finding->why_not);
    case EFFECT_IS_A_BRANCH:
        return phrase("exact; each counts as one branch");
    case EFFECT_CONSTANT:
        return phrase("adds %ld each time", finding->hundredths / 100);
    default:
        return phrase("varies; adds about %.20s %s", amount.text,
                      finding->per_million ? "per million instructions" : "each time");
    }
}

static void print_remedies(const struct trial *trial, const struct finding *finding)
{
    for (const struct remedy *remedy = remedies; remedy < remedies + ARRAY_SIZE(remedies);
         remedy++) {
        if (remedy->families & trial->pmu->driver->family && !strcmp(remedy->source, finding->id))
            case_note(LOG_ANSWER "%s: for %s, %s", trial->event->name, finding->subject,
                      remedy->text);
    }
}

static void conclude(const struct trial *trial)
{
    const char *name = trial->event->name;
    char culprits[200] = "";
    bool exceptions_count = false;
    bool some_not_tried = false;

    for (const struct finding *at = trial->findings; at < trial->findings + trial->count; at++) {
        if (breaks_replay(at))
            format_append(culprits, sizeof(culprits), "%s%s", *culprits ? "; " : "", at->subject);
        exceptions_count |= at->effect == EFFECT_IS_A_BRANCH && !at->in_program_order;
        some_not_tried |= at->effect == EFFECT_NOT_TRIED && strcmp(at->id, "smis") != 0;
    }
    if (trial->findings[0].effect == EFFECT_VARIES)
        case_note(LOG_ANSWER "record and replay cannot trust %s: no two runs count alike", name);
    else if (*culprits)
        case_note(LOG_ANSWER "record and replay cannot trust %s, which is disturbed by: %s", name,
                  culprits);
    else if (exceptions_count)
        case_note(LOG_ANSWER
                  "the count of %s is exact, but an interrupt counts as a branch, so record and "
                  "replay needs conditional branches",
                  name);
    else
        case_note(LOG_ANSWER "record and replay can trust %s%s", name,
                  some_not_tried ? ", as far as it could be tried" : "");
    for (const struct finding *at = trial->findings; at < trial->findings + trial->count; at++) {
        if (breaks_replay(at) && trial->findings[0].effect != EFFECT_VARIES)
            print_remedies(trial, at);
    }
}

void judge_determinism(struct pmu *pmu, const struct pmu_event *event, uint32_t tally)
{
    uint64_t counters = event->counters & ~pmu->no_filter;
    uint64_t general = counters & pmu_counters_of_kind(pmu, COUNTER_GENERAL);
    struct trial trial = {.pmu = pmu, .event = event, .tally = tally};
    struct phrase name = fold_name(event->name);
    int64_t findings = 0;

    trial.counter = first_of(general ? general : counters);
    try_sources(&trial);
    case_print("What disturbs a user-mode count of %s", event->name);
    for (const struct finding *at = trial.findings; at < trial.findings + trial.count; at++) {
        case_print("  %-24s %s", at->subject, describe(at).text);
        findings += at->effect >= EFFECT_CONSTANT;
        if (at->effect >= EFFECT_CONSTANT)
            case_measure_hundredths(at->hundredths, at->per_million ? "per_million" : "events",
                                    "determinism.%s.%s.excess", name.text, at->id);
    }
    case_measure(findings, "sources", "determinism.%s.findings", name.text);
    conclude(&trial);
}

CASE_WITH(NULL, CASE_MAY_ONLY_REPORT, determinism, instructions,
          "what disturbs a user-mode count of instructions")
{
    case_rule(instructions_exact);
    judge_determinism(pmu, need_event(pmu, EVENT_INSTRUCTIONS), TALLY_INSTRUCTIONS);
}

CASE_WITH(NULL, CASE_MAY_ONLY_REPORT, determinism, branches,
          "what disturbs a user-mode count of branches")
{
    case_rule(branches_exact);
    judge_determinism(pmu, need_event(pmu, EVENT_BRANCHES), TALLY_BRANCHES);
}

CASE_WITH(NULL, CASE_ONLY_REPORTS, determinism, events,
          "what disturbs a user-mode count of each other event that event= names")
{
    struct user_event chosen;
    bool tried = false;

    for (uint32_t index = 0; user_event_get(pmu, index, &chosen); index++) {
        if (user_event_has_its_own_case(pmu, &chosen.event, EVENT_BRANCHES))
            continue;
        case_progress("determinism", index, user_event_count(pmu));
        judge_determinism(pmu, &chosen.event, TALLY_UNKNOWN);
        tried = true;
    }
    if (!tried)
        case_skip("event= names no further event");
}
