/*
 * Intel's model-specific LBR, from Nehalem on. CPUID says nothing of it, and a hypervisor may pass
 * on the format in IA32_PERF_CAPABILITIES without the registers, so they are tried one by one.
 */
#include "arch/fault.h"
#include "lib/string.h"
#include "pmu/environment.h"
#include "pmu/intel/lbr.h"

#define MSR_LBR_SELECT 0x1c8
#define MSR_LASTBRANCH_TOS 0x1c9
#define MSR_LASTBRANCH_0_FROM_IP 0x680
#define MSR_LASTBRANCH_0_TO_IP 0x6c0
#define MSR_LBR_INFO_0 0xdc0

#define LBR_SELECT_EN_CALLSTACK BIT(9)
#define CPUID_7_EBX_HLE_OR_RTM (BIT(4) | BIT(11))
#define PROBE_ADDRESS 0x1234

/* IA32_PERF_CAPABILITIES[5:0] */
enum {
    FORMAT_LIP = 1,
    FORMAT_EIP,
    FORMAT_EIP_FLAGS,
    FORMAT_EIP_FLAGS_TSX,
    FORMAT_EIP_INFO,
    FORMAT_LIP_FLAGS_CYCLES,
    FORMAT_LIP_INFO,
    FORMATS
};

/* The bits of FROM_IP and TO_IP that hold an address. */
static const struct layout {
    uint8_t depth_at_most, from_width, to_width;
    bool has_info;
} layouts[FORMATS] = {
    [FORMAT_LIP] = {16, 64, 64, false},       [FORMAT_EIP] = {16, 64, 64, false},
    [FORMAT_EIP_FLAGS] = {16, 63, 64, false}, [FORMAT_EIP_FLAGS_TSX] = {16, 61, 64, false},
    [FORMAT_EIP_INFO] = {32, 64, 64, true},   [FORMAT_LIP_FLAGS_CYCLES] = {32, 63, 48, false},
    [FORMAT_LIP_INFO] = {32, 64, 64, true},
};

enum {
    SAVED_DEBUGCTL,
    SAVED_SELECT
};

/* The format bounds the search, because unrelated registers follow a stack of 16. */
static struct phrase find_depth(struct recorder *recorder)
{
    struct phrase problem = lbr_try_register(MSR_LASTBRANCH_TOS, 3);
    uint32_t found = 0;

    while (!problem.text[0] && found < layouts[recorder->format].depth_at_most) {
        problem = lbr_try_register(MSR_LASTBRANCH_0_TO_IP + found, PROBE_ADDRESS);
        found += !problem.text[0];
    }
    recorder->depth = found >= 4 && count_bits(found) == 1 ? found : 0;
    return problem;
}

static void find_features(struct recorder *recorder)
{
    uint64_t calls = lbr_select_for(
        &(struct branch_filter){.levels = level_bit(LEVEL_USER), .call_stack = true});
    struct phrase problem = lbr_try_register(MSR_LBR_SELECT, calls);

    recorder->features = RECORDER_WRITABLE;
    if (problem.text[0])
        format(recorder->missing, sizeof(recorder->missing), "MSR_LBR_SELECT, but %s",
               problem.text);
    else
        recorder->features |= RECORDER_TYPE_FILTER | RECORDER_LEVEL_FILTER;
    if (recorder->format >= FORMAT_EIP_FLAGS_TSX &&
        !lbr_try_register(MSR_LBR_SELECT, calls | LBR_SELECT_EN_CALLSTACK).text[0])
        recorder->features |= RECORDER_CALL_STACK;
    if (recorder->format >= FORMAT_EIP_INFO)
        recorder->features |= RECORDER_CYCLES;
    intel_lbr_find_freeze(recorder);
}

static bool is_xen_guest(const struct pmu *pmu)
{
    struct environment environment = {0};

    environment_read(pmu, &environment);
    return !strcmp(environment.hypervisor.text, "XenVMMXenVMM");
}

static bool legacy_probe(struct recorder *recorder)
{
    struct phrase problem;
    uint64_t debugctl;

    if (recorder->pmu->driver != &intel_driver || intel_has_arch_lbr())
        return false;
    recorder->format = field(recorder->pmu->capabilities, 5, 0);
    if (!recorder->format || recorder->format >= FORMATS) {
        format(recorder->description, sizeof(recorder->description),
               "CPUID offers no Architectural LBR, and IA32_PERF_CAPABILITIES (0x%lx) names no "
               "64-bit LBR format",
               recorder->pmu->capabilities);
        return false;
    }
    debugctl = msr_read(IA32_DEBUGCTL);
    if (debugctl & DEBUGCTL_LBR)
        msr_write(IA32_DEBUGCTL, debugctl & ~DEBUGCTL_LBR);
    problem = find_depth(recorder);
    /* Xen hands the registers over once the enable bit has been set, or else ends the guest. */
    if (!recorder->depth && recorder->pmu->risky) {
        lbr_try_register(IA32_DEBUGCTL, debugctl | DEBUGCTL_LBR);
        problem = find_depth(recorder);
    }
    if (recorder->depth)
        find_features(recorder);
    msr_write(IA32_DEBUGCTL, debugctl);
    if (!recorder->depth) {
        recorder->withheld = !recorder->pmu->risky && is_xen_guest(recorder->pmu);
        recorder->broken = !recorder->withheld;
        access_faulted(NULL);
        format(recorder->description, sizeof(recorder->description),
               "IA32_PERF_CAPABILITIES names LBR format %u, but %s", recorder->format,
               recorder->withheld ? "Xen hides it until it is enabled, which needs the option risky"
                                  : problem.text);
        return false;
    }
    recorder->boundary = BOUNDARY_BY_TARGET;
    format(recorder->description, sizeof(recorder->description), "Intel LBR format %u",
           recorder->format);
    return true;
}

static void legacy_save(struct recorder *recorder)
{
    recorder->saved_controls[SAVED_DEBUGCTL] = msr_read(IA32_DEBUGCTL);
    lbr_set_debugctl(false);
    if (recorder->features & RECORDER_TYPE_FILTER)
        recorder->saved_controls[SAVED_SELECT] = msr_read(MSR_LBR_SELECT);
}

static void legacy_restore(struct recorder *recorder)
{
    recorder_load(recorder, &recorder->saved_stack);
    if (recorder->features & RECORDER_TYPE_FILTER)
        msr_write(MSR_LBR_SELECT, recorder->saved_controls[SAVED_SELECT]);
    msr_write(IA32_DEBUGCTL, recorder->saved_controls[SAVED_DEBUGCTL]);
}

static void legacy_configure(struct recorder *recorder, const struct branch_filter *filter)
{
    uint64_t debugctl = intel_lbr_thaw(recorder, filter->freeze);

    if (recorder->features & RECORDER_TYPE_FILTER)
        msr_write(MSR_LBR_SELECT,
                  lbr_select_for(filter) | (filter->call_stack ? LBR_SELECT_EN_CALLSTACK : 0));
    recorder->toggle = (struct toggle){IA32_DEBUGCTL, debugctl | DEBUGCTL_LBR, debugctl};
}

static void legacy_read(const struct recorder *recorder, struct branch_stack *stack)
{
    const struct layout *layout = &layouts[recorder->format];
    uint32_t top = (uint32_t)msr_read(MSR_LASTBRANCH_TOS);

    for (uint32_t age = 0; age < recorder->depth; age++) {
        uint32_t index = (top - age) & (recorder->depth - 1);
        uint64_t from = msr_read(MSR_LASTBRANCH_0_FROM_IP + index);
        struct branch_record *record;
        uint64_t to;

        if (!from)
            return;
        to = msr_read(MSR_LASTBRANCH_0_TO_IP + index);
        record = branch_stack_add(stack, lbr_address(from, layout->from_width),
                                  lbr_address(to, layout->to_width));
        record->raw[0] = from;
        record->raw[1] = to;
        record->raw[2] = layout->has_info ? msr_read(MSR_LBR_INFO_0 + index) : 0;
        record->cycles = layout->has_info ? LBR_INFO_CYC_CNT(record->raw[2]) : field(to, 63, 48);
        record->has_cycles = recorder->features & RECORDER_CYCLES;
    }
}

static void write_entry(const struct layout *layout, uint32_t index, uint64_t from, uint64_t to,
                        uint64_t info)
{
    msr_write(MSR_LASTBRANCH_0_FROM_IP + index, from);
    msr_write(MSR_LASTBRANCH_0_TO_IP + index, to);
    if (layout->has_info)
        msr_write(MSR_LBR_INFO_0 + index, info);
}

static void legacy_invalidate(const struct recorder *recorder)
{
    for (uint32_t index = 0; index < recorder->depth; index++)
        write_entry(&layouts[recorder->format], index, 0, 0, 0);
    msr_write(MSR_LASTBRANCH_TOS, 0);
}

static void legacy_load(const struct recorder *recorder, const struct branch_stack *stack)
{
    const struct layout *layout = &layouts[recorder->format];
    uint32_t from_width = layout->from_width;

    /* HSM182, BDM127: without TSX, its two flags read 0 but must be written as the sign. */
    if (recorder->format == FORMAT_EIP_FLAGS_TSX && !(cpuid(7, 0).ebx & CPUID_7_EBX_HLE_OR_RTM))
        from_width = layouts[FORMAT_EIP_FLAGS].from_width;
    for (uint32_t at = 0; at < stack->count; at++) {
        const struct branch_record *record = &stack->records[at];

        write_entry(layout, (at + 1) & (recorder->depth - 1),
                    lbr_with_address(record->raw[0], record->source, from_width),
                    lbr_with_address(record->raw[1], record->target, layout->to_width),
                    record->raw[2]);
    }
    msr_write(MSR_LASTBRANCH_TOS, stack->count & (recorder->depth - 1));
}

static struct phrase legacy_describe(const struct recorder *recorder)
{
    uint64_t debugctl = recorder->toggle.open;

    if (!(recorder->features & RECORDER_TYPE_FILTER))
        return phrase("IA32_DEBUGCTL=0x%lx", debugctl);
    return phrase("IA32_DEBUGCTL=0x%lx, MSR_LBR_SELECT=0x%lx", debugctl, msr_read(MSR_LBR_SELECT));
}

static const struct recorder_driver legacy_lbr_driver = {
    .probe = legacy_probe,
    .save = legacy_save,
    .restore = legacy_restore,
    .configure = legacy_configure,
    .write_toggle = lbr_write_toggle,
    .read = legacy_read,
    .invalidate = legacy_invalidate,
    .load = legacy_load,
    .describe_control = legacy_describe,
};

RECORDER_DRIVER(legacy_lbr_driver);
