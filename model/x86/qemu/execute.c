/*
 * QEMU calls back before an instruction, never after. An instruction therefore retires when the
 * next one starts, or when an interrupt, trap or #VMEXIT shows that it finished.
 *
 * Following each instruction is slow, so the model puts it off until the PMU is first touched. With
 * hypervisor=on it follows guests from the start, and the host only once a counter can count there.
 */
#include "model/x86/qemu/execute.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "model/core/config.h"
#include "model/x86/cpu/msr.h"
#include "model/x86/cpu/noise.h"
#include "model/x86/lbr/recorder.h"
#include "model/x86/pmu/counters.h"
#include "model/x86/pmu/pmi.h"
#include "model/x86/pmu/retire.h"
#include "model/x86/pmu/siblings.h"
#include "model/x86/pmu/svm.h"
#include "model/x86/qemu/emulate.h"
#include "model/x86/qemu/extended_lvt.h"
#include "model/x86/qemu/self_ipi.h"
#include "model/x86/qemu/svm_fixes.h"

#define EFER_LMA BIT64(10)
#define CALL_SITE() ((uintptr_t)__builtin_return_address(0))

struct interrupt_frame {
    uint64_t rip, cs, rflags;
};

static qemu_plugin_id_t plugin_id;
static struct cpu *cpus;
static unsigned cpu_total;
static bool watching_everything;

static bool is_followed(const struct cpu *cpu)
{
    return watching_everything || (model_config.hypervisor && cpu->exit_offset != NO_OFFSET);
}

/* RIP lags within a block, but never leaves the page. */
static uint64_t locate(const struct cpu *cpu, const struct instruction *instruction)
{
    return (vcpu_read(&cpu->vcpu, RIP) & ~(uint64_t)PAGE_OFFSET_MASK) | instruction->offset;
}

/* Whether the running instruction is finished, given that execution goes on at pc. */
static bool has_finished(const struct instruction *instruction, uint64_t pc)
{
    if ((pc & PAGE_OFFSET_MASK) != instruction->offset)
        return true;
    /* It faulted, or is a REP with work left, unless it is a jump that can land there. */
    return instruction->signals & (SIG_COND | SIG_REL_JUMP) &&
           (((uint32_t)instruction->displacement + instruction->length) & PAGE_OFFSET_MASK) == 0;
}

static void leave_guest(struct cpu *cpu)
{
    struct svm_exit exit = svm_read_exit(cpu);

    if (cpu->running &&
        (cpu->running->operation == OP_VMRUN || has_finished(cpu->running, exit.pc)))
        retire_instruction(cpu, exit.pc, exit.cpl);
    cpu->running = NULL;
    if (exit.by_interrupt)
        pmi_note_entry(cpu, exit.pc);
    svm_leave_guest(cpu);
}

static void finish_previous(struct cpu *cpu, const struct instruction *next)
{
    const struct instruction *previous = cpu->running;
    uint32_t signals = next->signals | (previous ? previous->signals : 0);
    uint64_t pc = next->offset;

    if ((signals & cpu->located) || cpu->pebs.armed || cpu->ibs.running ||
        next->offset == cpu->exit_offset)
        pc = locate(cpu, next);
    if (next->offset == cpu->exit_offset && pc == cpu->svm.host_pc) {
        leave_guest(cpu);
    } else if (previous && (previous != next || (previous->signals & SIG_BRANCH))) {
        /* Otherwise QEMU has come back to go on with a REP, or to retry the instruction. */
        retire_instruction(cpu, pc,
                           previous->signals & SIG_MODE_CHANGE ? vcpu_cpl(&cpu->vcpu) : cpu->cpl);
        if (cpu->pebs.armed)
            pc = locate(cpu, next);
    }
    cpu->running_pc = pc;
}

static void begin(struct cpu *cpu, const struct instruction *instruction, uintptr_t call_site)
{
    cpu->vcpu.call_site = call_site;
    if (cpu->ibs.lvt_reader)
        extended_lvt_finish_read(cpu);
    retire_catch_up(cpu);
    finish_previous(cpu, instruction);
    if (cpu->clock >= pmi_next_deadline(cpu) && pmi_send_if_due(cpu)) {
        cpu->running = NULL;
        vcpu_restart_instruction(&cpu->vcpu);
    }
    cpu->running = instruction;
}

static __attribute__((noinline)) void
on_notable_instruction(struct cpu *cpu, const struct instruction *instruction, uintptr_t call_site)
{
    begin(cpu, instruction, call_site);
    retire_grant_budget(cpu);
}

/* The fast path: most instructions only use up the budget. */
static void on_instruction(unsigned index, void *userdata)
{
    struct cpu *cpu = &cpus[index];
    const struct instruction *instruction = userdata, *previous = cpu->running;

    if (cpu->budget && previous != instruction &&
        !((previous->signals & cpu->watched) | (instruction->signals & cpu->located)) &&
        instruction->offset != cpu->exit_offset) {
        cpu->budget--;
        cpu->running = instruction;
        if (previous->signals & cpu->counted)
            retire_within_budget(cpu, previous, instruction->offset);
        return;
    }
    on_notable_instruction(cpu, instruction, CALL_SITE());
}

/* Leaves no budget, so the next instruction takes the slow path and sees what has changed. */
static void on_emulated_instruction(unsigned index, void *userdata)
{
    struct cpu *cpu = &cpus[index];
    const struct instruction *instruction = userdata;

    if (is_followed(cpu)) {
        begin(cpu, instruction, CALL_SITE());
    } else {
        cpu->vcpu.call_site = CALL_SITE();
        cpu->running = instruction;
        cpu->cpl = vcpu_cpl(&cpu->vcpu);
    }
    if (instruction->operation != OP_VMRUN) {
        emulate(cpu, instruction);
    } else if (!cpu->svm.in_guest) {
        svm_prepare_entry(cpu, locate(cpu, instruction) + instruction->length);
        svm_note_injection(cpu);
    }
}

/* The first instruction of a host that is not followed. A #VMEXIT outlasts any skid. */
static void on_host_resumed(unsigned index, void *userdata)
{
    struct cpu *cpu = &cpus[index];

    (void)userdata;
    if (cpu->exit_offset == NO_OFFSET)
        return;
    retire_catch_up(cpu);
    leave_guest(cpu);
    pmi_send_before_halt(cpu);
    execute_note_pmu_access(cpu);
}

static void on_memory_access(unsigned index, qemu_plugin_meminfo_t info, uint64_t address,
                             void *userdata)
{
    (void)userdata;
    cpus[index].data_address = address;
    if (may_be_extended_lvt(address))
        extended_lvt_note_access(&cpus[index], info, address);
}

/* In long mode the frame ends on a 16-byte boundary, which shows whether it has an error code. */
static struct interrupt_frame read_frame(const struct cpu *cpu)
{
    struct interrupt_frame frame = {.cs = cpu->cpl};

    if (vcpu_read(&cpu->vcpu, EFER) & EFER_LMA) {
        uint64_t address = vcpu_read(&cpu->vcpu, RSP) | sizeof(uint64_t);

        frame.rip = vcpu_load(&cpu->vcpu, address);
        frame.cs = vcpu_load(&cpu->vcpu, address + offsetof(struct interrupt_frame, cs));
        frame.rflags = vcpu_load(&cpu->vcpu, address + offsetof(struct interrupt_frame, rflags));
    }
    return frame;
}

static void enter_handler(struct cpu *cpu, uint64_t from_pc, uint64_t to_pc)
{
    const struct instruction *running = cpu->running;
    struct interrupt_frame frame = read_frame(cpu);
    bool external = cpu->exceptions_raised == 0;
    const struct branch transfer = {
        .from = from_pc,
        .to = to_pc,
        .signals = SIG_FAR | (external ? SIG_INTERRUPT : 0),
        .from_cpl = frame.cs & 3,
        .to_cpl = vcpu_cpl(&cpu->vcpu),
        .is_event = true,
    };

    /* A second exception means that INT n faulted. */
    if (running && running->operation == OP_SOFTWARE_INTERRUPT && cpu->exceptions_raised == 1 &&
        frame.rip != from_pc) {
        retire_instruction(cpu, to_pc, transfer.to_cpl);
        return;
    }

    bool finished = running && has_finished(running, from_pc);

    if (finished)
        retire_instruction(cpu, from_pc, transfer.from_cpl);
    cpu->running = NULL;
    if (external)
        pmi_note_entry(cpu, from_pc);
    else if (finished && (frame.rflags & RFLAGS_TF) && cpu->located) {
        /* Both vendors stop recording at a #DB, so that a debugger sees what led to it. */
        recorder_switch_off(cpu);
        counters_reconsider(cpu);
    }
    retire_event(cpu, &transfer);
}

/* QEMU reports an exception when it is raised, and again, as an interrupt, on its delivery. */
static void on_discontinuity(unsigned index, enum qemu_plugin_discon_type type, uint64_t from_pc,
                             uint64_t to_pc, void *userdata)
{
    struct cpu *cpu = &cpus[index];

    (void)userdata;
    if (is_followed(cpu) && type == QEMU_PLUGIN_DISCON_EXCEPTION) {
        cpu->exceptions_raised++;
    } else if (is_followed(cpu)) {
        retire_catch_up(cpu);
        if (cpu->exit_offset != NO_OFFSET && from_pc == cpu->svm.host_pc)
            leave_guest(cpu);
        enter_handler(cpu, from_pc, to_pc);
        cpu->exceptions_raised = 0;
    }
    svm_end_injection(cpu, type != QEMU_PLUGIN_DISCON_EXCEPTION);
}

static void instrument(struct qemu_plugin_insn *insn)
{
    const struct instruction *instruction = decode(insn);

    qemu_plugin_register_vcpu_insn_exec_cb(
        insn, instruction->operation >= OP_CPUID ? on_emulated_instruction : on_instruction,
        QEMU_PLUGIN_CB_RW_REGS_PC, (void *)instruction);
    if (watching_everything)
        self_ipi_instrument(insn, instruction, cpus);
    if (instruction->signals & (SIG_LOAD | SIG_STORE))
        qemu_plugin_register_vcpu_mem_cb(insn, on_memory_access, QEMU_PLUGIN_CB_NO_REGS,
                                         QEMU_PLUGIN_MEM_RW, NULL);
}

static const struct cpu *current_cpu(void)
{
    const struct cpu *cpu = cpus;

    while (!vcpu_is_current(&cpu->vcpu))
        cpu++;
    return cpu;
}

/* QEMU never shares translated code between a guest and its host. */
static void on_translation(struct qemu_plugin_tb *block, void *userdata)
{
    size_t count = qemu_plugin_tb_n_insns(block);
    bool followed = watching_everything;

    (void)userdata;
    if (!followed && model_config.hypervisor) {
        const struct cpu *cpu = current_cpu();

        followed = vcpu_is_in_guest(&cpu->vcpu);
        if (!followed &&
            qemu_plugin_insn_vaddr(qemu_plugin_tb_get_insn(block, 0)) == cpu->svm.host_pc)
            qemu_plugin_register_vcpu_tb_exec_cb(block, on_host_resumed, QEMU_PLUGIN_CB_RW_REGS,
                                                 NULL);
    }
    for (size_t i = 0; i < count; i++) {
        struct qemu_plugin_insn *insn = qemu_plugin_tb_get_insn(block, i);

        if (followed || decode_is_register_access(insn))
            instrument(insn);
    }
}

static void on_cpu_created(unsigned index, void *userdata)
{
    struct cpu *cpu = &cpus[index];

    (void)userdata;
    memset(cpu, 0, sizeof(*cpu));
    cpu->index = index;
    /* As on real hybrid parts, the performance cores come first. */
    cpu->type_index = x86.hybrid && index >= (cpu_total + 1) / 2;
    cpu->type = &x86.types[cpu->type_index];
    siblings_join(cpu, cpus, cpu_total);
    cpu->exit_offset = NO_OFFSET;
    cpu->defect_random = random_stream(model_config.seed, index, "defects");
    vcpu_attach(&cpu->vcpu, index);
    if (index == 0 && vcpu_wrong_guess(&cpu->vcpu)) {
        model_refuse("this QEMU differs from 11.1 in %s; give the runner an 11.1 with --qemu",
                     vcpu_wrong_guess(&cpu->vcpu));
        _Exit(EXIT_FAILURE);
    }
    counters_reset(cpu);
    pmi_reset(cpu);
    recorder_reset(cpu);
    msr_reset(cpu);
    noise_power_on(cpu);
    counters_reconsider(cpu);
}

static void subscribe(void)
{
    qemu_plugin_register_vcpu_init_cb(plugin_id, on_cpu_created, NULL);
    qemu_plugin_register_vcpu_tb_trans_cb(plugin_id, on_translation, NULL);
    if (watching_everything || model_config.hypervisor)
        qemu_plugin_register_vcpu_discon_cb(plugin_id, QEMU_PLUGIN_DISCON_ALL, on_discontinuity,
                                            NULL);
}

static void on_code_discarded(void *userdata)
{
    (void)userdata;
    watching_everything = true;
    subscribe();
}

static bool counts_in_host(const struct cpu *cpu)
{
    for (unsigned i = 0; i < cpu->type->general_counters && !cpu->svm.in_guest; i++) {
        if ((cpu->general[i].select & EVTSEL_EN) && svm_lets_count(cpu, cpu->general[i].select))
            return true;
    }
    return false;
}

void execute_note_pmu_access(const struct cpu *cpu)
{
    static atomic_flag requested = ATOMIC_FLAG_INIT;

    if (watching_everything || (model_config.hypervisor && !counts_in_host(cpu)))
        return;
    if (!atomic_flag_test_and_set(&requested))
        qemu_plugin_reset(plugin_id, on_code_discarded, NULL);
}

void execute_install(qemu_plugin_id_t id, unsigned cpu_count)
{
    if (vcpu_missing_symbol()) {
        model_refuse("this QEMU does not export %s; the x86 profiles need 11.1 built with "
                     "--enable-modules, as Debian's is",
                     vcpu_missing_symbol());
        exit(EXIT_FAILURE);
    }
    plugin_id = id;
    cpu_total = cpu_count;
    cpus = aligned_alloc(_Alignof(struct cpu), cpu_count * sizeof(struct cpu));
    if (!cpus)
        abort();
    events_prepare();
    subscribe();
}
