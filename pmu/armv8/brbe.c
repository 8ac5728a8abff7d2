/* Arm's Branch Record Buffer Extension. Record 0 is the newest. */
#include "arch/aarch64/state.h"
#include "pmu/recorder.h"

#define BRBCR_EL1 S2_1_C9_C0_0
#define BRBCR_EL2 S2_4_C9_C0_0
#define BRBCR_EL12 S2_5_C9_C0_0
#define BRBFCR_EL1 S2_1_C9_C0_1
#define BRBINFINJ_EL1 S2_1_C9_C1_0
#define BRBSRCINJ_EL1 S2_1_C9_C1_1
#define BRBTGTINJ_EL1 S2_1_C9_C1_2
#define BRBIDR0_EL1 S2_1_C9_C2_0
#define BRB_IALL "sys #1, C7, C2, #4"
#define BRB_INJ "sys #1, C7, C2, #5"

#define BRBCR_E0BRE BIT(0)
#define BRBCR_EXBRE BIT(1) /* E1BRE or E2BRE */
#define BRBCR_CC BIT(3)
#define BRBCR_MPRED BIT(4)
#define BRBCR_TS_VIRTUAL BIT(5)
#define BRBCR_FZP BIT(8)
#define BRBCR_ERTN BIT(22)
#define BRBCR_EXCEPTION BIT(23)

#define BRBFCR_PAUSED BIT(7)
#define BRBFCR_ENI BIT(16)
#define BRBFCR_DIRECT BIT(17)
#define BRBFCR_INDIRECT BIT(18)
#define BRBFCR_RTN BIT(19)
#define BRBFCR_INDCALL BIT(20)
#define BRBFCR_DIRCALL BIT(21)
#define BRBFCR_CONDDIR BIT(22)
#define BRBFCR_BANK(bank) ((uint64_t)(bank) << 28)

#define BRBINF_VALID_TARGET BIT(0)
#define BRBINF_VALID_SOURCE BIT(1)
#define BRBINF_EL(info) field(info, 7, 6)
#define BRBINF_TYPE(info) field(info, 13, 8)
#define BRBINF_CCU BIT(46)
#define TYPE_FIRST_EXCEPTION 0x20

#define RECORDS_PER_BANK 32
#define RECORDS_AT_MOST 64
/* Beyond the 20 bits of the cycle counter; all ones says that it overflowed. */
#define CC_EXPONENT_AT_MOST 32

enum {
    SAVED_BRBFCR,
    SAVED_BRBCR_EL1,
    SAVED_BRBCR_EL2
};

/* BRBSRCn_EL1, BRBTGTn_EL1 and BRBINFn_EL1 of the selected bank. */
void brbe_read_record(uint32_t number, uint64_t raw[3]);

static bool brbe_probe(struct recorder *recorder)
{
    uint64_t id;

    if (!field(sysreg_read(ID_AA64DFR0_EL1), 55, 52)) {
        format(recorder->description, sizeof(recorder->description), "ID_AA64DFR0_EL1.BRBE is 0");
        return false;
    }
    if (pmu_awaits_firmware(recorder->pmu)) {
        format(recorder->description, sizeof(recorder->description),
               "firmware may trap BRBE and never return, so only the last cases use it");
        return false;
    }
    format(recorder->description, sizeof(recorder->description), "Arm BRBE");
    id = sysreg_read(BRBIDR0_EL1);
    if (cpu_current()->access_faults)
        return false;
    recorder->depth = field(id, 7, 0);
    recorder->broken = recorder->depth < 8 || recorder->depth > RECORDS_AT_MOST ||
                       count_bits(recorder->depth) != 1;
    if (recorder->broken || field(id, 11, 8)) {
        recorder->withheld = !recorder->broken;
        format_append(recorder->description, sizeof(recorder->description),
                      " is advertised, but BRBIDR0_EL1 (0x%lx) gives an unknown %s", id,
                      recorder->broken ? "number of records" : "record format");
        return false;
    }
    recorder->boundary = BOUNDARY_BLANKS_EITHER;
    recorder->features = RECORDER_TYPE_FILTER | RECORDER_LEVEL_FILTER | RECORDER_SPLITS_FAR |
                         RECORDER_INVERTS | RECORDER_FREEZES | RECORDER_WRITABLE | RECORDER_CYCLES |
                         RECORDER_MARKS_GAPS;
    return true;
}

static uint64_t brbcr_el2_read(void)
{
    return cpu_level() == LEVEL_HYP ? sysreg_read(BRBCR_EL2) : 0;
}

static void brbcr_write(uint64_t el1, uint64_t el2)
{
    el1_write(BRBCR, el1);
    if (cpu_level() == LEVEL_HYP)
        sysreg_write(BRBCR_EL2, el2);
}

/* The first barrier lets earlier branches reach the buffer. */
static void brbe_write_toggle(const struct recorder *recorder, uint64_t value)
{
    (void)recorder;
    __asm__ volatile("isb");
    sysreg_write(BRBFCR_EL1, value);
}

static void brbe_save(struct recorder *recorder)
{
    recorder->saved_controls[SAVED_BRBFCR] = sysreg_read(BRBFCR_EL1);
    recorder->saved_controls[SAVED_BRBCR_EL1] = el1_read(BRBCR);
    recorder->saved_controls[SAVED_BRBCR_EL2] = brbcr_el2_read();
    brbcr_write(BRBCR_TS_VIRTUAL, 0);
    sysreg_write(BRBFCR_EL1, BRBFCR_PAUSED);
}

static void brbe_restore(struct recorder *recorder)
{
    recorder_load(recorder, &recorder->saved_stack);
    brbcr_write(recorder->saved_controls[SAVED_BRBCR_EL1],
                recorder->saved_controls[SAVED_BRBCR_EL2]);
    sysreg_write(BRBFCR_EL1, recorder->saved_controls[SAVED_BRBFCR]);
}

/* HCR_EL2.TGE is clear, so BRBCR_EL1 governs EL0. Cycle counts need both registers' consent. */
static void brbe_configure(struct recorder *recorder, const struct branch_filter *filter)
{
    static const uint64_t bits[BRANCH_TYPES] = {
        [BRANCH_CONDITIONAL] = BRBFCR_CONDDIR,    [BRANCH_JUMP] = BRBFCR_DIRECT,
        [BRANCH_INDIRECT_JUMP] = BRBFCR_INDIRECT, [BRANCH_CALL] = BRBFCR_DIRCALL,
        [BRANCH_INDIRECT_CALL] = BRBFCR_INDCALL,  [BRANCH_RETURN] = BRBFCR_RTN,
    };
    uint64_t types = filter->inverted ? BRBFCR_ENI : 0;
    uint64_t both = BRBCR_CC | BRBCR_MPRED |
                    (filter->types & BRANCH_BIT(BRANCH_EXCEPTION) ? BRBCR_EXCEPTION : 0) |
                    (filter->types & BRANCH_BIT(BRANCH_EXCEPTION_RETURN) ? BRBCR_ERTN : 0);

    for_each_bit(type, filter->types)
        types |= bits[type];
    recorder->toggle = (struct toggle){.open = types, .close = types | BRBFCR_PAUSED};
    recorder_stop(recorder);
    brbcr_write(both | BRBCR_TS_VIRTUAL | (filter->freeze ? BRBCR_FZP : 0) |
                    (filter->levels & level_bit(LEVEL_USER) ? BRBCR_E0BRE : 0) |
                    (filter->levels & level_bit(LEVEL_KERNEL) ? BRBCR_EXBRE : 0),
                both | (filter->levels & level_bit(LEVEL_HYP) ? BRBCR_EXBRE : 0));
}

static uint32_t types_of(uint64_t info)
{
    static const uint32_t types[] = {
        [0] = BRANCH_BIT(BRANCH_JUMP),        [1] = BRANCH_BIT(BRANCH_INDIRECT_JUMP),
        [2] = BRANCH_BIT(BRANCH_CALL),        [3] = BRANCH_BIT(BRANCH_INDIRECT_CALL),
        [5] = BRANCH_BIT(BRANCH_RETURN),      [7] = BRANCH_BIT(BRANCH_EXCEPTION_RETURN),
        [8] = BRANCH_BIT(BRANCH_CONDITIONAL),
    };
    uint32_t type = BRBINF_TYPE(info);

    if (type < ARRAY_SIZE(types))
        return types[type];
    return type >= TYPE_FIRST_EXCEPTION ? BRANCH_BIT(BRANCH_EXCEPTION) : 0;
}

static uint64_t cycles_of(uint64_t info)
{
    uint64_t mantissa = field(info, 39, 32);
    uint32_t exponent = MIN(field(info, 45, 40), CC_EXPONENT_AT_MOST);

    return exponent ? (mantissa | BIT(8)) << (exponent - 1) : mantissa;
}

/* An invalid half has to read as zero. One that does not is passed on, for the case to see. */
static void add_record(struct branch_stack *stack, const uint64_t raw[3])
{
    uint64_t info = raw[2];
    struct branch_record *record =
        branch_stack_add(stack, info & BRBINF_VALID_SOURCE || raw[0] ? raw[0] : BRANCH_BLANK,
                         info & BRBINF_VALID_TARGET || raw[1] ? raw[1] : BRANCH_BLANK);

    for (uint32_t at = 0; at < ARRAY_SIZE(record->raw); at++)
        record->raw[at] = raw[at];
    record->types = types_of(info);
    record->has_cycles = !(info & BRBINF_CCU);
    record->cycles = cycles_of(info);
    if (info & BRBINF_VALID_TARGET)
        record->target_levels = level_bit((enum level)BRBINF_EL(info));
}

static void brbe_read(const struct recorder *recorder, struct branch_stack *stack)
{
    uint64_t control = sysreg_read(BRBFCR_EL1) & ~BRBFCR_BANK(3);

    for (uint32_t age = 0; age < recorder->depth; age++) {
        uint64_t raw[3];

        if (age % RECORDS_PER_BANK == 0)
            sysreg_write(BRBFCR_EL1, control | BRBFCR_BANK(age / RECORDS_PER_BANK));
        brbe_read_record(age % RECORDS_PER_BANK, raw);
        if (!(raw[2] & (BRBINF_VALID_SOURCE | BRBINF_VALID_TARGET)))
            break;
        if (types_of(raw[2]) != BRANCH_BIT(BRANCH_JUMP) || raw[1] != raw[0] + 4) {
            add_record(stack, raw);
            continue;
        }
        /* A core may record ISB as a jump to the next instruction, which then bears a gap's mark.
         */
        stack->discarded++;
        if (stack->count && raw[2] & BRBINF_CCU)
            stack->records[stack->count - 1].has_cycles = false;
    }
    sysreg_write(BRBFCR_EL1, control);
}

static void brbe_invalidate(const struct recorder *recorder)
{
    (void)recorder;
    __asm__ volatile("isb; " BRB_IALL "; isb" ::: "memory");
}

/* Injecting is defined only where recording is prohibited; being paused is not enough. */
static void brbe_load(const struct recorder *recorder, const struct branch_stack *stack)
{
    uint64_t el1 = el1_read(BRBCR);
    uint64_t el2 = brbcr_el2_read();

    (void)recorder;
    brbcr_write(el1 & ~BRBCR_EXBRE, el2 & ~BRBCR_EXBRE);
    for (uint32_t at = 0; at < stack->count; at++) {
        const struct branch_record *record = &stack->records[at];
        uint64_t info = record->raw[2];

        sysreg_write(BRBINFINJ_EL1, info);
        sysreg_write(BRBSRCINJ_EL1, info & BRBINF_VALID_SOURCE ? record->source : 0);
        sysreg_write(BRBTGTINJ_EL1, info & BRBINF_VALID_TARGET ? record->target : 0);
        __asm__ volatile(BRB_INJ "; isb" ::: "memory");
    }
    brbcr_write(el1, el2);
}

static struct phrase brbe_describe(const struct recorder *recorder)
{
    struct phrase text =
        phrase("BRBFCR_EL1=0x%lx, BRBCR_EL1=0x%lx", recorder->toggle.open, el1_read(BRBCR));

    if (cpu_level() == LEVEL_HYP)
        format_append(text.text, sizeof(text.text), ", BRBCR_EL2=0x%lx", brbcr_el2_read());
    return text;
}

static const struct recorder_driver brbe_driver = {
    .probe = brbe_probe,
    .save = brbe_save,
    .restore = brbe_restore,
    .configure = brbe_configure,
    .write_toggle = brbe_write_toggle,
    .read = brbe_read,
    .invalidate = brbe_invalidate,
    .load = brbe_load,
    .describe_control = brbe_describe,
};

RECORDER_DRIVER(brbe_driver);
