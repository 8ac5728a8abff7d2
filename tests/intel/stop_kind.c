/*
 * Haswell counts the branches that enter its LBR, so MSR_LBR_SELECT makes a counter for any one
 * kind of branch. Here the kind is the indirect jump.
 */
#include "arch/fault.h"
#include "pmu/intel/intel.h"
#include "tests/support/stopper.h"

#define MSR_LBR_SELECT 0x1c8
/* A set bit suppresses a kind: bits 2 to 8 are the kinds, and bit 6 is NEAR_IND_JMP. */
#define LBR_SELECT_INDIRECT_JUMPS_ONLY 0x1bc
#define DEBUGCTL_RECORD_BRANCHES BIT(0)
#define ROB_MISC_EVENTS_LBR_INSERTS 0x20cc

extern const struct workload workload_one_indirect_jump;

static bool is_haswell(void)
{
    struct x86_model cpu = x86_model();

    return cpu.family == 6 &&
           (cpu.model == 0x3c || cpu.model == 0x3f || cpu.model == 0x45 || cpu.model == 0x46);
}

/* Every debug exception turns recording off. */
static void record_branches(void)
{
    msr_write(IA32_DEBUGCTL, msr_read(IA32_DEBUGCTL) | DEBUGCTL_RECORD_BRANCHES);
}

static void select_every_branch(void *unused)
{
    (void)unused;
    msr_write(MSR_LBR_SELECT, 0);
}

CASE_FOR(intel_driver, stop, branch_kind, "stop on the Nth indirect jump, by counting LBR inserts")
{
    struct pmu_event inserts = {.name = "LBR inserts",
                                .meaning = EVENT_BRANCHES,
                                .config = ROB_MISC_EVENTS_LBR_INSERTS,
                                .counters = need_counters(pmu, COUNTER_GENERAL)};
    struct sampler sampler = {
        .pmu = pmu, .event = &inserts, .workload = &workload_one_indirect_jump};

    case_rule(branches_exact);
    if (!is_haswell())
        case_skip("the event for LBR inserts is only relied on for Haswell");
    if (!field(pmu->capabilities, 5, 0))
        case_skip("IA32_PERF_CAPABILITIES offers no LBR");
    msr_write(MSR_LBR_SELECT, LBR_SELECT_INDIRECT_JUMPS_ONLY);
    if (access_faulted(NULL))
        case_skip("MSR_LBR_SELECT faults");
    case_defer(select_every_branch, NULL);
    record_branches();
    stop_and_report(&sampler, "stop.indirect_jumps", record_branches);
}
