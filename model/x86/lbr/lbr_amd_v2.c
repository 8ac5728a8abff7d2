/* AMD's LbrExtV2. Entry 0 is always the newest. The older last-branch pair is still there. */
#include "model/x86/cpu/noise.h"
#include "model/x86/lbr/recorder.h"

#define LBR_SELECT 0xc000010e
#define DEBUG_EXTN_CTL 0xc000010f
#define LAST_BRANCH_STACK_FROM_IP_0 0xc0010300

#define DEBUG_EXTN_CTL_LBRS BIT64(6)
#define FROM_ADDRESS BITS64(62, 0)
#define FROM_MISPREDICT BIT64(63)
#define TO_ADDRESS BITS64(60, 0)
#define TO_RESERVED BIT64(61)
#define TO_VALID BIT64(63)

static enum msr_result access_msr(struct cpu *cpu, struct msr_access *access)
{
    uint32_t age = (access->index - LAST_BRANCH_STACK_FROM_IP_0) / 2;

    if (access->index == LBR_SELECT)
        return msr_masked(access, &cpu->lbr.select, BITS64(8, 0));
    if (access->index == DEBUG_EXTN_CTL)
        return msr_masked(access, &cpu->lbr.control, DEBUG_EXTN_CTL_LBRS);
    if (age < cpu->lbr.depth) {
        struct lbr_entry *entry = ring_entry(cpu, age);

        return msr_masked(access, access->index % 2 ? &entry->to : &entry->from, UINT64_MAX);
    }
    return amd_last_branch.msr(cpu, access);
}

static bool is_enabled(const struct cpu *cpu)
{
    return (cpu->lbr.control & DEBUG_EXTN_CTL_LBRS) || amd_last_branch.is_enabled(cpu);
}

static bool record(struct cpu *cpu, const struct branch *branch)
{
    uint64_t mispredicted = branch->signals & SIG_MISPREDICT ? FROM_MISPREDICT : 0;
    uint64_t to = (branch->to & TO_ADDRESS) | TO_VALID;

    if (amd_last_branch.is_enabled(cpu))
        amd_last_branch.record(cpu, branch);
    if (!(cpu->lbr.control & DEBUG_EXTN_CTL_LBRS) || lbr_select_suppresses(cpu->lbr.select, branch))
        return false;
    ring_push(cpu,
              (struct lbr_entry){.from = (branch->from & FROM_ADDRESS) | mispredicted, .to = to});
    if (noise_records_non_branch(cpu))
        ring_push(cpu,
                  (struct lbr_entry){.from = branch->to & FROM_ADDRESS, .to = to | TO_RESERVED});
    return true;
}

const struct recorder amd_lbr_v2 = {access_msr, is_enabled, record};
