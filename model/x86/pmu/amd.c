/* The registers of AMD's core PMU: legacy, PerfCtrCore and PerfMonV2. */
#include "model/x86/cpu/msr.h"
#include "model/x86/cpu/noise.h"
#include "model/x86/pmu/counters.h"
#include "model/x86/pmu/svm.h"

#define PERF_CNTR_GLOBAL_STATUS 0xc0000300
#define PERF_CNTR_GLOBAL_CTL 0xc0000301
#define PERF_CNTR_GLOBAL_STATUS_CLR 0xc0000302
#define PERF_CNTR_GLOBAL_STATUS_SET 0xc0000303
#define PERF_LEGACY_CTL0 0xc0010000
#define PERF_LEGACY_CTR0 0xc0010004
#define PERF_CTL0 0xc0010200
#define LEGACY_COUNTERS 4

#define PERF_CTL_EVENT_HIGH BITS64(35, 32)
#define PERF_CTL_VALID                                                                             \
    ((BITS64(35, 0) & ~(BIT64(19) | BIT64(21))) | PERF_CTL_GUEST_ONLY | PERF_CTL_HOST_ONLY)
/* BTF, and the performance monitor pin controls. */
#define DEBUGCTL_INERT_BITS BITS64(5, 1)
#define STATUS_JUNK (BIT64(8) | BIT64(16))

MODEL_DEFECT(status_set_ignored, "amd-status-set-ignored", "amd-zen4",
             "PerfCntrGlobalStatusSet has no effect");
MODEL_DEFECT(status_junk, "amd-zen4-status-reserved", "amd-zen4",
             "PerfCntrGlobalStatus reads with reserved bits set");
MODEL_DEFECT(high_bits_dropped, "kvm-amd-event-high-bits", "amd-*",
             "Event 0x1xx counts as event 0x0xx");
MODEL_DEFECT(reserved_faults, "kvm-amd-reserved-gp", "amd-*",
             "A PERF_CTL write with reserved bits raises #GP");
MODEL_DEFECT(legacy_misaliased, "amd-legacy-alias-wrong", "amd-*",
             "The legacy registers reach counters 1 to 4 instead of 0 to 3");

static enum msr_result control_msr(struct cpu *cpu, struct msr_access *access,
                                   struct counter *counter)
{
    if (!access->write)
        return msr_read_only(access, counter->select);
    if (reserved_faults.active && (access->value & ~PERF_CTL_VALID))
        return MSR_FAULT;

    uint64_t select = access->value & PERF_CTL_VALID;
    uint64_t high = high_bits_dropped.active ? 0 : (select & PERF_CTL_EVENT_HIGH) >> 24;

    counter_program(cpu, counter, select,
                    event_for_code(cpu->type->microarchitecture, (unsigned)(high | (select & 0xff)),
                                   (unsigned)bit_field(select, 15, 8)));
    return MSR_DONE;
}

static enum msr_result count_msr(struct cpu *cpu, struct msr_access *access,
                                 struct counter *counter)
{
    if (!access->write)
        return msr_read_only(access, counter_read(cpu, counter));
    counter_write(cpu, counter, access->value);
    return MSR_DONE;
}

static enum msr_result global_msr(struct cpu *cpu, struct msr_access *access)
{
    uint64_t status_bits = counters_present(cpu) | STATUS_LBR_FRZ | STATUS_CTR_FRZ;

    switch (access->index) {
    case PERF_CNTR_GLOBAL_STATUS:
        return msr_read_only(access, (cpu->global_status & ~noise_late_flags(cpu)) |
                                         (status_junk.active ? STATUS_JUNK : 0));
    case PERF_CNTR_GLOBAL_CTL:
        return msr_masked(access, &cpu->global_ctrl, counters_present(cpu));
    case PERF_CNTR_GLOBAL_STATUS_CLR:
    case PERF_CNTR_GLOBAL_STATUS_SET:
        access->value &= status_bits;
        if (status_set_ignored.active && access->index == PERF_CNTR_GLOBAL_STATUS_SET)
            access->value = 0;
        return msr_change_status(cpu, access, access->index == PERF_CNTR_GLOBAL_STATUS_SET);
    default:
        return MSR_UNKNOWN;
    }
}

static enum msr_result debugctl_msr(struct cpu *cpu, struct msr_access *access)
{
    uint64_t valid = DEBUGCTL_LBR | DEBUGCTL_INERT_BITS;

    if (x86.lbr == LBR_AMD_V2)
        valid |= DEBUGCTL_FREEZE_LBRS_ON_PMI | DEBUGCTL_FREEZE_PERFMON_ON_PMI;
    if (x86.lbr == LBR_NONE)
        access->value &= ~DEBUGCTL_LBR;
    return msr_debugctl(cpu, access, valid);
}

enum msr_result amd_msr(struct cpu *cpu, struct msr_access *access)
{
    uint64_t legacy = smaller(cpu->type->general_counters, LEGACY_COUNTERS);
    struct counter *first_legacy = &cpu->general[legacy_misaliased.active];
    uint32_t index = access->index;

    if (index - PERF_LEGACY_CTL0 < legacy)
        return control_msr(cpu, access, first_legacy + (index - PERF_LEGACY_CTL0));
    if (index - PERF_LEGACY_CTR0 < legacy)
        return count_msr(cpu, access, first_legacy + (index - PERF_LEGACY_CTR0));
    if (x86.version != AMD_LEGACY && (index - PERF_CTL0) / 2 < cpu->type->general_counters) {
        struct counter *counter = &cpu->general[(index - PERF_CTL0) / 2];

        return index % 2 ? count_msr(cpu, access, counter) : control_msr(cpu, access, counter);
    }
    if (index == IA32_DEBUGCTL)
        return debugctl_msr(cpu, access);
    return x86.version == AMD_PERFMON_V2 ? global_msr(cpu, access) : MSR_UNKNOWN;
}
