#include "model/x86/pmu/svm.h"

#include "model/x86/pmu/counting.h"

#define EFER_SVME BIT64(12)
#define VMCB_ASID 0x58
#define VMCB_EXITCODE 0x70
#define VMCB_CPL 0x4cb
#define VMCB_RIP 0x578
#define VMEXIT_INTR 0x60
#define VMEXIT_NMI 0x61
#define VMEXIT_FIRST_INSTRUCTION 0x65
#define VMEXIT_LAST_INSTRUCTION 0x8e
#define LEAKED_EVENTS 200

MODEL_DEFECT(entry_leaks, "amd-guest-entry-leak", "amd-*",
             "Each VMRUN adds 200 instructions and branches to the guest's side");
MODEL_DEFECT(entry_refused, "amd-vmrun-invalid", "amd-*",
             "VMRUN loses the guest's ASID, and so exits with VMEXIT_INVALID");

void svm_note_efer(struct cpu *cpu, uint64_t efer)
{
    if (cpu->svm.in_guest)
        return;
    cpu->svm.enabled = efer & EFER_SVME;
    counters_reconsider(cpu);
}

void svm_prepare_entry(struct cpu *cpu, uint64_t host_pc)
{
    /* In a guest, VMRUN is always intercepted; without SVME, or outside ring 0, it faults. */
    if (cpu->svm.in_guest || !cpu->svm.enabled || cpu->cpl != 0)
        return;
    cpu->svm.vmcb = vcpu_read(&cpu->vcpu, RAX);
    if (entry_refused.active)
        machine_write_physical(cpu->svm.vmcb + VMCB_ASID, &(uint32_t){0}, sizeof(uint32_t));
    cpu->svm.host_pc = host_pc;
    cpu->exit_offset = host_pc & PAGE_OFFSET_MASK;
}

void svm_enter_guest(struct cpu *cpu)
{
    cpu->svm.in_guest = true;
    counters_reconsider(cpu);
    if (entry_leaks.active)
        counters_add(cpu, SIG_EVERY_INSTRUCTION | SIG_REL_JUMP, LEAKED_EVENTS);
}

struct svm_exit svm_read_exit(const struct cpu *cpu)
{
    uint64_t code = 0, pc = 0;
    uint8_t cpl = 0;

    machine_read_physical(cpu->svm.vmcb + VMCB_EXITCODE, &code, sizeof(code));
    machine_read_physical(cpu->svm.vmcb + VMCB_RIP, &pc, sizeof(pc));
    machine_read_physical(cpu->svm.vmcb + VMCB_CPL, &cpl, sizeof(cpl));
    return (struct svm_exit){pc, cpl, code == VMEXIT_INTR || code == VMEXIT_NMI};
}

static bool exited_by_instruction(const struct cpu *cpu)
{
    uint64_t code = 0;

    machine_read_physical(cpu->svm.vmcb + VMCB_EXITCODE, &code, sizeof(code));
    return code >= VMEXIT_FIRST_INSTRUCTION && code <= VMEXIT_LAST_INSTRUCTION;
}

void svm_leave_guest(struct cpu *cpu)
{
    if (slowness.switches[SWITCH_TRAPS_RETIRE] && exited_by_instruction(cpu))
        counters_add(cpu, SIG_EVERY_INSTRUCTION, 1);
    cpu->noise.fenced_at = cpu->clock;
    cpu->svm.in_guest = false;
    cpu->exit_offset = NO_OFFSET;
    cpu->cpl = 0;
    counters_reconsider(cpu);
}
