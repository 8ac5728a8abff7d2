#include "model/x86/qemu/emulate.h"

#include "model/x86/cpu/msr.h"
#include "model/x86/pmu/counters.h"
#include "model/x86/pmu/cpuid.h"
#include "model/x86/pmu/metrics.h"
#include "model/x86/pmu/pipeline.h"
#include "model/x86/pmu/pmi.h"
#include "model/x86/pmu/siblings.h"
#include "model/x86/pmu/svm.h"
#include "model/x86/qemu/execute.h"
#include "model/x86/qemu/extended_lvt.h"
#include "model/x86/qemu/idle.h"
#include "model/x86/qemu/self_ipi.h"
#include "model/x86/qemu/svm_fixes.h"

#define IA32_APIC_BASE 0x1b
#define IA32_PRED_CMD 0x49
#define IA32_MISC_ENABLE 0x1a0
#define IA32_EFER 0xc0000080
#define MISC_ENABLE_PERFMON_AVAILABLE BIT64(7)
#define MISC_ENABLE_BTS_UNAVAILABLE BIT64(11)
#define MISC_ENABLE_PEBS_UNAVAILABLE BIT64(12)
#define CR4_PCE BIT64(8)
#define RDPMC_METRICS 0x20000000U
#define RDPMC_FIXED 0x40000000U
#define RDPMC_FAST 0x80000000U
#define VMEXIT_RDPMC 0x6f
#define VMEXIT_CPUID 0x72
#define VMEXIT_MSR 0x7c

MODEL_DEFECT(debugctl_lost, "x86-debugctl-lost-at-exit", EVERY_X86, "CPUID clears DEBUGCTL");
MODEL_DEFECT(rdpmc_fast, "kvm-rdpmc-fast", "intel-*", "RDPMC with ECX bit 31 returns a value");
MODEL_DEFECT(rdpmc_truncates, "x86-rdpmc-truncated", "intel-* amd-*",
             "RDPMC returns only the low 32 bits");
MODEL_DEFECT(rdpmc_zero, "x86-rdpmc-reads-zero", "intel-* amd-*",
             "RDPMC returns 0 whatever the counter holds");
MODEL_DEFECT(pce_ignored, "x86-pce-ignored", "intel-* amd-*",
             "RDPMC works in ring 3 with CR4.PCE clear");
MODEL_DEFECT(pce_refused, "x86-pce-refused", "intel-* amd-*",
             "RDPMC faults in ring 3 with CR4.PCE set");
MODEL_DEFECT(rdpmc_absent_reads, "x86-rdpmc-absent-reads-zero", "intel-* amd-*",
             "RDPMC of a counter that does not exist returns 0");

static _Noreturn void return_edx_eax(struct cpu *cpu, const struct instruction *instruction,
                                     uint64_t value)
{
    vcpu_write(&cpu->vcpu, RAX, value & UINT32_MAX);
    vcpu_write(&cpu->vcpu, RDX, value >> 32);
    vcpu_skip_instruction(&cpu->vcpu, instruction->length);
}

static uint64_t read_edx_eax(const struct cpu *cpu)
{
    return vcpu_read(&cpu->vcpu, RDX) << 32 | (uint32_t)vcpu_read(&cpu->vcpu, RAX);
}

static void emulate_cpuid(struct cpu *cpu, const struct instruction *instruction)
{
    const struct vcpu *vcpu = &cpu->vcpu;

    vcpu_check_intercept(vcpu, VMEXIT_CPUID, 0);
    if (debugctl_lost.active)
        cpu->debugctl = 0;

    struct cpuid result =
        cpuid_query(cpu, (uint32_t)vcpu_read(vcpu, RAX), (uint32_t)vcpu_read(vcpu, RCX));

    vcpu_write(vcpu, RAX, result.eax);
    vcpu_write(vcpu, RBX, result.ebx);
    vcpu_write(vcpu, RCX, result.ecx);
    vcpu_write(vcpu, RDX, result.edx);
    vcpu_skip_instruction(vcpu, instruction->length);
}

static uint64_t read_misc_enable(struct cpu *cpu)
{
    vcpu_run_rdmsr(&cpu->vcpu);
    return (read_edx_eax(cpu) & ~MISC_ENABLE_PEBS_UNAVAILABLE) | MISC_ENABLE_PERFMON_AVAILABLE |
           MISC_ENABLE_BTS_UNAVAILABLE |
           (x86.pebs && x86.pebs != PEBS_ARCHITECTURAL ? 0 : MISC_ENABLE_PEBS_UNAVAILABLE);
}

/* Registers that are QEMU's, but that the model follows or amends. */
static void observe_msr(struct cpu *cpu, const struct instruction *instruction,
                        const struct msr_access *access)
{
    if (access->index == IA32_APIC_BASE && x86.x2apic_at_boot && !cpu->apic_mode_chosen) {
        cpu->apic_mode_chosen = true;
        vcpu_apic_enable_x2apic(&cpu->vcpu);
    }
    if (access->index == IA32_MISC_ENABLE && !access->write && x86.vendor == VENDOR_INTEL)
        return_edx_eax(cpu, instruction, read_misc_enable(cpu));
    if (access->index == IA32_EFER && access->write)
        svm_note_efer(cpu, access->value);
    if (access->write)
        self_ipi_note_msr_write(cpu, access->index, access->value);
    if (access->index == IA32_PRED_CMD && access->write)
        pipeline_forget_branches(cpu);
}

static void emulate_msr(struct cpu *cpu, const struct instruction *instruction)
{
    struct msr_access access = {
        .index = (uint32_t)vcpu_read(&cpu->vcpu, RCX),
        .write = instruction->operation == OP_WRMSR,
    };

    if (cpu->cpl != 0)
        return;
    vcpu_check_intercept(&cpu->vcpu, VMEXIT_MSR, access.write);
    if (access.write)
        access.value = read_edx_eax(cpu);

    /* QEMU would fault on a write of these. */
    if (extended_lvt_msr(cpu, &access) == MSR_DONE) {
        if (access.write)
            vcpu_skip_instruction(&cpu->vcpu, instruction->length);
        return_edx_eax(cpu, instruction, access.value);
    }

    enum msr_result result = msr_access(cpu, &access);

    if (result == MSR_UNKNOWN) {
        observe_msr(cpu, instruction, &access);
        return;
    }
    execute_note_pmu_access(cpu);
    if (result == MSR_FAULT)
        vcpu_raise_gp(&cpu->vcpu);
    if (!access.write)
        return_edx_eax(cpu, instruction, access.value);
    /* QEMU goes on to run the WRMSR, and ignores a register that it does not know. */
    counters_reconsider(cpu);
}

static const struct counter *counter_for_rdpmc(const struct cpu *cpu, uint32_t index)
{
    if (rdpmc_fast.active)
        index &= ~RDPMC_FAST;
    if (index < cpu->type->general_counters)
        return &cpu->general[index];
    if (has_fixed_counter(cpu, index - RDPMC_FIXED))
        return &cpu->fixed[index - RDPMC_FIXED];
    return NULL;
}

static void emulate_rdpmc(struct cpu *cpu, const struct instruction *instruction)
{
    const struct vcpu *vcpu = &cpu->vcpu;

    if (cpu->cpl != 0 && !pce_ignored.active &&
        (!(vcpu_read(vcpu, CR4) & CR4_PCE) || pce_refused.active))
        vcpu_raise_gp(vcpu);
    vcpu_check_intercept(vcpu, VMEXIT_RDPMC, 0);
    if ((uint32_t)vcpu_read(vcpu, RCX) == RDPMC_METRICS && cpu->type->perf_metrics)
        return_edx_eax(cpu, instruction, metrics_read(cpu));

    const struct counter *counter = counter_for_rdpmc(cpu, (uint32_t)vcpu_read(vcpu, RCX));

    if (!counter && !rdpmc_absent_reads.active)
        vcpu_raise_gp(vcpu);

    uint64_t value = counter && !rdpmc_zero.active ? counter_read(cpu, counter) : 0;

    return_edx_eax(cpu, instruction, rdpmc_truncates.active ? (uint32_t)value : value);
}

void emulate(struct cpu *cpu, const struct instruction *instruction)
{
    intel_note_emulated_instruction(cpu);
    switch (instruction->operation) {
    case OP_CPUID:
        emulate_cpuid(cpu, instruction);
        break;
    case OP_RDMSR:
    case OP_WRMSR:
        idle_note_access(cpu);
        emulate_msr(cpu, instruction);
        break;
    case OP_WRITE_CR8:
        svm_write_cr8(cpu, instruction);
        break;
    case OP_RDPMC:
        idle_note_access(cpu);
        siblings_note_rdpmc(cpu);
        emulate_rdpmc(cpu, instruction);
        break;
    default:
        pmi_send_before_halt(cpu);
        siblings_note_halt(cpu);
        break;
    }
}
