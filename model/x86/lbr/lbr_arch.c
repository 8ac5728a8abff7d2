/* Intel's Architectural LBR. Entry 0 is always the newest. */
#include <string.h>

#include "model/x86/lbr/recorder.h"

#define IA32_LER_INFO 0x1e0
#define IA32_LBR_0_INFO 0x1200
#define IA32_LBR_CTL 0x14ce
#define IA32_LBR_DEPTH 0x14cf
#define IA32_LBR_0_FROM_IP 0x1500
#define IA32_LBR_0_TO_IP 0x1600

#define LBR_CTL_LBREN BIT64(0)
#define LBR_CTL_OS BIT64(1)
#define LBR_CTL_USR BIT64(2)
#define LBR_CTL_CALL_STACK BIT64(3)
#define LBR_CTL_VALID (BITS64(3, 0) | BITS64(22, 16))
#define LBR_INFO_CYC_CNT_VALID BIT64(60)
#define LBR_INFO_BR_TYPE_SHIFT 56
#define LBR_INFO_VALID (BITS64(63, 56) | (x86.lbr_logging ? BITS64(39, 32) : 0) | BITS64(15, 0))
#define LBR_INFO_COUNTS_SHIFT 32
#define MOST_LOGGED 3

#define ARCH_PROFILES "intel-sapphirerapids intel-hybrid"

MODEL_DEFECT(leaks_source, "intel-lbr-leaks-source", ARCH_PROFILES,
             "A branch out of a ring that is not recorded keeps its source address");
MODEL_DEFECT(logs_nothing, "intel-lbr-logs-nothing", "intel-pantherlake",
             "LBR event logging is advertised, and every count in a record is 0");
MODEL_DEFECT(depth_keeps, "intel-lbr-depth-keeps", ARCH_PROFILES,
             "Writing IA32_LBR_DEPTH does not clear the entries");

static const struct {
    uint32_t signal;
    uint8_t enable_bit; /* in IA32_LBR_CTL */
    uint8_t type;       /* BR_TYPE */
} kinds[] = {
    {SIG_COND_TAKEN, 16, 0}, {SIG_REL_JUMP, 17, 2}, {SIG_IND_JUMP, 18, 1}, {SIG_REL_CALL, 19, 4},
    {SIG_IND_CALL, 20, 3},   {SIG_RETURN, 21, 5},   {SIG_FAR, 22, 8},
};

static enum msr_result depth_msr(struct lbr_state *lbr, struct msr_access *access)
{
    uint64_t depth = access->value;

    if (!access->write)
        return msr_read_only(access, lbr->depth);
    if (depth < 8 || depth > x86.lbr_depth || (depth & (depth - 1)))
        return MSR_FAULT;
    lbr->depth = depth;
    if (!depth_keeps.active)
        memset(lbr->entries, 0, sizeof(lbr->entries));
    return MSR_DONE;
}

static enum msr_result access_msr(struct cpu *cpu, struct msr_access *access)
{
    struct lbr_state *lbr = &cpu->lbr;
    uint32_t index = access->index;

    if (index == IA32_LBR_CTL)
        return msr_checked(access, &lbr->control, LBR_CTL_VALID);
    if (index == IA32_LBR_DEPTH)
        return depth_msr(lbr, access);
    if (index - IA32_LBR_0_FROM_IP < lbr->depth)
        return msr_address(access, &ring_entry(cpu, index - IA32_LBR_0_FROM_IP)->from);
    if (index - IA32_LBR_0_TO_IP < lbr->depth)
        return msr_address(access, &ring_entry(cpu, index - IA32_LBR_0_TO_IP)->to);
    if (index - IA32_LBR_0_INFO < lbr->depth)
        return msr_masked(access, &ring_entry(cpu, index - IA32_LBR_0_INFO)->info, LBR_INFO_VALID);
    if (index == IA32_LER_INFO)
        return msr_masked(access, &lbr->last_event.info, LBR_INFO_VALID);
    return last_event_msr(cpu, access);
}

static bool is_enabled(const struct cpu *cpu)
{
    return cpu->lbr.control & LBR_CTL_LBREN;
}

static bool records_cpl(const struct cpu *cpu, unsigned cpl)
{
    return cpu->lbr.control & (cpl ? LBR_CTL_USR : LBR_CTL_OS);
}

static uint64_t logged_events(struct cpu *cpu)
{
    uint64_t counts = 0;

    for (unsigned i = 0; x86.lbr_logging && i < LOGGING_COUNTERS; i++) {
        struct counter *counter = &cpu->general[i];

        if ((counter->select & EVTSEL_LOG_IN_LBR) && !logs_nothing.active)
            counts |= smaller((counter->value - counter->logged) & low_bits(x86.width), MOST_LOGGED)
                      << 2 * i;
        counter->logged = counter->value;
    }
    return counts << LBR_INFO_COUNTS_SHIFT;
}

static bool record(struct cpu *cpu, const struct branch *branch)
{
    bool call_stack = cpu->lbr.control & LBR_CTL_CALL_STACK;
    unsigned kind = 0;

    while (!(branch->signals & kinds[kind].signal))
        kind++;
    if (branch->is_event)
        cpu->lbr.last_event = *ring_entry(cpu, 0);
    if (!records_cpl(cpu, branch->to_cpl) || !(cpu->lbr.control & BIT64(kinds[kind].enable_bit)))
        return false;
    if (call_stack && (branch->signals & SIG_RETURN)) {
        ring_pop(cpu);
        return false;
    }
    if (call_stack && (branch->signals & SIG_REL_CALL) && branch->is_zero_length)
        return false;

    const struct lbr_entry entry = {
        /* A source in a ring that is not recorded is hidden. */
        .from =
            records_cpl(cpu, branch->from_cpl) || leaks_source.active ? branch->from : UINT64_MAX,
        .to = branch->to,
        .info = (branch->signals & SIG_MISPREDICT ? LBR_INFO_MISPRED : 0) | LBR_INFO_CYC_CNT_VALID |
                (uint64_t)kinds[kind].type << LBR_INFO_BR_TYPE_SHIFT | logged_events(cpu) |
                ring_elapsed_cycles(cpu),
    };

    ring_push(cpu, entry);
    return true;
}

const struct recorder arch_lbr = {access_msr, is_enabled, record};
