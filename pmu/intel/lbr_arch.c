/* Intel's Architectural LBR, which CPUID leaf 0x1c describes. Entry 0 is the newest. */
#include "arch/fault.h"
#include "pmu/intel/lbr.h"

#define IA32_LBR_0_INFO 0x1200
#define IA32_LBR_CTL 0x14ce
#define IA32_LBR_DEPTH 0x14cf
#define IA32_LBR_0_FROM_IP 0x1500
#define IA32_LBR_0_TO_IP 0x1600

#define LBR_CTL_LBREN BIT(0)
#define LBR_CTL_OS BIT(1)
#define LBR_CTL_USR BIT(2)
#define LBR_CTL_CALL_STACK BIT(3)
#define LBR_CTL_COND BIT(16)
#define LBR_CTL_NEAR_REL_JMP BIT(17)
#define LBR_CTL_NEAR_IND_JMP BIT(18)
#define LBR_CTL_NEAR_REL_CALL BIT(19)
#define LBR_CTL_NEAR_IND_CALL BIT(20)
#define LBR_CTL_NEAR_RET BIT(21)
#define LBR_CTL_OTHER_BRANCH BIT(22)

#define LBR_INFO_BR_TYPE(info) field(info, 59, 56)
#define LBR_INFO_CYC_CNT_VALID BIT(60)
#define BR_TYPE_OTHER_BRANCH 8

#define CPUID_1C_EBX_CPL_FILTERING BIT(0)
#define CPUID_1C_EBX_BRANCH_FILTERING BIT(1)
#define CPUID_1C_EBX_CALL_STACK BIT(2)
/* Leaf 0x1c's ECX is a recorder's `format`. */
#define CPUID_1C_ECX_TIMED BIT(1)
#define CPUID_1C_ECX_BRANCH_TYPE BIT(2)

enum {
    SAVED_DEBUGCTL,
    SAVED_CTL,
    SAVED_DEPTH
};

static bool arch_probe(struct recorder *recorder)
{
    struct cpuid leaf = cpuid(0x1c, 0);
    uint64_t depth;

    if (recorder->pmu->driver != &intel_driver || !intel_has_arch_lbr())
        return false;
    format(recorder->description, sizeof(recorder->description), "Intel Architectural LBR");
    recorder->depths = field(leaf.eax, 7, 0);
    recorder->format = leaf.ecx;
    recorder->boundary = BOUNDARY_BLANKS_SOURCE;
    recorder->features = RECORDER_WRITABLE |
                         (leaf.ebx & CPUID_1C_EBX_CPL_FILTERING ? RECORDER_LEVEL_FILTER : 0) |
                         (leaf.ebx & CPUID_1C_EBX_BRANCH_FILTERING ? RECORDER_TYPE_FILTER : 0) |
                         (leaf.ebx & CPUID_1C_EBX_CALL_STACK ? RECORDER_CALL_STACK : 0) |
                         (leaf.ecx & CPUID_1C_ECX_TIMED ? RECORDER_CYCLES : 0);
    intel_lbr_find_freeze(recorder);
    depth = msr_read(IA32_LBR_DEPTH);
    if (cpu_current()->access_faults)
        return false;
    if (!depth || depth % 8 || depth > RECORDER_MAX_DEPTH ||
        !(recorder->depths & BIT(depth / 8 - 1))) {
        format_append(recorder->description, sizeof(recorder->description),
                      " is advertised, but IA32_LBR_DEPTH reads %lu, which CPUID leaf 0x1c "
                      "(EAX=0x%x) does not offer",
                      depth, leaf.eax);
        recorder->broken = true;
        return false;
    }
    recorder->depth = (uint32_t)depth;
    return true;
}

static void arch_save(struct recorder *recorder)
{
    recorder->saved_controls[SAVED_DEBUGCTL] = msr_read(IA32_DEBUGCTL);
    recorder->saved_controls[SAVED_CTL] = msr_read(IA32_LBR_CTL);
    recorder->saved_controls[SAVED_DEPTH] = recorder->depth;
    msr_write(IA32_LBR_CTL, 0);
}

static void arch_restore(struct recorder *recorder)
{
    recorder->depth = (uint32_t)recorder->saved_controls[SAVED_DEPTH];
    recorder_load(recorder, &recorder->saved_stack);
    msr_write(IA32_DEBUGCTL, recorder->saved_controls[SAVED_DEBUGCTL]);
    msr_write(IA32_LBR_CTL, recorder->saved_controls[SAVED_CTL]);
}

static void arch_configure(struct recorder *recorder, const struct branch_filter *filter)
{
    static const uint64_t bits[BRANCH_TYPES] = {
        [BRANCH_CONDITIONAL] = LBR_CTL_COND,
        [BRANCH_JUMP] = LBR_CTL_NEAR_REL_JMP,
        [BRANCH_INDIRECT_JUMP] = LBR_CTL_NEAR_IND_JMP,
        [BRANCH_CALL] = LBR_CTL_NEAR_REL_CALL,
        [BRANCH_INDIRECT_CALL] = LBR_CTL_NEAR_IND_CALL,
        [BRANCH_RETURN] = LBR_CTL_NEAR_RET,
        [BRANCH_EXCEPTION] = LBR_CTL_OTHER_BRANCH,
        [BRANCH_EXCEPTION_RETURN] = LBR_CTL_OTHER_BRANCH,
    };
    uint64_t control = filter->call_stack ? LBR_CTL_CALL_STACK : 0;

    if (recorder->features & RECORDER_LEVEL_FILTER)
        control |= (filter->levels & level_bit(LEVEL_KERNEL) ? LBR_CTL_OS : 0) |
                   (filter->levels & level_bit(LEVEL_USER) ? LBR_CTL_USR : 0);
    if (recorder->features & RECORDER_TYPE_FILTER) {
        for_each_bit(type, filter->call_stack ? CALL_STACK_BRANCHES : filter->types)
            control |= bits[type];
    }
    msr_write(IA32_LBR_CTL, control);
    intel_lbr_thaw(recorder, filter->freeze);
    recorder->toggle = (struct toggle){IA32_LBR_CTL, control | LBR_CTL_LBREN, control};
}

static uint32_t types_of(uint64_t info)
{
    static const enum branch_type near[] = {BRANCH_CONDITIONAL, BRANCH_INDIRECT_JUMP,
                                            BRANCH_JUMP,        BRANCH_INDIRECT_CALL,
                                            BRANCH_CALL,        BRANCH_RETURN};
    uint32_t type = LBR_INFO_BR_TYPE(info);

    if (type < ARRAY_SIZE(near))
        return BRANCH_BIT(near[type]);
    return type >= BR_TYPE_OTHER_BRANCH ? FAR_BRANCHES : 0;
}

/* A source in an excluded ring reads as all ones, which is BRANCH_BLANK. */
static void arch_read(const struct recorder *recorder, struct branch_stack *stack)
{
    for (uint32_t age = 0; age < recorder->depth; age++) {
        uint64_t from = msr_read(IA32_LBR_0_FROM_IP + age);
        struct branch_record *record;
        uint64_t info;

        if (!from)
            return;
        record = branch_stack_add(stack, from, msr_read(IA32_LBR_0_TO_IP + age));
        info = msr_read(IA32_LBR_0_INFO + age);
        record->raw[0] = from;
        record->raw[1] = record->target;
        record->raw[2] = info;
        record->has_cycles = recorder->features & RECORDER_CYCLES && info & LBR_INFO_CYC_CNT_VALID;
        record->cycles = LBR_INFO_CYC_CNT(info);
        if (recorder->format & CPUID_1C_ECX_BRANCH_TYPE)
            record->types = types_of(info);
    }
}

/* Any write of the depth clears every entry. */
static void arch_invalidate(const struct recorder *recorder)
{
    msr_write(IA32_LBR_DEPTH, recorder->depth);
}

static void arch_resize(struct recorder *recorder, uint32_t depth)
{
    recorder->depth = depth;
    arch_invalidate(recorder);
}

static void arch_load(const struct recorder *recorder, const struct branch_stack *stack)
{
    (void)recorder;
    for (uint32_t age = 0; age < stack->count; age++) {
        const struct branch_record *record = &stack->records[stack->count - 1 - age];

        msr_write(IA32_LBR_0_FROM_IP + age, record->source);
        msr_write(IA32_LBR_0_TO_IP + age, record->target);
        msr_write(IA32_LBR_0_INFO + age, record->raw[2]);
    }
}

static struct phrase arch_describe(const struct recorder *recorder)
{
    return phrase("IA32_LBR_CTL=0x%lx, IA32_LBR_DEPTH=%lu, IA32_DEBUGCTL=0x%lx",
                  recorder->toggle.open, msr_read(IA32_LBR_DEPTH), msr_read(IA32_DEBUGCTL));
}

static const struct recorder_driver arch_lbr_driver = {
    .probe = arch_probe,
    .save = arch_save,
    .restore = arch_restore,
    .configure = arch_configure,
    .write_toggle = lbr_write_toggle,
    .read = arch_read,
    .invalidate = arch_invalidate,
    .load = arch_load,
    .resize = arch_resize,
    .describe_control = arch_describe,
};

RECORDER_DRIVER(arch_lbr_driver);
