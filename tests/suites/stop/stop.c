/* A run can be stopped after exactly N instructions or branches. */
#include "tests/support/loop_events.h"
#include "tests/support/stopper.h"
#include "tests/support/user_events.h"

SUITE(stop, 80);

static void stop_at_level(struct pmu *pmu, enum event_meaning meaning, enum level level)
{
    struct work where = work_at(level, NULL, 0);
    struct sampler sampler = {.pmu = pmu,
                              .event = need_event(pmu, meaning),
                              .workload = &workload_branchy,
                              .levels = level_bit(level),
                              .where = &where};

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

CASE(stop, events, "stop after exactly period= of each other event that event= names")
{
    struct user_event chosen;
    bool tried = false;

    case_rule(events_mean_their_name);
    for (uint32_t index = 0; user_event_get(pmu, index, &chosen); index++) {
        struct work where = work_at(highest_level_in(chosen.levels), NULL, 0);
        struct sampler sampler = {.pmu = pmu,
                                  .event = &chosen.event,
                                  .workload = &workload_plain,
                                  .levels = chosen.levels,
                                  .where = &where};

        if (user_event_has_its_own_case(pmu, &chosen.event, EVENT_BRANCHES))
            continue;
        if (!fit_event_to_loop(pmu, &chosen.event, where.level)) {
            case_note("%s counts neither the loop's instructions nor its branches, so nothing "
                      "tells a step that causes one",
                      chosen.event.name);
            continue;
        }
        stop_and_report(&sampler, phrase("stop.%.100s", fold_name(chosen.event.name).text).text,
                        NULL);
        tried = true;
    }
    if (!tried)
        case_skip("event= names no further event that can be stepped");
}
