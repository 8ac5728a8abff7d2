/* Two faults of QEMU 11.1's SVM that a real hypervisor meets, and how the model steps round them.
 */
#pragma once

#include "model/x86/cpu/cpu.h"

/* Before a VMRUN that will enter the guest. */
void svm_note_injection(struct cpu *cpu);
/* At each interrupt or exception. Does not return from the delivery of an injected interrupt. */
void svm_end_injection(struct cpu *cpu, bool delivered);
/* Does not return if it has carried out the instruction. */
void svm_write_cr8(struct cpu *cpu, const struct instruction *instruction);
