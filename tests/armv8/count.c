/* The architectural events, over loops whose every instruction is known. */
#include "arch/fault.h"
#include "tests/armv8/sysreg_checks.h"
#include "tests/support/vendor_events.h"

#define ITERATIONS 300
/* Under nested virtualisation a trap is so slow that more of them always meet a host interrupt. */
#define TRAP_ITERATIONS 4

/* BL, BLR and their returns; BR, B; CBZ not taken, TBZ and B.NE taken; a store and two loads. */
void loop_of_branches(uint64_t iterations);
void loop_of_exits(uint64_t iterations);
void loop_of_traps(uint64_t iterations);

/* Those of the exercises whose events PMCEID offers. */
static void count_offered(struct pmu *pmu, const struct exercise *exercises, size_t count,
                          uint64_t counters, const struct work *work, uint32_t levels,
                          const char *loop)
{
    bool offered = false;

    for (size_t at = 0; at < count; at++) {
        if (!armv8_has_event((uint32_t)exercises[at].config))
            continue;
        offered = true;
        for_each_bit(counter, counters)
            expect_exercise(pmu, counter, &exercises[at], work, levels, loop);
    }
    if (!offered)
        case_skip("PMCEID offers none of these events");
}

static uint64_t one_counter(const struct pmu *pmu)
{
    return BIT(first_of(need_event_counters(pmu, 1)));
}

ARMV8_CASE(count, every_branch, "calls, returns and jumps each count as one instruction and branch")
{
    static const struct exercise exercises[] = {
        {"INST_RETIRED", INST_RETIRED, 15, 15, SYMPTOM_EXTRA_INSTRUCTIONS, 0},
        {"BR_RETIRED", BR_RETIRED, 9, 9, SYMPTOM_EXTRA_BRANCHES, 0},
    };
    struct work work = work_at(cpu_level(), loop_of_branches, ITERATIONS);

    case_rule(branches_exact);
    count_offered(pmu, exercises, ARRAY_SIZE(exercises), need_event_counters(pmu, 1), &work,
                  ALL_LEVELS, "every kind of branch");
}

/* Cores differ on whether a branch that is not taken is among the first two. */
ARMV8_CASE(count, branch_kinds,
           "the events for taken, immediate and returning branches tell them apart")
{
    static const struct exercise exercises[] = {
        {"PC_WRITE_RETIRED", PC_WRITE_RETIRED, 8, 9, 0, 0},
        {"BR_IMMED_RETIRED", BR_IMMED_RETIRED, 4, 5, 0, 0},
        {"BR_RETURN_RETIRED", BR_RETURN_RETIRED, 2, 2, 0, 0},
    };
    struct work work = work_at(cpu_level(), loop_of_branches, ITERATIONS);

    case_rule(events_mean_their_name);
    count_offered(pmu, exercises, ARRAY_SIZE(exercises), one_counter(pmu), &work, ALL_LEVELS,
                  "every kind of branch");
}

ARMV8_CASE(count, loads_and_stores, "LD_RETIRED and ST_RETIRED count each load and store")
{
    static const struct exercise exercises[] = {
        {"LD_RETIRED", LD_RETIRED, 2, 2, 0, 0},
        {"ST_RETIRED", ST_RETIRED, 1, 1, 0, 0},
    };
    struct work work = work_at(cpu_level(), loop_of_branches, ITERATIONS);

    case_rule(events_mean_their_name);
    count_offered(pmu, exercises, ARRAY_SIZE(exercises), one_counter(pmu), &work, ALL_LEVELS,
                  "loads and stores");
}

/* At EL1 only, which leaves out whatever a hypervisor runs to emulate them. */
ARMV8_CASE(count, exits,
           "reads of system registers count once each, although a hypervisor emulates them")
{
    static const struct exercise exercise = {
        "INST_RETIRED", INST_RETIRED, 4, 4, SYMPTOM_EXTRA_INSTRUCTIONS, 0};
    struct work work = work_at(LEVEL_KERNEL, loop_of_exits, ITERATIONS);

    case_rule(emulated_instructions_count);
    count_offered(pmu, &exercise, 1, one_counter(pmu), &work, level_bit(LEVEL_KERNEL),
                  "system register reads");
}

/* The read traps from EL0, and the handler skips it. A core may count it or not. */
ARMV8_CASE(count, traps, "an exception counts at the level that it leaves, and its return likewise")
{
    static const struct exercise instructions = {
        "INST_RETIRED", INST_RETIRED, 2, 3, SYMPTOM_EXTRA_INSTRUCTIONS, 0};
    static const struct exercise exceptions[] = {
        {"EXC_TAKEN", EXC_TAKEN, 1, 1, 0, 0},
        {"EXC_RETURN", EXC_RETURN, 0, 0, 0, 0},
    };
    struct work work = work_at(LEVEL_USER, loop_of_traps, TRAP_ITERATIONS);
    uint32_t counter = first_of(one_counter(pmu));

    case_rule(exceptions_count);
    need_common_event(INST_RETIRED, "INST_RETIRED");
    sysreg_write(PMUSERENR_EL0, 0);
    expect_exercise(pmu, counter, &instructions, &work, level_bit(LEVEL_USER), "traps from EL0");
    case_expect_failure(pmu_erratum(pmu, SYMPTOM_EXCEPTION_FILTER));
    for (size_t at = 0; at < ARRAY_SIZE(exceptions); at++) {
        if (armv8_has_event((uint32_t)exceptions[at].config))
            expect_exercise(pmu, counter, &exceptions[at], &work, level_bit(LEVEL_USER),
                            "traps from EL0");
    }
    case_expect_failure(NULL);
    expect(access_faulted(NULL), "expected MRS PMCR_EL0 to trap in EL0 with PMUSERENR_EL0=0");
}

/* Whatever event 0x4008 is on a core, if anything, it is not retired instructions. */
ARMV8_CASE(count, high_event_bits, "the upper bits of evtCount are part of the event")
{
    struct work work = work_at(cpu_level(), workload_branchy.run, ITERATIONS);
    uint32_t counter = first_of(one_counter(pmu));
    int64_t instructions =
        (int64_t)events_in(need_event(pmu, EVENT_INSTRUCTIONS), &workload_branchy, ITERATIONS);
    uint32_t code = INST_RETIRED | ARMV8_EXTENDED_EVENTS;

    case_rule(event_select_width);
    need_version(pmu, PMUV3P1, "a 16-bit evtCount");
    select_event(BIT(counter), code);
    expect(count_on(pmu, counter, &work, INEXACT) != instructions,
           "counter %u: expected event 0x%x to differ from 0x%x, read the %ld instructions from %s",
           counter, code, INST_RETIRED, instructions, pmu_describe(pmu, counter).text);
}
