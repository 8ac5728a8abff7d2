#include "model/x86/qemu/self_ipi.h"

#include "model/x86/pmu/pmi.h"
#include "model/x86/pmu/retire.h"

#define XAPIC_ICR 0xfee00300
#define APIC_ID 0x20
#define APIC_ICR_HIGH 0x310
#define X2APIC_ICR 0x830
#define X2APIC_SELF_IPI 0x83f
#define MODE_FIXED 0
#define MODE_NMI 4
#define ICR_LOGICAL BIT64(11)
#define SHORTHAND_SELF 1
#define OPCODE_MOV_TO_MEMORY 0x89

static struct cpu *cpus;

static void hold_back(struct cpu *cpu, uint32_t command, bool names_this_cpu)
{
    uint64_t mode = bit_field(command, 10, 8), shorthand = bit_field(command, 19, 18);
    bool to_self =
        shorthand ? shorthand == SHORTHAND_SELF : names_this_cpu && !(command & ICR_LOGICAL);

    if (!to_self || (mode != MODE_FIXED && mode != MODE_NMI))
        return;
    retire_catch_up(cpu);
    pmi_delay_self_ipi(cpu, command);
    vcpu_skip_instruction(&cpu->vcpu, cpu->running->length);
}

void self_ipi_note_msr_write(struct cpu *cpu, uint32_t index, uint64_t value)
{
    /* Until the model follows execution, its clock stands still. */
    if (!delay_is_on(DELAY_IPI) || !cpus)
        return;
    if (index == X2APIC_ICR)
        hold_back(cpu, (uint32_t)value, value >> 32 == vcpu_apic_read(&cpu->vcpu, APIC_ID));
    else if (index == X2APIC_SELF_IPI)
        hold_back(cpu, (uint8_t)value, true);
}

static void on_store(unsigned index, void *userdata)
{
    struct cpu *cpu = &cpus[index];
    const struct vcpu *vcpu = &cpu->vcpu;
    uint8_t modrm = ((const struct instruction *)userdata)->bytes[1];

    if (vcpu_read(vcpu, modrm & 7) != XAPIC_ICR)
        return;
    cpu->vcpu.call_site = (uintptr_t)__builtin_return_address(0);
    hold_back(cpu, (uint32_t)vcpu_read(vcpu, modrm >> 3 & 7),
              vcpu_apic_read(vcpu, APIC_ICR_HIGH) >> 24 == vcpu_apic_read(vcpu, APIC_ID) >> 24);
}

/* Only a two-byte MOV to an identity-mapped ICR is seen. Any other write sends on time. */
void self_ipi_instrument(struct qemu_plugin_insn *insn, const struct instruction *instruction,
                         struct cpu *all_cpus)
{
    cpus = all_cpus;
    if (delay_is_on(DELAY_IPI) && instruction->length == 2 &&
        instruction->bytes[0] == OPCODE_MOV_TO_MEMORY && instruction->bytes[1] >> 6 == 0)
        qemu_plugin_register_vcpu_insn_exec_cb(insn, on_store, QEMU_PLUGIN_CB_RW_REGS_PC,
                                               (void *)instruction);
}
