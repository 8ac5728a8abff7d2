/* AMD's single last-branch pair. It has no filters, and its registers are read-only. */
#include "model/x86/lbr/recorder.h"

#define LAST_BRANCH_FROM_IP 0x1db
#define LAST_BRANCH_TO_IP 0x1dc

static enum msr_result access_msr(struct cpu *cpu, struct msr_access *access)
{
    if (access->index == LAST_BRANCH_FROM_IP)
        return msr_read_only(access, cpu->lbr.last_branch.from);
    if (access->index == LAST_BRANCH_TO_IP)
        return msr_read_only(access, cpu->lbr.last_branch.to);
    return last_event_msr(cpu, access);
}

static bool is_enabled(const struct cpu *cpu)
{
    return cpu->debugctl & DEBUGCTL_LBR;
}

static bool record(struct cpu *cpu, const struct branch *branch)
{
    track_last_branch(cpu, branch);
    return true;
}

const struct recorder amd_last_branch = {access_msr, is_enabled, record};
