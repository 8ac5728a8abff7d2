#include "model/x86/qemu/svm_fixes.h"

#define VMCB_INT_CTL 0x60
#define V_INTR_MASKING BIT64(24)
#define VMCB_EVENTINJ 0xa8
#define EVENTINJ_VALID BIT64(31)
#define EVENTINJ_TYPE BITS64(10, 8) /* 0 for an external interrupt */
#define VMEXIT_CR8_WRITE 0x18

static uint64_t read_vmcb(const struct cpu *cpu, unsigned offset)
{
    uint64_t value = 0;

    machine_read_physical(cpu->svm.vmcb + offset, &value, sizeof(value));
    return value;
}

void svm_note_injection(struct cpu *cpu)
{
    cpu->svm.injecting =
        (read_vmcb(cpu, VMCB_EVENTINJ) & (EVENTINJ_VALID | EVENTINJ_TYPE)) == EVENTINJ_VALID;
}

/*
 * QEMU delivers an injected interrupt but also leaves it pending as an exception, and so delivers
 * it again if anything but a #VMEXIT ends its inner loop.
 */
void svm_end_injection(struct cpu *cpu, bool delivered)
{
    bool injecting = cpu->svm.injecting;

    cpu->svm.injecting = false;
    if (injecting && delivered && vcpu_is_in_guest(&cpu->vcpu))
        vcpu_drop_exception(&cpu->vcpu);
}

/* QEMU aborts, for want of its own lock, if a guest writes CR8 while V_IRQ is set. */
void svm_write_cr8(struct cpu *cpu, const struct instruction *instruction)
{
    if (cpu->cpl != 0 || !vcpu_is_in_guest(&cpu->vcpu) ||
        !(read_vmcb(cpu, VMCB_INT_CTL) & V_INTR_MASKING))
        return;
    vcpu_check_intercept(&cpu->vcpu, VMEXIT_CR8_WRITE, 0);
    vcpu_write_virtual_tpr(&cpu->vcpu, vcpu_read(&cpu->vcpu, instruction->general_register));
    vcpu_skip_instruction(&cpu->vcpu, instruction->length);
}
