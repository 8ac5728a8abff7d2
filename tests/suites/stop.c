/* A run can be stopped after exactly N instructions or branches. */
#include "tests/support/stopper.h"

SUITE(stop, 80);

static void stop_at_level(struct pmu *pmu, enum event_meaning meaning, enum level level)
{
    struct work place = work_at(level, NULL, 0);
    struct sampler sampler = {.pmu = pmu,
                              .event = need_event(pmu, meaning),
                              .workload = &workload_branchy,
                              .levels = level_bit(level),
                              .place = &place};

    stop_and_report(
        &sampler, phrase("stop.%s%s", sampler.event->name, level == LEVEL_USER ? ".user" : "").text,
        NULL);
}

CASE(stop, instructions, "stop after exactly period= instructions")
{
    case_rule(instructions_exact);
    stop_at_level(pmu, EVENT_INSTRUCTIONS, cpu_level());
}

CASE(stop, branches, "stop after exactly period= branches")
{
    case_rule(branches_exact);
    stop_at_level(pmu, EVENT_BRANCHES, cpu_level());
}

CASE(stop, user_instructions, "stop after exactly period= instructions in user mode")
{
    case_rule(instructions_exact);
    stop_at_level(pmu, EVENT_INSTRUCTIONS, LEVEL_USER);
}

CASE(stop, user_branches, "stop after exactly period= branches in user mode")
{
    case_rule(branches_exact);
    stop_at_level(pmu, EVENT_BRANCHES, LEVEL_USER);
}
