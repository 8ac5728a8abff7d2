/* The ID registers agree with each other. What they offer and no case tests is named. */
#include "arch/fault.h"
#include "tests/armv8/sysreg_checks.h"

#define STALL_SLOT_BACKEND 0x3d
#define STALL_SLOT_FRONTEND 0x3e
#define STALL_SLOT 0x3f

CASE_WITH(&armv8_driver, CASE_NEEDS_NO_COUNTS, probe, enumeration,
          "what the identification registers offer agrees with itself, and exists")
{
    uint64_t features = sysreg_read(ID_AA64DFR0_EL1);
    struct fault fault;
    uint64_t machine_id;

    case_rule(enumeration_agrees);
    expect(pmu->version == PMUV3 || pmu->version >= PMUV3P1,
           "expected a version of PMUv3, read ID_AA64DFR0_EL1=0x%lx", features);
    if (pmu->version < PMUV3P4)
        return;
    machine_id = sysreg_read(PMMIR_EL1);
    if (!expect(!access_faulted(&fault), "expected PMMIR_EL1 with PMUv3p4, but %s",
                fault_describe(&fault).text))
        return;
    if (armv8_has_event(STALL_SLOT_FRONTEND) || armv8_has_event(STALL_SLOT_BACKEND) ||
        armv8_has_event(STALL_SLOT))
        expect(field(machine_id, 7, 0),
               "expected PMMIR_EL1.SLOTS, since PMCEID1_EL0 (0x%lx) offers events that count "
               "slots, read 0x%lx",
               sysreg_read(PMCEID1_EL0), machine_id);
}

static void name_if(bool advertised, const char *feature)
{
    if (advertised)
        case_untested(feature, "pmutest has no case for it");
}

CASE_WITH(&armv8_driver, CASE_NEEDS_NO_COUNTS | CASE_ONLY_REPORTS, probe, untested,
          "names the monitoring features that are advertised and have no case")
{
    uint64_t debug = sysreg_read(ID_AA64DFR0_EL1);
    uint64_t more = sysreg_read(ID_AA64DFR1_EL1);
    uint64_t machine_id = pmu->version >= PMUV3P4 ? sysreg_read(PMMIR_EL1) : 0;

    /* probe.enumeration reports a fault. */
    access_faulted(NULL);
    name_if(field(debug, 35, 32), "spe");
    name_if(field(debug, 47, 44), "trace-buffer");
    name_if(field(debug, 19, 16), "pmu-snapshot");
    name_if(field(debug, 51, 48) == 1, "multithreaded-pmu");
    name_if(field(more, 35, 32), "system-pmu");
    name_if(field(more, 51, 48), "pmu-exceptions");
    name_if(field(machine_id, 23, 20), "event-thresholds");
    name_if(field(sysreg_read(ID_AA64PFR0_EL1), 47, 44), "activity-monitors");
}
