/* Intel's model-specific LBR, in formats 1 to 7. Haswell has format 4 and Skylake format 5. */
#include "model/x86/lbr/recorder.h"

#define MSR_LBR_SELECT 0x1c8
#define MSR_LASTBRANCH_TOS 0x1c9
#define MSR_LASTBRANCH_0_FROM_IP 0x680
#define MSR_LASTBRANCH_0_TO_IP 0x6c0
#define MSR_LBR_INFO_0 0xdc0

#define LBR_SELECT_EN_CALLSTACK BIT64(9)
#define FROM_TSX_FLAGS BITS64(62, 61)
#define FORMAT_WITH_TSX_FLAGS 4
#define FORMAT_CYCLES_IN_TO 6
#define TO_CYCLES_SHIFT 48
#define LBR_INFO_VALID (BITS64(63, 61) | BITS64(15, 0))

#define LEGACY_PROFILES "intel-haswell intel-skylake"

MODEL_DEFECT(select_missing, "xen-lbr-select-missing", LEGACY_PROFILES, "MSR_LBR_SELECT faults");
MODEL_DEFECT(stays_empty, "kvm-lbr-no-callstack", LEGACY_PROFILES,
             "The LBR is advertised and records nothing");

static bool has_info(void)
{
    return x86.lbr_format == 5 || x86.lbr_format == 7;
}

static bool has_flags_in_from(void)
{
    return x86.lbr_format >= 3 && !has_info();
}

/* No profile has TSX, so format 4's flags for it read 0, yet must be written as the sign. */
static uint64_t with_flags(uint64_t address, uint64_t mispredicted)
{
    uint64_t cleared = x86.lbr_format == FORMAT_WITH_TSX_FLAGS ? FROM_TSX_FLAGS : 0;

    return (address & ~(LBR_INFO_MISPRED | cleared)) | mispredicted;
}

static enum msr_result from_msr(struct msr_access *access, uint64_t *from)
{
    if (!access->write || !has_flags_in_from())
        return msr_address(access, from);

    struct msr_access plain = {access->index, true, sign_extend(access->value, 63)};
    enum msr_result result = msr_address(&plain, from);

    if (result == MSR_DONE)
        *from = with_flags(*from, access->value & LBR_INFO_MISPRED);
    return result;
}

static enum msr_result access_msr(struct cpu *cpu, struct msr_access *access)
{
    struct lbr_state *lbr = &cpu->lbr;
    uint32_t index = access->index;

    if (index == MSR_LBR_SELECT)
        return select_missing.active ? MSR_FAULT : msr_checked(access, &lbr->select, BITS64(9, 0));
    if (index == MSR_LASTBRANCH_TOS)
        return msr_masked(access, &lbr->top, lbr->depth - 1);
    if (index - MSR_LASTBRANCH_0_FROM_IP < lbr->depth)
        return from_msr(access, &lbr->entries[index - MSR_LASTBRANCH_0_FROM_IP].from);
    if (index - MSR_LASTBRANCH_0_TO_IP < lbr->depth) {
        uint64_t *to = &lbr->entries[index - MSR_LASTBRANCH_0_TO_IP].to;

        return x86.lbr_format == FORMAT_CYCLES_IN_TO ? msr_masked(access, to, UINT64_MAX)
                                                     : msr_address(access, to);
    }
    if (index - MSR_LBR_INFO_0 < lbr->depth && has_info())
        return msr_masked(access, &lbr->entries[index - MSR_LBR_INFO_0].info, LBR_INFO_VALID);
    return last_event_msr(cpu, access);
}

static bool is_enabled(const struct cpu *cpu)
{
    return cpu->debugctl & DEBUGCTL_LBR;
}

static bool record(struct cpu *cpu, const struct branch *branch)
{
    bool call_stack = cpu->lbr.select & LBR_SELECT_EN_CALLSTACK;
    uint64_t mispredicted = branch->signals & SIG_MISPREDICT ? LBR_INFO_MISPRED : 0;
    struct lbr_entry entry = {.from = branch->from, .to = branch->to};

    track_last_branch(cpu, branch);
    if (stays_empty.active || lbr_select_suppresses(cpu->lbr.select, branch))
        return false;
    if (call_stack && (branch->signals & SIG_RETURN)) {
        ring_pop(cpu);
        return false;
    }
    if (call_stack && (branch->signals & SIG_REL_CALL) && branch->is_zero_length)
        return false;
    if (has_flags_in_from())
        entry.from = with_flags(entry.from, mispredicted);
    if (x86.lbr_format == FORMAT_CYCLES_IN_TO)
        entry.to = (entry.to & low_bits(TO_CYCLES_SHIFT)) | ring_elapsed_cycles(cpu)
                                                                << TO_CYCLES_SHIFT;
    if (has_info())
        entry.info = mispredicted | ring_elapsed_cycles(cpu);
    ring_push(cpu, entry);
    return true;
}

const struct recorder legacy_lbr = {access_msr, is_enabled, record};
