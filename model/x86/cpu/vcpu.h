/*
 * What the model needs of a QEMU x86 CPU beyond the plugin interface.
 *
 * QEMU keeps the arithmetic flags and RIP up to date only between blocks, so leaving a block from
 * a callback with qemu_plugin_set_pc() alone corrupts the flags. The interface also cannot raise
 * #GP or reach an x2APIC. A QEMU built with modules, as Debian's is, exports what is needed.
 */
#pragma once

#include "model/core/machine.h"

/* The general registers are in the order of their encodings. */
enum vcpu_register {
    RAX,
    RCX,
    RDX,
    RBX,
    RSP,
    RBP,
    RSI,
    RDI,
    R8,
    R15 = R8 + 7,
    RIP,
    CS,
    CR0,
    CR4,
    EFER,
    VCPU_REGISTER_COUNT,
};

#define RFLAGS_TF 0x100U
#define RFLAGS_IF 0x200U

struct cpuid {
    uint32_t eax, ebx, ecx, edx;
};

struct vcpu {
    void *state;         /* QEMU's CPUState */
    void *env;           /* QEMU's CPUX86State */
    const uint64_t *rip; /* in that */
    void *apic;
    /* Where the running callback returns to in translated code, which identifies its instruction.
     */
    uintptr_t call_site;
    struct qemu_plugin_register *registers[VCPU_REGISTER_COUNT];
};

/* What this QEMU does not export, or what it has otherwise than the model assumes; or NULL. */
const char *vcpu_missing_symbol(void);
const char *vcpu_wrong_guess(const struct vcpu *vcpu);
void vcpu_attach(struct vcpu *vcpu, unsigned index);

uint64_t vcpu_read(const struct vcpu *vcpu, enum vcpu_register name);
void vcpu_write(const struct vcpu *vcpu, enum vcpu_register name, uint64_t value);
/* The arithmetic flags are right only at the start of a block. */
uint64_t vcpu_rflags(const struct vcpu *vcpu);
uint64_t vcpu_tsc(const struct vcpu *vcpu);
unsigned vcpu_cpl(const struct vcpu *vcpu);
/* QEMU's own answer, before the model's changes. */
struct cpuid vcpu_cpuid(const struct vcpu *vcpu, uint32_t leaf, uint32_t subleaf);
void vcpu_run_rdmsr(const struct vcpu *vcpu);
/* Whether the running callback is this CPU's. */
bool vcpu_is_current(const struct vcpu *vcpu);
bool vcpu_is_in_guest(const struct vcpu *vcpu);
/* An aligned word, or 0. Unlike the plugin interface, this goes through nested page tables. */
uint64_t vcpu_load(const struct vcpu *vcpu, uint64_t address);
/* Only in a guest with V_INTR_MASKING: otherwise QEMU takes its lock itself. */
void vcpu_write_virtual_tpr(const struct vcpu *vcpu, uint64_t value);

/* Takes the #VMEXIT, and does not return, if a guest's instruction is intercepted. */
void vcpu_check_intercept(const struct vcpu *vcpu, uint32_t exit_code, uint64_t exit_info);
_Noreturn void vcpu_raise_gp(const struct vcpu *vcpu);
_Noreturn void vcpu_drop_exception(const struct vcpu *vcpu);
/* Goes back to before the instruction, where pending interrupts are taken. */
_Noreturn void vcpu_restart_instruction(const struct vcpu *vcpu);
/* Goes on after an instruction that the model has carried out, with its single-step trap. */
_Noreturn void vcpu_skip_instruction(const struct vcpu *vcpu, unsigned length);

/* By xAPIC offset, in either mode. */
uint32_t vcpu_apic_read(const struct vcpu *vcpu, unsigned offset);
void vcpu_apic_write(const struct vcpu *vcpu, unsigned offset, uint32_t value);
/* Sends this CPU the delivery mode and vector of an LVT entry. */
void vcpu_apic_send(const struct vcpu *vcpu, uint32_t lvt);
void vcpu_apic_send_to(uint32_t id, uint32_t lvt);
void vcpu_apic_enable_x2apic(const struct vcpu *vcpu);
