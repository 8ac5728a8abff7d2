/* IA32_DEBUGCTL and AMD's DebugCtl, which a hypervisor has to check, and to swap at every exit. */
#include "arch/fault.h"
#include "arch/io.h"
#include "pmu/intel/intel.h"
#include "tests/support/recording.h"
#include "tests/x86/msr_checks.h"

#define DEBUGCTL_LBR BIT(0)
#define DEBUGCTL_BTF BIT(1)
#define DEBUGCTL_FREEZE_LBRS_ON_PMI BIT(11)
#define EXITS 16
/* Firmware's progress codes go here. Under QEMU the read leaves KVM too. */
#define POST_CODE_PORT 0x80

RULE(debugctl_reserved_bits, "Setting a reserved bit in the upper half of DEBUGCTL faults.",
     "The hypervisor drops the write unchecked, or cuts it to 32 bits.",
     LINUX(INTEL, "arch/x86/kvm/vmx/vmx.c, vmx_is_valid_debugctl()"),
     LINUX(AMD, "arch/x86/kvm/svm/svm.c, svm_set_msr()"));

RULE(debugctl_survives_exits,
     "DEBUGCTL keeps its value across instructions that a hypervisor has to emulate.",
     "A VM exit clears the register, and the entry loads the host's value or none.",
     INTEL_SDM("17.4.1"), LINUX(AMD, "arch/x86/kvm/svm/svm.c, svm_update_lbrv()"));

static void restore_debugctl(void *saved)
{
    msr_write(IA32_DEBUGCTL, *(const uint64_t *)saved);
}

static uint64_t save_debugctl(void)
{
    static uint64_t saved;
    struct fault fault;

    saved = msr_read(IA32_DEBUGCTL);
    if (access_faulted(&fault))
        case_skip("this machine has no DEBUGCTL: %s", fault_describe(&fault).text);
    case_defer(restore_debugctl, &saved);
    return saved;
}

CASE_WITH(NULL, CASE_NEEDS_NO_COUNTS, registers, debugctl_reserved,
          "setting a reserved bit of DEBUGCTL faults")
{
    uint64_t before = save_debugctl();

    case_rule(debugctl_reserved_bits);
    expect_write_to_fault(IA32_DEBUGCTL, before | BIT(32), "DEBUGCTL");
    expect_write_to_fault(IA32_DEBUGCTL, before | BIT(63), "DEBUGCTL");
}

/* Whether a bit is accepted at all is the business of the cases that use it. */
static bool check_survival(uint64_t bit)
{
    uint64_t after;

    msr_write(IA32_DEBUGCTL, bit);
    if (access_faulted(NULL) || !(msr_read(IA32_DEBUGCTL) & bit))
        return false;
    loop_of_exits(EXITS);
    port_read(POST_CODE_PORT);
    after = msr_read(IA32_DEBUGCTL);
    msr_write(IA32_DEBUGCTL, 0);
    expect(after & bit,
           "expected bit %u to stay set across CPUID, RDMSR and IN, read DEBUGCTL=0x%lx",
           lowest_bit(bit), after);
    return true;
}

CASE_WITH(NULL, CASE_NEEDS_NO_COUNTS, registers, debugctl_exits,
          "each bit of DEBUGCTL that can be set stays so across a hypervisor's exits")
{
    struct recorder *recorder = open_recorder(pmu);
    uint64_t bits = DEBUGCTL_BTF;
    bool checked = false;

    case_rule(debugctl_survives_exits);
    if (recorder->driver)
        recorder_configure(recorder,
                           &(struct branch_filter){.types = ALL_BRANCHES, .levels = ALL_LEVELS});
    save_debugctl();
    /* Xen has ended guests that set the LBR bit on a CPU which ignores it. */
    if (recorder->driver && recorder->toggle.selector == IA32_DEBUGCTL)
        bits |= DEBUGCTL_LBR;
    if (pmu->features & PMU_FREEZES)
        bits |= DEBUGCTL_FREEZE_LBRS_ON_PMI | DEBUGCTL_FREEZE_PERFMON_ON_PMI;
    for_each_bit(bit, bits)
        checked |= check_survival(BIT(bit));
    if (!checked)
        case_skip("no bit of DEBUGCTL can be set");
}
