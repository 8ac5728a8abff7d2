/* Finds the part of the PMU that owns an MSR. */
#include "model/x86/lbr/recorder.h"
#include "model/x86/pmu/ibs.h"
#include "model/x86/pmu/order_defects.h"
#include "model/x86/pmu/pebs.h"

MODEL_DEFECT(absent_accepted, "x86-absent-msr-reads-zero", "intel-* amd-*",
             "PMU registers that do not exist read 0 and ignore writes");
MODEL_DEFECT(ctrl_reset_clear, "kvm-global-ctrl-reset", "intel-* amd-zen4",
             "The global control register resets to 0");

/* Every PMU register of either vendor. QEMU would read those that a profile lacks as 0. */
static const struct {
    uint32_t first, last;
} pmu_ranges[] = {
    {0x34, 0x34},
    {0x40, 0x47},
    {0x60, 0x67},
    {0xc1, 0xcc},
    {0x186, 0x197},
    {0x1a6, 0x1a7},
    {0x1c8, 0x1c9},
    {0x1db, 0x1de},
    {0x1e0, 0x1e0},
    {0x309, 0x318},
    {0x329, 0x329},
    {0x345, 0x345},
    {0x38d, 0x392},
    {0x3f1, 0x3f7},
    {0x4c1, 0x4cf},
    {0x600, 0x600},
    {0x680, 0x6df},
    {0xdc0, 0xdff},
    {0x1200, 0x123f},
    {0x14ce, 0x14cf},
    {0x1500, 0x153f},
    {0x1600, 0x163f},
    {0x1900, 0x19ff},
    {0xc000010e, 0xc000010f},
    {0xc0000300, 0xc0000303},
    {0xc0010000, 0xc0010007},
    {0xc0010200, 0xc001021f},
    {0xc0010240, 0xc001025f},
    {0xc0010300, 0xc001037f},
    {0xc0011030, 0xc001103f},
};

void msr_reset(struct cpu *cpu)
{
    if (ctrl_reset_clear.active)
        cpu->global_ctrl = 0;
    if (x86.vendor == VENDOR_INTEL)
        intel_reset(cpu);
    else
        ibs_reset(cpu);
}

static enum msr_result absent_msr(const struct msr_access *access)
{
    for (size_t i = 0; i < COUNT_OF(pmu_ranges); i++) {
        if (access->index >= pmu_ranges[i].first && access->index <= pmu_ranges[i].last)
            return absent_accepted.active ? MSR_DONE : MSR_FAULT;
    }
    return MSR_UNKNOWN;
}

static enum msr_result ask_owner(struct cpu *cpu, struct msr_access *access)
{
    enum msr_result result =
        x86.vendor == VENDOR_INTEL ? intel_msr(cpu, access) : amd_msr(cpu, access);

    if (result == MSR_UNKNOWN)
        result = pebs_msr(cpu, access);
    if (result == MSR_UNKNOWN)
        result = ibs_msr(cpu, access);
    if (result == MSR_UNKNOWN)
        result = recorder_msr(cpu, access);
    return result == MSR_UNKNOWN ? absent_msr(access) : result;
}

enum msr_result msr_access(struct cpu *cpu, struct msr_access *access)
{
    struct order_snapshot before;
    enum msr_result result;

    if (!access->write || !order_defects_active())
        return ask_owner(cpu, access);
    order_defects_before(cpu, &before);
    result = ask_owner(cpu, access);
    if (result == MSR_DONE)
        order_defects_after(cpu, &before);
    return result;
}
