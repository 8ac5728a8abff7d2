#include "model/x86/cpu/msr.h"

#define LINEAR_ADDRESS_BITS 57

MODEL_DEFECT(reserved_accepted, "intel-reserved-accepted", "intel-*",
             "Reserved bits of the control registers can be set");
MODEL_DEFECT(read_only_accepted, "x86-read-only-writable", "intel-* amd-zen4",
             "A write to a read-only register does not fault");
MODEL_DEFECT(status_sticks, "x86-status-not-clearing", "intel-* amd-zen4",
             "The status bit of general counter 1 cannot be cleared");
MODEL_DEFECT(status_clears_all, "x86-status-clears-all", "intel-* amd-zen4",
             "Clearing one status bit clears them all");
MODEL_DEFECT(debugctl_narrow, "x86-debugctl-truncated", EVERY_X86,
             "The upper half of a write to DEBUGCTL is dropped unchecked");
MODEL_DEFECT(freeze_faults, "x86-freeze-faults", "intel-* amd-zen4",
             "Setting the bit that freezes the counters on a PMI raises #GP");

enum msr_result msr_masked(struct msr_access *access, uint64_t *stored, uint64_t valid)
{
    if (access->write)
        *stored = access->value & valid;
    else
        access->value = *stored;
    return MSR_DONE;
}

enum msr_result msr_checked(struct msr_access *access, uint64_t *stored, uint64_t valid)
{
    if (access->write && (access->value & ~valid) && !reserved_accepted.active)
        return MSR_FAULT;
    return msr_masked(access, stored, UINT64_MAX);
}

enum msr_result msr_address(struct msr_access *access, uint64_t *stored)
{
    if (access->write && sign_extend(access->value, LINEAR_ADDRESS_BITS) != access->value)
        return MSR_FAULT;
    return msr_masked(access, stored, UINT64_MAX);
}

enum msr_result msr_read_only(struct msr_access *access, uint64_t value)
{
    if (access->write)
        return read_only_accepted.active ? MSR_DONE : MSR_FAULT;
    access->value = value;
    return MSR_DONE;
}

enum msr_result msr_change_status(struct cpu *cpu, struct msr_access *access, bool set)
{
    uint64_t bits = access->value;

    if (!access->write) {
        access->value = 0;
    } else if (set) {
        cpu->global_status |= bits;
    } else {
        if (status_clears_all.active && bits)
            bits = UINT64_MAX;
        cpu->global_status &= ~bits | (status_sticks.active ? BIT64(1) : 0);
    }
    return MSR_DONE;
}

enum msr_result msr_debugctl(struct cpu *cpu, struct msr_access *access, uint64_t valid)
{
    if (freeze_faults.active || x86.freeze_refused)
        valid &= ~DEBUGCTL_FREEZE_PERFMON_ON_PMI;
    if (debugctl_narrow.active)
        access->value &= UINT32_MAX;
    return msr_checked(access, &cpu->debugctl, valid);
}
