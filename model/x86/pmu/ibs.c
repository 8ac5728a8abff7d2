#include "model/x86/pmu/ibs.h"

#include "model/x86/pmu/pmi.h"

enum {
    IBS_FETCH_CTL = 0x30,
    IBS_FETCH_LIN_AD,
    IBS_FETCH_PHYS_AD,
    IBS_OP_CTL,
    IBS_OP_RIP,
    IBS_OP_DATA,
    IBS_OP_DATA2,
    IBS_OP_DATA3,
    IBS_DC_LIN_AD,
    IBS_DC_PHYS_AD,
    IBS_CTL,
    IBS_BR_TARGET,
    IC_IBS_EXTD_CTL,
};
#define FIRST_MSR 0xc0011000

#define HAS_L3_MISS_FILTER BIT64(11)
#define HAS_LATENCY_FILTER BIT64(12)
#define CTL_OFFSET_VALID BIT64(8)
#define LVT_MASKED 0x10000U

#define MAX_COUNT_LOW BITS64(15, 0)
#define FETCH_COUNT BITS64(31, 16)
#define FETCH_RESULTS (BITS64(47, 32) | BITS64(56, 50) | BIT64(58) | BITS64(61, 60))
#define FETCH_EN BIT64(48)
#define FETCH_VAL BIT64(49)
#define FETCH_COMP BIT64(50)
#define FETCH_RAND_EN BIT64(57)
#define FETCH_L3_MISS_ONLY BIT64(59)

#define OP_L3_MISS_ONLY BIT64(16)
#define OP_EN BIT64(17)
#define OP_VAL BIT64(18)
#define OP_CNT_CTL BIT64(19)
#define OP_MAX_COUNT_HIGH BITS64(26, 20)
#define OP_COUNT BITS64(58, 32)
#define OP_LATENCY_THRESHOLD BITS64(62, 59)
#define OP_LATENCY_EN BIT64(63)

#define DATA_RETURN BIT64(34)
#define DATA_TAKEN BIT64(35)
#define DATA_MISPREDICTED BIT64(36)
#define DATA_BRANCH BIT64(37)
#define DATA_RIP_INVALID BIT64(38)
#define DATA2_FROM_DRAM 3
#define DATA3_LOAD BIT64(0)
#define DATA3_STORE BIT64(1)
#define DATA3_DC_MISS BIT64(7)
#define DATA3_LINEAR_VALID BIT64(17)
#define DATA3_L2_MISS BIT64(20)

/* All invented. */
#define L2_LATENCY 14
#define LEAST_MEMORY_LATENCY 100
#define MOST_MEMORY_LATENCY 600
#define INVALID_RIP_ODDS 64

#define AMD "amd-*"

MODEL_DEFECT(faults, "amd-ibs-faults", AMD, "IBS is advertised and its registers fault");
MODEL_DEFECT(no_samples, "amd-ibs-no-samples", AMD, "IBS op sampling never sets IbsOpVal");
MODEL_DEFECT(next_rip, "amd-ibs-next-rip", AMD,
             "IbsOpRip is the instruction after the one that the sample describes");
MODEL_DEFECT(rip_inside, "amd-ibs-rip-inside", AMD, "IbsOpRip is one byte into its instruction");
MODEL_DEFECT(stale_target, "amd-ibs-stale-target", AMD, "IbsBrTarget keeps its first value");
MODEL_DEFECT(overwrites, "amd-ibs-overwrites", AMD, "IBS goes on sampling while IbsOpVal is set");
MODEL_DEFECT(not_random, "amd-ibs-not-random", AMD, "IbsOpCurCnt is 0 after every sample");
MODEL_DEFECT(narrow_period, "amd-ibs-narrow-period", AMD,
             "The upper seven bits of IbsOpMaxCnt have no effect");
MODEL_DEFECT_WITH(always_cycles, "amd-ibs-always-cycles", AMD, "retire-width=4",
                  "IBS counts cycles whatever IbsOpCntCtl says");
MODEL_DEFECT(wrong_entry, "amd-ibs-wrong-lvt", AMD,
             "IbsCtl names another extended LVT entry than the one that IBS uses");
MODEL_DEFECT(l3_filter_ignored, "amd-ibs-l3-filter-ignored", "amd-zen4",
             "IbsOpL3MissOnly and IbsFetchL3MissOnly have no effect");
MODEL_DEFECT(latency_ignored, "amd-ibs-latency-ignored", "amd-zen5",
             "The load latency threshold of IBS has no effect");
MODEL_DEFECT(fetch_zero, "amd-ibs-fetch-address-zero", AMD, "IbsFetchLinAd is always 0");

void ibs_reset(struct cpu *cpu)
{
    cpu->ibs.random = random_stream(model_config.seed, cpu->index, "ibs");
    for (unsigned i = 0; i < EXTENDED_LVT_ENTRIES; i++)
        cpu->ibs.extended_lvt[i] = LVT_MASKED;
}

static bool op_runs(const struct ibs_state *ibs)
{
    return (ibs->op.control & (OP_EN | (overwrites.active ? 0 : OP_VAL))) == OP_EN;
}

static bool fetch_runs(const struct ibs_state *ibs)
{
    return (ibs->fetch.control & (FETCH_EN | FETCH_VAL)) == FETCH_EN;
}

static uint64_t op_period(const struct ibs_state *ibs)
{
    return (ibs->op.control & MAX_COUNT_LOW) << 4 |
           (narrow_period.active ? 0 : ibs->op.control & OP_MAX_COUNT_HIGH);
}

static uint64_t fetch_period(const struct ibs_state *ibs)
{
    return (ibs->fetch.control & MAX_COUNT_LOW) << 4;
}

/* The address of a tagged instruction is needed, so the one before it takes the slow path too. */
static uint64_t headroom_of(const struct ibs_counter *counter, uint64_t period)
{
    return counter->tagged || counter->count + 2 >= period ? 0 : period - counter->count - 2;
}

uint64_t ibs_headroom(const struct cpu *cpu)
{
    const struct ibs_state *ibs = &cpu->ibs;

    return smaller(op_runs(ibs) ? headroom_of(&ibs->op, op_period(ibs)) : NEVER,
                   fetch_runs(ibs) ? headroom_of(&ibs->fetch, fetch_period(ibs)) : NEVER);
}

static void advance(struct ibs_counter *counter, uint64_t amount, uint64_t period)
{
    counter->count += amount;
    counter->tagged |= period && counter->count >= period;
}

void ibs_count(struct cpu *cpu, uint64_t instructions, uint64_t cycles)
{
    struct ibs_state *ibs = &cpu->ibs;

    if (op_runs(ibs))
        advance(&ibs->op,
                (ibs->op.control & OP_CNT_CTL) && !always_cycles.active ? instructions : cycles,
                op_period(ibs));
    if (fetch_runs(ibs))
        advance(&ibs->fetch, instructions, fetch_period(ibs));
}

static uint64_t describe_access(struct ibs_state *ibs, uint32_t signals)
{
    uint64_t latency = signals & SIG_CACHE_MISS
                           ? random_between(&ibs->random, LEAST_MEMORY_LATENCY, MOST_MEMORY_LATENCY)
                           : L2_LATENCY;
    uint64_t data = (signals & SIG_LOAD ? DATA3_LOAD : 0) | (signals & SIG_STORE ? DATA3_STORE : 0);

    if (!data)
        return 0;
    if (signals & SIG_CACHE_REFERENCE)
        data |= DATA3_DC_MISS | (signals & SIG_LOAD ? latency << 32 : 0);
    return data | DATA3_LINEAR_VALID | (signals & SIG_CACHE_MISS ? DATA3_L2_MISS : 0);
}

static bool passes_filters(uint64_t control, uint32_t signals, uint64_t access)
{
    if ((control & OP_L3_MISS_ONLY) && !(signals & SIG_CACHE_MISS) && !l3_filter_ignored.active)
        return false;
    return !(control & OP_LATENCY_EN) || latency_ignored.active ||
           bit_field(access, 47, 32) > (bit_field(control, 62, 59) + 1) * 128;
}

static uint64_t describe_branch(uint32_t signals)
{
    return (signals & SIG_BRANCH ? DATA_BRANCH : 0) | (signals & SIG_TAKEN ? DATA_TAKEN : 0) |
           (signals & SIG_RETURN ? DATA_RETURN : 0) |
           (signals & SIG_MISPREDICT ? DATA_MISPREDICTED : 0);
}

/* An operation that a filter rejects starts the period afresh, like one that is sampled. */
static void sample_op(struct cpu *cpu, uint32_t signals, uint64_t next_pc)
{
    struct ibs_state *ibs = &cpu->ibs;
    uint64_t access = describe_access(ibs, signals);

    ibs->op.tagged = false;
    ibs->op.count = not_random.active ? 0 : random_next(&ibs->random) & low_bits(7);
    if (no_samples.active || !passes_filters(ibs->op.control, signals, access))
        return;
    ibs->op.control |= OP_VAL;
    ibs->op_rip = (next_rip.active ? next_pc : cpu->running_pc) + rip_inside.active;
    ibs->op_data = describe_branch(signals);
    ibs->op_data2 = signals & SIG_CACHE_MISS ? DATA2_FROM_DRAM : 0;
    ibs->op_data3 = access;
    if (access)
        ibs->data_address = cpu->data_address;
    if ((signals & SIG_TAKEN) && !(stale_target.active && ibs->branch_target))
        ibs->branch_target = next_pc;
    if (model_config.noise && random_one_in(&ibs->random, INVALID_RIP_ODDS)) {
        ibs->op_data |= DATA_RIP_INVALID;
        ibs->op_rip = random_next(&ibs->random) & UINT32_MAX;
    }
    pmi_request_for_sample(cpu);
}

/* No instruction fetch misses a cache. */
static void sample_fetch(struct cpu *cpu)
{
    struct ibs_state *ibs = &cpu->ibs;

    ibs->fetch.tagged = false;
    ibs->fetch.count = 0;
    if ((ibs->fetch.control & FETCH_L3_MISS_ONLY) && !l3_filter_ignored.active)
        return;
    ibs->fetch.control |= FETCH_VAL | FETCH_COMP;
    ibs->fetch_address = fetch_zero.active ? 0 : cpu->running_pc;
    pmi_request_for_sample(cpu);
}

void ibs_retire(struct cpu *cpu, const struct instruction *instruction, uint32_t signals,
                uint64_t next_pc)
{
    struct ibs_state *ibs = &cpu->ibs;

    /* A stall can tag an instruction that began on the fast path. The next one is sampled then. */
    if ((cpu->running_pc & PAGE_OFFSET_MASK) != instruction->offset ||
        cpu->running_pc <= PAGE_OFFSET_MASK)
        return;
    if (ibs->op.tagged)
        sample_op(cpu, signals, next_pc);
    if (ibs->fetch.tagged)
        sample_fetch(cpu);
    ibs->running = op_runs(ibs) || fetch_runs(ibs);
}

static enum msr_result op_control_msr(struct ibs_state *ibs, struct msr_access *access)
{
    uint64_t valid = MAX_COUNT_LOW | OP_EN | OP_VAL | OP_CNT_CTL | OP_MAX_COUNT_HIGH |
                     (x86.ibs & HAS_L3_MISS_FILTER ? OP_L3_MISS_ONLY : 0) |
                     (x86.ibs & HAS_LATENCY_FILTER ? OP_LATENCY_EN | OP_LATENCY_THRESHOLD : 0);

    if (!access->write)
        return msr_read_only(access, ibs->op.control | (ibs->op.count << 32 & OP_COUNT));
    ibs->op = (struct ibs_counter){.control = access->value & valid,
                                   .count = (access->value & OP_COUNT) >> 32};
    return MSR_DONE;
}

static enum msr_result fetch_control_msr(struct cpu *cpu, struct msr_access *access)
{
    struct ibs_counter *fetch = &cpu->ibs.fetch;
    uint64_t valid = MAX_COUNT_LOW | FETCH_EN | FETCH_VAL | FETCH_RAND_EN | FETCH_RESULTS |
                     (x86.ibs & HAS_L3_MISS_FILTER ? FETCH_L3_MISS_ONLY : 0);

    if (!access->write)
        return msr_read_only(access, fetch->control | (fetch->count << 12 & FETCH_COUNT));
    /* Families 16h to 18h take a new count only when the enable bit rises. */
    if (cpu->type->microarchitecture != ZEN2 || !(fetch->control & FETCH_EN))
        fetch->count = (access->value & FETCH_COUNT) >> 12 |
                       (access->value & FETCH_RAND_EN ? random_next(&cpu->ibs.random) & 0xf : 0);
    fetch->control = access->value & valid;
    fetch->tagged = false;
    return MSR_DONE;
}

static enum msr_result access_msr(struct cpu *cpu, struct msr_access *access)
{
    struct ibs_state *ibs = &cpu->ibs;

    switch (access->index - FIRST_MSR) {
    case IBS_FETCH_CTL:
        return fetch_control_msr(cpu, access);
    case IBS_FETCH_LIN_AD:
        return msr_address(access, &ibs->fetch_address);
    case IBS_OP_CTL:
        return op_control_msr(ibs, access);
    case IBS_OP_RIP:
        return msr_address(access, &ibs->op_rip);
    case IBS_OP_DATA:
        return msr_masked(access, &ibs->op_data, BITS64(40, 0));
    case IBS_OP_DATA2:
        return msr_masked(access, &ibs->op_data2, BITS64(7, 0));
    case IBS_OP_DATA3:
        return msr_masked(access, &ibs->op_data3, UINT64_MAX);
    case IBS_DC_LIN_AD:
        return msr_address(access, &ibs->data_address);
    case IBS_BR_TARGET:
        return msr_address(access, &ibs->branch_target);
    case IBS_CTL:
        return msr_read_only(access, CTL_OFFSET_VALID | (IBS_LVT_ENTRY + wrong_entry.active));
    case IBS_FETCH_PHYS_AD: /* no sample marks a physical address as valid */
    case IBS_DC_PHYS_AD:
    case IC_IBS_EXTD_CTL:
        return msr_read_only(access, 0);
    default:
        return MSR_UNKNOWN;
    }
}

enum msr_result ibs_msr(struct cpu *cpu, struct msr_access *access)
{
    enum msr_result result = x86.ibs ? access_msr(cpu, access) : MSR_UNKNOWN;

    cpu->ibs.running = op_runs(&cpu->ibs) || fetch_runs(&cpu->ibs);
    return faults.active && result != MSR_UNKNOWN ? MSR_FAULT : result;
}
