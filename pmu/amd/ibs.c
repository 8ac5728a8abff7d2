/* An op sample is in registers, and the counter waits for as long as that is valid. */
#include "pmu/amd/ibs.h"

#include "arch/fault.h"
#include "arch/x86_64/apic.h"

#define IBS_OP_RIP 0xc0011034
#define IBS_OP_DATA 0xc0011035
#define IBS_DC_LIN_AD 0xc0011038
#define IBS_BR_TARGET 0xc001103b

#define CPUID_80000001_ECX_IBS BIT(10)
#define IBS_CAPABILITIES_VALID BIT(0)
#define IBS_CTL_LVT_OFFSET(control) field(control, 3, 0)
#define IBS_CTL_LVT_OFFSET_VALID BIT(8)

#define IBS_OP_MAX_CNT_LOW UINT64_C(0xffff)
#define IBS_OP_MAX_CNT_HIGH (UINT64_C(0x7f) << 20)

#define IBS_DATA_BRN_TAKEN BIT(35)
#define IBS_DATA_BRN_RET BIT(37)
#define IBS_DATA_RIP_INVALID BIT(38)
#define IBS_DATA3_LIN_ADDR_VALID BIT(17)

#define MIN_PERIOD 256
/* IbsOpRip, the three IbsOpData and the two addresses. */
#define SAMPLE_SIZE (6 * sizeof(uint64_t))

struct ibs_state ibs;

static uint64_t max_count; /* as IbsOpCtl has it */
static struct {
    uint64_t op_control, fetch_control;
    uint32_t lvt;
} saved;

/* From ibs_sled.S: writes IbsOpCtl and runs on. */
void ibs_write_and_slide(uint64_t control);
extern const struct sled ibs_sled;

static uint32_t capabilities(void)
{
    uint32_t offered = cpuid(0x8000001b, 0).eax;

    return offered & IBS_CAPABILITIES_VALID ? offered : IBS_HAS_FETCH | IBS_HAS_OP;
}

static bool ibs_probe(struct sampling_unit *unit)
{
    if (unit->pmu->driver != &amd_driver)
        return false;
    if (!(cpuid(0x80000001, 0).ecx & CPUID_80000001_ECX_IBS) || !(capabilities() & IBS_HAS_OP)) {
        unit->description = phrase("CPUID offers no IBS");
        return false;
    }
    /* The first revisions of family 10h count only cycles, which say nothing of a workload. */
    if (!(capabilities() & IBS_HAS_OP_COUNTING)) {
        unit->withheld = "ibs";
        unit->description = phrase("this IBS cannot count operations");
        return false;
    }
    unit->description = phrase("AMD IBS");
    msr_read(IBS_CTL);
    msr_write(IBS_OP_CTL, msr_read(IBS_OP_CTL));
    return true;
}

void ibs_start(void)
{
    msr_write(IBS_OP_CTL, msr_read(IBS_OP_CTL) | max_count | IBS_OP_EN);
}

void ibs_stop(const struct sampling_unit *unit)
{
    uint64_t control = msr_read(IBS_OP_CTL);

    if (pmu_erratum(unit->pmu, SYMPTOM_IBS_INTERRUPT_STICKS)) {
        control &= ~IBS_OP_MAX_CNT_LOW;
        msr_write(IBS_OP_CTL, control);
    }
    msr_write(IBS_OP_CTL, control & ~IBS_OP_EN);
}

static bool ibs_open(struct sampling_unit *unit)
{
    uint64_t control = msr_read(IBS_CTL);

    ibs = (struct ibs_state){.capabilities = capabilities(),
                             .has_lvt = control & IBS_CTL_LVT_OFFSET_VALID &&
                                        cpu_current()->state->apic_usable,
                             .options = IBS_OP_CNT_CTL};
    if (ibs.has_lvt)
        saved.lvt = extended_lvt_claim(IBS_CTL_LVT_OFFSET(control));
    saved.op_control = msr_read(IBS_OP_CTL);
    if (ibs.capabilities & IBS_HAS_FETCH) {
        saved.fetch_control = msr_read(IBS_FETCH_CTL);
        msr_write(IBS_FETCH_CTL, 0);
    }
    ibs_stop(unit);
    unit->features = SAMPLING_NAMES_INSTRUCTION | SAMPLING_DESCRIBES_OPERATION |
                     SAMPLING_FIXED_SIZE | SAMPLING_COUNTS_OPERATIONS |
                     (ibs.capabilities & IBS_HAS_CURRENT_COUNT ? SAMPLING_RANDOMISES : 0);
    unit->instructions = (struct pmu_event){
        .name = "instructions", .meaning = EVENT_INSTRUCTIONS, .counters = BIT(0)};
    unit->branches = (struct pmu_event){.name = "branches", .meaning = EVENT_BRANCHES};
    unit->min_period = MIN_PERIOD;
    unit->period_step = IBS_PERIOD_STEP;
    unit->most_records = 1;
    unit->record_size = SAMPLE_SIZE;
    return true;
}

static void ibs_close(struct sampling_unit *unit)
{
    ibs_stop(unit);
    if (ibs.has_lvt)
        extended_lvt_release(saved.lvt);
    msr_write(IBS_OP_CTL, saved.op_control);
    if (ibs.capabilities & IBS_HAS_FETCH)
        msr_write(IBS_FETCH_CTL, saved.fetch_control);
}

static void ibs_program(struct sampling_unit *unit)
{
    ibs_stop(unit);
}

/* The hardware leaves random low bits in the count after each sample, for software to keep. */
static uint64_t ibs_rearm(struct sampling_unit *unit, uint64_t period)
{
    uint64_t count = unit->setup.randomised ? IBS_OP_CUR_CNT(msr_read(IBS_OP_CTL)) &
                                                  low_bits(IBS_OP_CUR_CNT_RANDOM_BITS)
                                            : 0;

    max_count = (period / IBS_PERIOD_STEP & IBS_OP_MAX_CNT_LOW) | (period & IBS_OP_MAX_CNT_HIGH);
    msr_write(IBS_OP_CTL, ibs.options | max_count | count << 32);
    return count;
}

static void ibs_run(struct sampling_unit *unit, const struct work *work)
{
    trace_work(work);
    trace_add(TRACE_LEVEL, 0, LEVEL_COUNT);
    ibs_start();
    work->run_at_level(work);
    ibs_stop(unit);
}

static uint64_t ibs_run_sled(struct sampling_unit *unit, uint64_t period)
{
    ibs_rearm(unit, period);
    ibs_write_and_slide(msr_read(IBS_OP_CTL) | IBS_OP_EN);
    ibs_stop(unit);
    return period;
}

static uint32_t ibs_count(const struct sampling_unit *unit)
{
    (void)unit;
    return msr_read(IBS_OP_CTL) & IBS_OP_VAL ? 1 : 0;
}

static uint64_t ibs_bytes(const struct sampling_unit *unit)
{
    return ibs_count(unit) * SAMPLE_SIZE;
}

static struct sampling_record ibs_read(const struct sampling_unit *unit, uint32_t number)
{
    uint64_t data = msr_read(IBS_OP_DATA), access = msr_read(IBS_OP_DATA3);
    struct sampling_record record = {.instruction = msr_read(IBS_OP_RIP),
                                     .unusable = ibs.capabilities & IBS_HAS_RIP_INVALID &&
                                                 data & IBS_DATA_RIP_INVALID};

    (void)unit, (void)number;
    if (data & IBS_DATA_BRN_RET) {
        record.kind = data & IBS_DATA_BRN_TAKEN ? OPERATION_TAKEN_BRANCH : OPERATION_UNTAKEN_BRANCH;
        if (data & IBS_DATA_BRN_TAKEN && ibs.capabilities & IBS_HAS_BRANCH_TARGET)
            record.target = msr_read(IBS_BR_TARGET);
    } else if (access & (IBS_DATA3_LOAD | IBS_DATA3_STORE)) {
        record.kind = access & IBS_DATA3_STORE ? OPERATION_STORE : OPERATION_LOAD;
        if (access & IBS_DATA3_LIN_ADDR_VALID)
            record.data_address = msr_read(IBS_DC_LIN_AD);
    }
    return record;
}

static struct phrase ibs_describe(const struct sampling_unit *unit)
{
    (void)unit;
    return phrase("IbsOpCtl=0x%lx, IbsOpData=0x%lx, IbsOpData3=0x%lx", msr_read(IBS_OP_CTL),
                  msr_read(IBS_OP_DATA), msr_read(IBS_OP_DATA3));
}

/* Families 16h to 18h restart the count only when IbsFetchEn rises, so it is cleared first. */
uint64_t ibs_sample_fetch(uint64_t period, uint64_t options, const struct work *work)
{
    uint64_t control = period / IBS_PERIOD_STEP | options;
    uint64_t result;

    msr_write(IBS_FETCH_CTL, control);
    msr_write(IBS_FETCH_CTL, control | IBS_FETCH_EN);
    work->run_at_level(work);
    result = msr_read(IBS_FETCH_CTL);
    msr_write(IBS_FETCH_CTL, result & ~IBS_FETCH_EN);
    return result;
}

static const struct sampling_driver ibs_driver = {
    .probe = ibs_probe,
    .open = ibs_open,
    .close = ibs_close,
    .program = ibs_program,
    .rearm = ibs_rearm,
    .run = ibs_run,
    .run_sled = ibs_run_sled,
    .sled = &ibs_sled,
    .count = ibs_count,
    .bytes = ibs_bytes,
    .read = ibs_read,
    .describe = ibs_describe,
};

SAMPLING_DRIVER(ibs_driver);
