/* AMD's LbrExtV2 stack, and the one pair of registers that older cores have instead. */
#include "pmu/x86/lbr.h"

#include "arch/fault.h"
#include "pmu/amd/amd.h"

#define LAST_BRANCH_FROM_IP 0x1db
#define LAST_BRANCH_TO_IP 0x1dc
#define LAST_BRANCH_STACK_SELECT 0xc000010e
/* These two alternate, newest first. */
#define LAST_BRANCH_STACK_FROM_IP 0xc0010300
#define LAST_BRANCH_STACK_TO_IP 0xc0010301

#define DEBUG_EXTN_CTL_LBRV2EN BIT(6)
#define GLOBAL_STATUS_LBRS_FROZEN BIT(58)
#define TO_IP_RESERVED BIT(61)
#define TO_IP_SPEC BIT(62)
#define TO_IP_VALID BIT(63)
/* With their sign extension. */
#define FROM_IP_WIDTH 63
#define TO_IP_WIDTH 61
#define BRANCH_IP_WIDTH 58

enum {
    SAVED_DEBUGCTL,
    SAVED_EXTN_CTL,
    SAVED_SELECT
};

static bool has_stack(void)
{
    return cpuid(0x80000022, 0).eax & CPUID_80000022_EAX_LBR_STACK;
}

static bool stack_probe(struct recorder *recorder)
{
    struct cpuid leaf = cpuid(0x80000022, 0);

    if (recorder->pmu->driver != &amd_driver || !has_stack())
        return false;
    format(recorder->description, sizeof(recorder->description), "AMD LbrExtV2");
    recorder->depth = field(leaf.ebx, 9, 4);
    if (!recorder->depth) {
        format_append(recorder->description, sizeof(recorder->description),
                      " is advertised, but CPUID leaf 0x80000022 (EBX=0x%x) gives it no entries",
                      leaf.ebx);
        recorder->broken = true;
        return false;
    }
    recorder->boundary = BOUNDARY_BY_TARGET;
    recorder->features = RECORDER_WRITABLE | RECORDER_TYPE_FILTER | RECORDER_LEVEL_FILTER;
    if (leaf.eax & CPUID_80000022_EAX_LBR_AND_PMC_FREEZE &&
        recorder->pmu->version == AMD_PERF_MON_V2)
        recorder->features |= RECORDER_FREEZES;
    return true;
}

static void stack_save(struct recorder *recorder)
{
    recorder->saved_controls[SAVED_DEBUGCTL] = msr_read(LBR_DEBUGCTL);
    recorder->saved_controls[SAVED_EXTN_CTL] = msr_read(AMD_DEBUG_EXTN_CTL);
    recorder->saved_controls[SAVED_SELECT] = msr_read(LAST_BRANCH_STACK_SELECT);
    msr_write(AMD_DEBUG_EXTN_CTL,
              recorder->saved_controls[SAVED_EXTN_CTL] & ~DEBUG_EXTN_CTL_LBRV2EN);
}

static void stack_restore(struct recorder *recorder)
{
    recorder_load(recorder, &recorder->saved_stack);
    msr_write(LAST_BRANCH_STACK_SELECT, recorder->saved_controls[SAVED_SELECT]);
    msr_write(LBR_DEBUGCTL, recorder->saved_controls[SAVED_DEBUGCTL]);
    msr_write(AMD_DEBUG_EXTN_CTL, recorder->saved_controls[SAVED_EXTN_CTL]);
}

static void stack_configure(struct recorder *recorder, const struct branch_filter *filter)
{
    uint64_t control = recorder->saved_controls[SAVED_EXTN_CTL] & ~DEBUG_EXTN_CTL_LBRV2EN;
    bool freezes = recorder->features & RECORDER_FREEZES;

    msr_write(AMD_DEBUG_EXTN_CTL, control);
    msr_write(LAST_BRANCH_STACK_SELECT, lbr_select_for(filter));
    /* Without DebugCtl.LBR a branch may fuse with the instruction before, and take its address. */
    msr_write(LBR_DEBUGCTL, lbr_set_debugctl(freezes && filter->freeze) | DEBUGCTL_LBR);
    if (freezes)
        msr_write(AMD_GLOBAL_STATUS_CLR, GLOBAL_STATUS_LBRS_FROZEN);
    recorder->toggle =
        (struct toggle){AMD_DEBUG_EXTN_CTL, control | DEBUG_EXTN_CTL_LBRV2EN, control};
}

static void stack_read(const struct recorder *recorder, struct branch_stack *stack)
{
    for (uint32_t age = 0; age < recorder->depth; age++) {
        uint64_t to = msr_read(LAST_BRANCH_STACK_TO_IP + 2 * age);
        struct branch_record *record;
        uint64_t from;

        if (!(to & (TO_IP_VALID | TO_IP_SPEC)))
            continue;
        /* A branch on a wrong path; or, by erratum 1452, no branch at all. */
        if (!(to & TO_IP_VALID) || to & TO_IP_RESERVED) {
            stack->discarded++;
            continue;
        }
        from = msr_read(LAST_BRANCH_STACK_FROM_IP + 2 * age);
        record = branch_stack_add(stack, lbr_address(from, BRANCH_IP_WIDTH),
                                  lbr_address(to, BRANCH_IP_WIDTH));
        record->raw[0] = from;
        record->raw[1] = to;
    }
}

static void stack_invalidate(const struct recorder *recorder)
{
    for (uint32_t offset = 0; offset < 2 * recorder->depth; offset++)
        msr_write(LAST_BRANCH_STACK_FROM_IP + offset, 0);
}

static void stack_load(const struct recorder *recorder, const struct branch_stack *stack)
{
    (void)recorder;
    for (uint32_t age = 0; age < stack->count; age++) {
        const struct branch_record *record = &stack->records[stack->count - 1 - age];

        msr_write(LAST_BRANCH_STACK_FROM_IP + 2 * age,
                  lbr_with_address(record->raw[0], record->source, FROM_IP_WIDTH));
        msr_write(LAST_BRANCH_STACK_TO_IP + 2 * age,
                  lbr_with_address(record->raw[1], record->target, TO_IP_WIDTH));
    }
}

static struct phrase stack_describe(const struct recorder *recorder)
{
    return phrase("DebugExtnCtl=0x%lx, LastBranchStackSelect=0x%lx, DebugCtl=0x%lx",
                  recorder->toggle.open, msr_read(LAST_BRANCH_STACK_SELECT),
                  msr_read(LBR_DEBUGCTL));
}

static const struct recorder_driver stack_driver = {
    .probe = stack_probe,
    .save = stack_save,
    .restore = stack_restore,
    .configure = stack_configure,
    .write_toggle = lbr_write_toggle,
    .read = stack_read,
    .invalidate = stack_invalidate,
    .load = stack_load,
    .describe_control = stack_describe,
};

RECORDER_DRIVER(stack_driver);

/* Nothing advertises the pair, and a hypervisor without LBR virtualisation leaves it at zero. */
static bool pair_probe(struct recorder *recorder)
{
    uint64_t debugctl;
    struct fault fault;
    uint64_t target;

    if (recorder->pmu->driver != &amd_driver || has_stack())
        return false;
    debugctl = msr_read(LBR_DEBUGCTL);
    recorder->saved_controls[SAVED_DEBUGCTL] = debugctl;
    target = msr_read(LAST_BRANCH_TO_IP);
    if (!target) {
        msr_write(LBR_DEBUGCTL, debugctl | DEBUGCTL_LBR);
        lbr_set_debugctl(false);
        target = msr_read(LAST_BRANCH_TO_IP);
        msr_write(LBR_DEBUGCTL, debugctl);
    }
    if (access_faulted(&fault)) {
        format(recorder->description, sizeof(recorder->description),
               "CPUID offers no LbrExtV2, and %s", fault_describe(&fault).text);
        return false;
    }
    recorder->depth = 1;
    format(recorder->description, sizeof(recorder->description), "%s",
           target ? "AMD's last-branch pair"
                  : "CPUID offers no LbrExtV2, and LastBranchToIP stays 0 with DebugCtl.LBR set");
    return target != 0;
}

static void pair_save(struct recorder *recorder)
{
    msr_write(LBR_DEBUGCTL, recorder->saved_controls[SAVED_DEBUGCTL] & ~DEBUGCTL_LBR);
}

/* The pair itself is read-only. */
static void pair_restore(struct recorder *recorder)
{
    msr_write(LBR_DEBUGCTL, recorder->saved_controls[SAVED_DEBUGCTL]);
}

static void pair_configure(struct recorder *recorder, const struct branch_filter *filter)
{
    uint64_t debugctl = lbr_set_debugctl(false);

    (void)filter;
    recorder->toggle = (struct toggle){LBR_DEBUGCTL, debugctl | DEBUGCTL_LBR, debugctl};
}

static void pair_read(const struct recorder *recorder, struct branch_stack *stack)
{
    uint64_t from = msr_read(LAST_BRANCH_FROM_IP);
    uint64_t to = msr_read(LAST_BRANCH_TO_IP);
    struct branch_record *record;

    (void)recorder;
    if (!from && !to)
        return;
    record = branch_stack_add(stack, lbr_address(from, BRANCH_IP_WIDTH),
                              lbr_address(to, BRANCH_IP_WIDTH));
    record->raw[0] = from;
    record->raw[1] = to;
}

static struct phrase pair_describe(const struct recorder *recorder)
{
    return phrase("DebugCtl=0x%lx", recorder->toggle.open);
}

static const struct recorder_driver pair_driver = {
    .probe = pair_probe,
    .save = pair_save,
    .restore = pair_restore,
    .configure = pair_configure,
    .write_toggle = lbr_write_toggle,
    .read = pair_read,
    .describe_control = pair_describe,
};

RECORDER_DRIVER(pair_driver);
