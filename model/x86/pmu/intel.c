/* The registers of Intel's architectural PMU, versions 1 to 6. */
#include <stdlib.h>

#include "model/x86/cpu/msr.h"
#include "model/x86/cpu/noise.h"
#include "model/x86/pmu/counters.h"
#include "model/x86/pmu/metrics.h"
#include "model/x86/pmu/pebs_arch.h"
#include "model/x86/pmu/pmi.h"

#define MSR_SMI_COUNT 0x34
#define IA32_PMC0 0xc1
#define IA32_PERFEVTSEL0 0x186
#define MSR_OFFCORE_RSP_0 0x1a6
#define MSR_OFFCORE_RSP_1 0x1a7
#define IA32_FIXED_CTR0 0x309
#define IA32_PERF_CAPABILITIES 0x345
#define IA32_FIXED_CTR_CTRL 0x38d
#define IA32_PERF_GLOBAL_STATUS 0x38e
#define IA32_PERF_GLOBAL_CTRL 0x38f
#define IA32_PERF_GLOBAL_STATUS_RESET 0x390
#define IA32_PERF_GLOBAL_STATUS_SET 0x391
#define IA32_PERF_GLOBAL_INUSE 0x392
#define MSR_PEBS_LD_LAT 0x3f6
#define MSR_PEBS_FRONTEND 0x3f7
#define IA32_A_PMC0 0x4c1
#define IA32_PMC_GP0_CTR 0x1900
#define IA32_PMC_FX0_CTR 0x1980
#define ALIAS_STRIDE 4
#define LEGACY_MSR_COUNTERS 8

#define FIXED_CTRL_OS BIT64(0)
#define FIXED_CTRL_USR BIT64(1)
#define FIXED_CTRL_ANY BIT64(2)
#define FIXED_CTRL_PMI BIT64(3)
#define FIXED_CTRL_ADAPTIVE BIT64(32)
#define FIXED_CTRL_STRIDE 4

#define CAPABILITY_PEBS_TRAP BIT64(6)
#define CAPABILITY_PEBS_ARCH_REGS BIT64(7)
#define CAPABILITY_SMM_FREEZE BIT64(12)
#define CAPABILITY_FW_WRITE BIT64(13)
#define CAPABILITY_PEBS_BASELINE BIT64(14)
#define CAPABILITY_PERF_METRICS BIT64(15)

#define DEBUGCTL_BTF BIT64(1)
#define DEBUGCTL_UNCORE_PMI BIT64(13)
#define STATUS_ASCI BIT64(60)
#define STATUS_OVF_UNCORE BIT64(61)
#define INUSE_PMI BIT64(63)

MODEL_DEFECT(false_pmi, "kvm-negative-write-false-pmi", "intel-*",
             "After a negative write to IA32_PMCx, the next emulated instruction raises a PMI");
MODEL_DEFECT(fixed2_runs_on, "kvm-fixed2-wont-stop", "intel-*",
             "Clearing its field of IA32_FIXED_CTR_CTRL does not stop fixed counter 2");
MODEL_DEFECT(firmware_counts, "bios-owns-fixed", "intel-*",
             "Fixed counters 1 and 2 are running when firmware hands over");
MODEL_DEFECT_WITH(lbr_bit_kills, "xen-spr-lbr-crash", "intel-sapphirerapids", "+risky",
                  "Setting IA32_DEBUGCTL.LBR ends the virtual machine");
MODEL_DEFECT_WITH(lbr_bit_sticks, "intel-debugctl-lbr-sticks", "intel-sapphirerapids", "+risky",
                  "IA32_DEBUGCTL.LBR keeps its value beside Architectural LBR");
MODEL_DEFECT(no_sign_extension, "intel-no-sign-extension", "intel-*",
             "A write to IA32_PMCx does not extend bit 31");
MODEL_DEFECT(alias_narrow, "intel-full-width-truncated", "intel-*",
             "A write to IA32_A_PMCx behaves as one to IA32_PMCx");
MODEL_DEFECT(status_set_ignored, "intel-status-set-ignored", "intel-skylake intel-sapphirerapids",
             "IA32_PERF_GLOBAL_STATUS_SET has no effect");
MODEL_DEFECT(mask_narrow, "intel-cmask-seven-bits", "intel-*",
             "IA32_PERFEVTSELx drops the top bit of its counter mask");
MODEL_DEFECT(umask2_dropped, "intel-umask2-dropped", "intel-pantherlake",
             "IA32_PERFEVTSELx accepts UMASK2 and drops it");
MODEL_DEFECT_WITH(old_range_dead, "intel-v6-old-range-zero", "intel-*", "version=6",
                  "With version 6, IA32_FIXED_CTRx reads 0 at its old address");
MODEL_DEFECT(inuse_zero, "intel-inuse-zero", "intel-skylake intel-sapphirerapids",
             "IA32_PERF_GLOBAL_INUSE reads 0");

static bool has_anythread(void)
{
    return x86.version == 3 || x86.version == 4;
}

static enum msr_result legacy_counter_msr(struct cpu *cpu, struct msr_access *access,
                                          struct counter *counter)
{
    uint64_t low = access->value & UINT32_MAX;

    if (!access->write)
        return msr_read_only(access, counter_read(cpu, counter));
    counter_write(cpu, counter, no_sign_extension.active ? low : sign_extend(low, 32));
    cpu->false_pmi_owed = false_pmi.active && (low & BIT64(31));
    return MSR_DONE;
}

void intel_note_emulated_instruction(struct cpu *cpu)
{
    for (unsigned i = 0; cpu->false_pmi_owed && i < cpu->counting_count; i++) {
        const struct counter *counter = cpu->counting[i];

        if ((counter->select & EVTSEL_INT) && (counter->value >> (x86.width - 1))) {
            cpu->false_pmi_owed = false;
            cpu->global_status |= BIT64(counter->bit);
            pmi_request_now(cpu, counter);
        }
    }
}

static enum msr_result full_counter_msr(struct cpu *cpu, struct msr_access *access,
                                        struct counter *counter)
{
    uint64_t value;

    if (!access->write || (alias_narrow.active && counter->bit < FIRST_FIXED_BIT))
        return legacy_counter_msr(cpu, access, counter);
    if (msr_checked(access, &value, low_bits(x86.width)) == MSR_FAULT)
        return MSR_FAULT;
    counter_write(cpu, counter, value);
    return MSR_DONE;
}

static uint64_t valid_select_bits(const struct counter *counter)
{
    uint64_t valid = BITS64(31, 0) & ~EVTSEL_ANY;

    if (has_anythread() && !counters_refuse_anythread())
        valid |= EVTSEL_ANY;
    if (x86.tsx)
        valid |= EVTSEL_IN_TX | (counter->bit == 2 ? EVTSEL_IN_TXCP : 0);
    /* Linux sets the adaptive bits with architectural PEBS too. */
    if (x86.pebs >= PEBS_ADAPTIVE)
        valid |= EVTSEL_ADAPTIVE;
    if (x86.lbr_logging && x86.lbr == LBR_ARCH && counter->bit < LOGGING_COUNTERS)
        valid |= EVTSEL_LOG_IN_LBR;
    if (x86.version >= 6 && x86.leaf_23)
        valid |= EVTSEL_EQ | EVTSEL_UMASK2;
    return valid;
}

static enum msr_result select_msr(struct cpu *cpu, struct msr_access *access,
                                  struct counter *counter)
{
    uint64_t select = counter->select;
    enum msr_result result = msr_checked(access, &select, valid_select_bits(counter));

    if (result != MSR_DONE || !access->write)
        return result;
    if (mask_narrow.active)
        select &= ~BIT64(31);
    if (umask2_dropped.active)
        select &= ~EVTSEL_UMASK2;

    struct event event = event_for_code(cpu->type->microarchitecture, select & 0xff,
                                        (unsigned)bit_field(select, 15, 8));

    /* No transaction ever starts, and no modelled event has a second unit mask. */
    if (select & (EVTSEL_IN_TX | EVTSEL_UMASK2))
        event.any_of = 0;
    counter_program(cpu, counter, select, event);
    return MSR_DONE;
}

static void program_fixed_counters(struct cpu *cpu)
{
    for (unsigned i = 0; i < cpu->type->fixed_counters; i++) {
        uint64_t field = cpu->fixed_ctrl >> (i * FIXED_CTRL_STRIDE);
        uint64_t select = (field & FIXED_CTRL_OS ? EVTSEL_OS | EVTSEL_EN : 0) |
                          (field & FIXED_CTRL_USR ? EVTSEL_USR | EVTSEL_EN : 0) |
                          (field & FIXED_CTRL_ANY ? EVTSEL_ANY : 0) |
                          (field & FIXED_CTRL_PMI ? EVTSEL_INT : 0) |
                          (field & FIXED_CTRL_ADAPTIVE ? EVTSEL_ADAPTIVE : 0);

        if (fixed2_runs_on.active && i == 2 && !(select & EVTSEL_EN))
            continue;
        /* The pseudo-encoding, event 0 with the counter's number plus 1, names it in the log. */
        counter_program(cpu, &cpu->fixed[i], select | (i + 1) << 8,
                        event_for_fixed_counter(cpu->type->microarchitecture, i));
    }
}

static enum msr_result fixed_ctrl_msr(struct cpu *cpu, struct msr_access *access)
{
    uint64_t field = FIXED_CTRL_OS | FIXED_CTRL_USR | FIXED_CTRL_PMI |
                     (has_anythread() ? FIXED_CTRL_ANY : 0) |
                     (x86.pebs >= PEBS_ADAPTIVE ? FIXED_CTRL_ADAPTIVE : 0);
    uint64_t valid = 0;

    for (unsigned i = 0; i < cpu->type->fixed_counters; i++)
        valid |= has_fixed_counter(cpu, i) ? field << (i * FIXED_CTRL_STRIDE) : 0;

    enum msr_result result = msr_checked(access, &cpu->fixed_ctrl, valid);

    if (result == MSR_DONE && access->write)
        program_fixed_counters(cpu);
    return result;
}

void intel_reset(struct cpu *cpu)
{
    if (!firmware_counts.active || cpu->type->fixed_counters < 3)
        return;
    cpu->fixed_ctrl = 0x330;
    cpu->global_ctrl |= BITS64(34, 33);
    program_fixed_counters(cpu);
}

static uint64_t global_bits(const struct cpu *cpu)
{
    return counters_present(cpu) | (cpu->type->perf_metrics ? GLOBAL_PERF_METRICS : 0);
}

static enum msr_result change_status_msr(struct cpu *cpu, struct msr_access *access, bool set)
{
    uint64_t valid = global_bits(cpu) | STATUS_OVF_BUFFER | (set ? 0 : STATUS_COND_CHGD);
    uint64_t bits = 0;

    if (x86.version >= 3)
        valid |= STATUS_OVF_UNCORE;
    if (x86.version >= 4)
        valid |= STATUS_LBR_FRZ | STATUS_CTR_FRZ | STATUS_ASCI;
    if (x86.pebs == PEBS_ARCHITECTURAL)
        valid |= STATUS_ARCH_PEBS;
    if (msr_checked(access, &bits, valid) == MSR_FAULT)
        return MSR_FAULT;
    if (set && status_set_ignored.active)
        return MSR_DONE;
    return msr_change_status(cpu, access, set);
}

static uint64_t counters_in_use(struct cpu *cpu)
{
    uint64_t in_use = cpu->pebs.enable ? INUSE_PMI : 0;

    for (uint64_t left = counters_present(cpu); left; left &= left - 1) {
        unsigned bit = (unsigned)__builtin_ctzll(left);
        uint64_t select = counter_for_bit(cpu, bit)->select;

        if (select & (bit < FIRST_FIXED_BIT ? BITS64(7, 0) : EVTSEL_EN))
            in_use |= BIT64(bit);
        if (select & EVTSEL_INT)
            in_use |= INUSE_PMI;
    }
    return inuse_zero.active ? 0 : in_use;
}

static enum msr_result global_msr(struct cpu *cpu, struct msr_access *access)
{
    switch (access->index) {
    case IA32_FIXED_CTR_CTRL:
        return fixed_ctrl_msr(cpu, access);
    case IA32_PERF_GLOBAL_STATUS:
        return msr_read_only(access, cpu->global_status & ~noise_late_flags(cpu));
    case IA32_PERF_GLOBAL_CTRL:
        return msr_checked(access, &cpu->global_ctrl, global_bits(cpu));
    case IA32_PERF_GLOBAL_STATUS_RESET:
        return change_status_msr(cpu, access, false);
    case IA32_PERF_GLOBAL_STATUS_SET:
        return x86.version >= 4 ? change_status_msr(cpu, access, true) : MSR_UNKNOWN;
    case IA32_PERF_GLOBAL_INUSE:
        return x86.version >= 4 ? msr_read_only(access, counters_in_use(cpu)) : MSR_UNKNOWN;
    default:
        return MSR_UNKNOWN;
    }
}

static uint64_t capabilities(const struct cpu *cpu)
{
    uint64_t value = (x86.lbr == LBR_ARCH ? 0x3f : x86.lbr_format) | CAPABILITY_SMM_FREEZE;

    if (x86.pebs && !x86.pebs_format_hidden)
        value |= CAPABILITY_PEBS_TRAP | CAPABILITY_PEBS_ARCH_REGS | (uint64_t)x86.pebs << 8;
    if (x86.pebs >= PEBS_ADAPTIVE && !x86.pebs_baseline_hidden)
        value |= CAPABILITY_PEBS_BASELINE;
    if (cpu->type->perf_metrics)
        value |= CAPABILITY_PERF_METRICS;
    return value | (x86.full_width_writes ? CAPABILITY_FW_WRITE : 0);
}

static enum msr_result debugctl_msr(struct cpu *cpu, struct msr_access *access)
{
    uint64_t valid = DEBUGCTL_LBR | DEBUGCTL_BTF | DEBUGCTL_UNCORE_PMI | DEBUGCTL_FREEZE_WHILE_SMM;

    if (x86.version >= 2)
        valid |= DEBUGCTL_FREEZE_LBRS_ON_PMI | DEBUGCTL_FREEZE_PERFMON_ON_PMI;
    if (access->write && !lbr_bit_sticks.active && x86.lbr != LBR_HASWELL &&
        x86.lbr != LBR_SKYLAKE) {
        if (lbr_bit_kills.active && (access->value & DEBUGCTL_LBR)) {
            model_refuse("defect %s ends the virtual machine", lbr_bit_kills.name);
            _Exit(EXIT_FAILURE);
        }
        access->value &= ~DEBUGCTL_LBR;
    }
    return msr_debugctl(cpu, access, valid);
}

static enum msr_result counter_msr(struct cpu *cpu, struct msr_access *access)
{
    uint64_t general = smaller(cpu->type->general_counters, LEGACY_MSR_COUNTERS);
    uint32_t index = access->index;

    if (index - IA32_PMC0 < general)
        return legacy_counter_msr(cpu, access, &cpu->general[index - IA32_PMC0]);
    if (index - IA32_A_PMC0 < general && x86.full_width_writes)
        return full_counter_msr(cpu, access, &cpu->general[index - IA32_A_PMC0]);
    if (index - IA32_PERFEVTSEL0 < general)
        return select_msr(cpu, access, &cpu->general[index - IA32_PERFEVTSEL0]);
    if (has_fixed_counter(cpu, index - IA32_FIXED_CTR0) && old_range_dead.active &&
        x86.version >= 6)
        return msr_read_only(access, 0);
    if (has_fixed_counter(cpu, index - IA32_FIXED_CTR0))
        return full_counter_msr(cpu, access, &cpu->fixed[index - IA32_FIXED_CTR0]);
    return MSR_UNKNOWN;
}

/* Version 6 gives each counter a block: its value, then CFG_A (the selector), CFG_B and CFG_C. */
static enum msr_result alias_msr(struct cpu *cpu, struct msr_access *access)
{
    uint32_t general = (access->index - IA32_PMC_GP0_CTR) / ALIAS_STRIDE;
    uint32_t fixed = (access->index - IA32_PMC_FX0_CTR) / ALIAS_STRIDE;
    bool is_general = general < cpu->type->general_counters;

    if (!is_general && !has_fixed_counter(cpu, fixed))
        return MSR_UNKNOWN;

    struct counter *counter = is_general ? &cpu->general[general] : &cpu->fixed[fixed];

    switch (access->index % ALIAS_STRIDE) {
    case 0:
        return full_counter_msr(cpu, access, counter);
    case 1:
        return is_general ? select_msr(cpu, access, counter) : MSR_UNKNOWN;
    case 2:
        return x86.auto_reload ? msr_checked(access, &counter->reloaded_by, counters_present(cpu))
                               : MSR_UNKNOWN;
    default:
        return arch_pebs_counter_msr(cpu, access, counter);
    }
}

static enum msr_result auxiliary_msr(struct cpu *cpu, struct msr_access *access)
{
    enum microarchitecture core = cpu->type->microarchitecture;

    switch (access->index) {
    case MSR_SMI_COUNT:
        return msr_read_only(access, cpu->noise.smi_count & UINT32_MAX);
    case IA32_DEBUGCTL:
        return debugctl_msr(cpu, access);
    case IA32_PERF_CAPABILITIES:
        return msr_read_only(access, capabilities(cpu));
    case MSR_OFFCORE_RSP_0:
    case MSR_OFFCORE_RSP_1:
        return msr_checked(access, &cpu->offcore_rsp[access->index - MSR_OFFCORE_RSP_0],
                           core >= GRACEMONT ? UINT64_MAX : BITS64(37, 0));
    case MSR_PEBS_LD_LAT:
        return msr_checked(access, &cpu->pebs_ld_lat, BITS64(15, 0));
    case MSR_PEBS_FRONTEND:
        if (core != SKYLAKE && !is_big_core_with_slots(core))
            return MSR_UNKNOWN;
        return msr_checked(access, &cpu->pebs_frontend, BITS64(22, 0));
    default:
        return metrics_msr(cpu, access);
    }
}

enum msr_result intel_msr(struct cpu *cpu, struct msr_access *access)
{
    enum msr_result result = counter_msr(cpu, access);

    if (result == MSR_UNKNOWN && x86.version >= 2)
        result = global_msr(cpu, access);
    if (result == MSR_UNKNOWN && x86.version >= 6)
        result = alias_msr(cpu, access);
    return result == MSR_UNKNOWN ? auxiliary_msr(cpu, access) : result;
}
