#include "model/x86/pmu/retire.h"

#include "model/x86/cpu/noise.h"
#include "model/x86/lbr/recorder.h"
#include "model/x86/pmu/counting.h"
#include "model/x86/pmu/ibs.h"
#include "model/x86/pmu/pebs.h"
#include "model/x86/pmu/pipeline.h"
#include "model/x86/pmu/pmi.h"
#include "model/x86/pmu/svm.h"
#include "model/x86/pmu/watch.h"

#define OPCODE_LOOPNE 0xe0
#define OPCODE_LOOPE 0xe1
#define OPCODE_JRCXZ 0xe3
#define OPCODE_JZ 0x74
#define OPCODE_JNZ 0x75

void retire_catch_up(struct cpu *cpu)
{
    uint64_t instructions = cpu->budget_granted - cpu->budget;

    if (instructions) {
        cpu->clock += instructions;
        counters_add_plain(cpu, instructions);
    }
    cpu->budget = cpu->budget_granted = 0;
}

void retire_grant_budget(struct cpu *cpu)
{
    uint64_t deadline = smaller(pmi_next_deadline(cpu), cpu->noise.due);

    if (deadline <= cpu->clock || cpu->pebs.armed)
        cpu->budget = 0;
    else
        cpu->budget = smaller(deadline - cpu->clock - 1, counters_headroom(cpu));
    cpu->budget_granted = cpu->budget;
}

/* A branch ends its block, so the flags and RCX are as it left them. */
static bool condition_held(const struct cpu *cpu, uint8_t opcode)
{
    uint64_t rflags = vcpu_rflags(&cpu->vcpu);

    if (opcode < OPCODE_LOOPNE)
        return decode_jcc_is_taken(opcode, rflags);
    if (vcpu_read(&cpu->vcpu, RCX) == 0)
        return opcode == OPCODE_JRCXZ;
    if (opcode <= OPCODE_LOOPE)
        return decode_jcc_is_taken(opcode == OPCODE_LOOPE ? OPCODE_JZ : OPCODE_JNZ, rflags);
    return opcode != OPCODE_JRCXZ;
}

static bool was_taken(const struct cpu *cpu, const struct instruction *branch, uint64_t next_pc)
{
    if (((uint32_t)branch->displacement & PAGE_OFFSET_MASK) == 0)
        return condition_held(cpu, branch->opcode);
    return (next_pc - branch->offset - branch->length) & PAGE_OFFSET_MASK;
}

static uint32_t resolve_signals(const struct cpu *cpu, const struct instruction *instruction,
                                uint64_t next_pc)
{
    if (!(instruction->signals & SIG_COND))
        return instruction->signals;
    return instruction->signals ^
           (was_taken(cpu, instruction, next_pc) ? SIG_COND_NOT_TAKEN : SIG_COND_TAKEN);
}

void retire_within_budget(struct cpu *cpu, const struct instruction *instruction, uint64_t next_pc)
{
    counters_add_within_headroom(cpu, resolve_signals(cpu, instruction, next_pc));
}

static void change_cpl(struct cpu *cpu, unsigned cpl)
{
    if (cpl == cpu->cpl)
        return;
    cpu->cpl = cpl;
    counters_reconsider(cpu);
}

void retire_instruction(struct cpu *cpu, uint64_t next_pc, unsigned next_cpl)
{
    const struct instruction *instruction = cpu->running;
    uint32_t signals = resolve_signals(cpu, instruction, next_pc);

    cpu->running = NULL;
    cpu->clock++;
    if (cpu->watched & (SIG_MISPREDICT | SIG_CACHE_FLUSH))
        signals |= pipeline_outcome(cpu, instruction, signals, next_pc);
    if (signals & cpu->located & SIG_TAKEN) {
        const struct branch branch = {
            .from = cpu->running_pc,
            .to = next_pc,
            .signals = signals,
            .from_cpl = cpu->cpl,
            .to_cpl = next_cpl,
            .is_zero_length = next_pc == cpu->running_pc + instruction->length,
        };

        signals |= recorder_record(cpu, &branch);
    }
    signals = noise_share_cycle(cpu, signals_apply_defects(cpu, signals));
    if (instruction->operation == OP_VMRUN && slowness.switches[SWITCH_VMRUN_IN_GUEST]) {
        svm_enter_guest(cpu);
        signals |= SIG_FAR;
    }
    if (model_config.noise)
        signals = noise_adjust_signals(cpu, signals);
    else if (model_config.shuffle && (signals & SIG_DIVIDE))
        counters_add(cpu, SIG_CYCLE, DIVIDE_LATENCY); /* or no code could be told to be cycles */
    if (instruction->operation == OP_WRMSR && delay_is_on(DELAY_EXIT))
        counters_add(cpu, SIG_CYCLE, delay_draw(DELAY_EXIT, &cpu->noise.delays));
    counters_add(cpu, signals, 1);
    if (cpu->pebs.triggered)
        pebs_record(cpu, signals, next_pc);
    if (cpu->ibs.running)
        ibs_retire(cpu, instruction, signals, next_pc);
    if (cpu->clock >= cpu->noise.due)
        noise_disturb(cpu);
    if (cpu->clock >= cpu->pmi.freeze_due)
        pmi_freeze_if_due(cpu);
    if (instruction->operation == OP_VMRUN && !slowness.switches[SWITCH_VMRUN_IN_GUEST])
        svm_enter_guest(cpu);
    change_cpl(cpu, next_cpl);
}

void retire_event(struct cpu *cpu, const struct branch *transfer)
{
    change_cpl(cpu, transfer->from_cpl);
    noise_share_cycle(cpu, transfer->signals);
    counters_add(cpu, transfer->signals | (cpu->located ? recorder_record(cpu, transfer) : 0), 1);
    pmi_freeze_if_due(cpu);
    change_cpl(cpu, transfer->to_cpl);
}
