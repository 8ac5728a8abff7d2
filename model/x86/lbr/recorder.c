#include "model/x86/lbr/recorder.h"

#define LBR_CTL_LBREN BIT64(0)

#define STACKS "intel-* amd-zen4"

MODEL_DEFECT(faults, "x86-lbr-faults", "intel-* amd-*",
             "The branch recorder's registers fault, whatever is advertised");
MODEL_DEFECT(stays_empty, "x86-lbr-empty", "intel-sapphirerapids intel-hybrid amd-*",
             "The branch recorder's registers answer, and it records nothing");
MODEL_DEFECT(wrong_target, "x86-lbr-wrong-target", "intel-* amd-*",
             "A record's target is one byte too high");
MODEL_DEFECT(drops_far, "x86-lbr-drops-far", STACKS,
             "Interrupts, system calls and returns from them leave no record");

static const struct recorder *const recorders[] = {
    [LBR_HASWELL] = &legacy_lbr,       [LBR_SKYLAKE] = &legacy_lbr, [LBR_ARCH] = &arch_lbr,
    [LBR_AMD_PAIR] = &amd_last_branch, [LBR_AMD_V2] = &amd_lbr_v2,
};

void recorder_reset(struct cpu *cpu)
{
    cpu->lbr.depth = x86.lbr_depth;
}

enum msr_result recorder_msr(struct cpu *cpu, struct msr_access *access)
{
    enum msr_result result = x86.lbr ? recorders[x86.lbr]->msr(cpu, access) : MSR_UNKNOWN;

    return faults.active && result != MSR_UNKNOWN ? MSR_FAULT : result;
}

bool recorder_is_recording(const struct cpu *cpu)
{
    return x86.lbr && recorders[x86.lbr]->is_enabled(cpu) && !(cpu->global_status & STATUS_LBR_FRZ);
}

uint32_t recorder_record(struct cpu *cpu, const struct branch *branch)
{
    struct branch recorded = *branch;

    if (stays_empty.active || (drops_far.active && (branch->signals & SIG_FAR)))
        return 0;
    recorded.to += wrong_target.active;
    return recorders[x86.lbr]->record(cpu, &recorded) ? SIG_LBR_INSERT : 0;
}

void recorder_switch_off(struct cpu *cpu)
{
    cpu->debugctl &= ~DEBUGCTL_LBR;
    if (x86.lbr == LBR_ARCH)
        cpu->lbr.control &= ~LBR_CTL_LBREN;
}

struct lbr_entry recorder_entry(const struct cpu *cpu, unsigned age)
{
    if (!x86.lbr || age >= cpu->lbr.depth)
        return (struct lbr_entry){0};
    return cpu->lbr.entries[(cpu->lbr.top - age) & (cpu->lbr.depth - 1)];
}
