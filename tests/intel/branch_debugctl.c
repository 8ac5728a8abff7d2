#include "arch/fault.h"
#include "pmu/intel/lbr.h"
#include "tests/framework/case.h"

/*
 * Software that predates Architectural LBR still sets this bit, which such a core ignores. Xen on
 * Sapphire Rapids ended the guest instead.
 */
CASE_WITH(&intel_driver, CASE_RISKY | CASE_NEEDS_NO_COUNTS, branch, debugctl,
          "IA32_DEBUGCTL.LBR can be set, and reads 0 beside Architectural LBR")
{
    uint64_t before = msr_read(IA32_DEBUGCTL);
    struct fault fault;
    uint64_t after;

    case_rule(debugctl_lbr_ignored);
    msr_write(IA32_DEBUGCTL, before | DEBUGCTL_LBR);
    if (!intel_has_arch_lbr() && access_faulted(&fault))
        case_skip("no model-specific LBR is promised, and %s", fault_describe(&fault).text);
    after = msr_read(IA32_DEBUGCTL);
    msr_write(IA32_DEBUGCTL, before);
    expect(!intel_has_arch_lbr() || !(after & DEBUGCTL_LBR),
           "expected IA32_DEBUGCTL.LBR to read 0 beside Architectural LBR, read 0x%lx", after);
}
