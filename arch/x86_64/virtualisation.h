/* What SVM and VMX have in common, and what each provides to guest.c. */
#pragma once

/* Offsets in struct guest. */
#define GUEST_RAX 0
#define GUEST_RCX 8
#define GUEST_RDX 16
#define GUEST_RBX 24
#define GUEST_RBP 32
#define GUEST_RSI 40
#define GUEST_RDI 48
#define GUEST_R8 56

#define VMCS_HOST_RSP 0x6c14
#define VMCS_HOST_RIP 0x6c16

#ifndef __ASSEMBLER__

#include "arch/guest.h"
#include "arch/x86_64/state.h"

/* Segment attributes, as bits 55:40 of a descriptor. */
#define ATTRIBUTES_CODE 0xa09b
#define ATTRIBUTES_DATA 0xc093
#define ATTRIBUTES_BUSY_TSS 0x008b
#define ATTRIBUTES_RING_3 0x60

#define DR7_IDLE 0x400
#define GUEST_PAGES 3

struct guest {
    uint64_t rax, rcx, rdx, rbx, rbp, rsi, rdi, r8_to_r15[8];
    uint64_t rip, rsp, rflags;
    enum level level; /* it has no IDT, so it stays where it starts */

    const struct hypervisor *hypervisor;
    guest_failure *on_failure;
    uint8_t *pages; /* GUEST_PAGES of them, zeroed when the guest is opened */
    bool open, launched, interruptible;
    struct toggle recorder; /* its selector is 0 unless branches are recorded */
    uint64_t cr0_before, cr4_before, efer_before, save_area_before;
};

enum guest_exit {
    EXIT_DONE,
    EXIT_INTERRUPT,
    EXIT_STEP
};

struct hypervisor {
    const char *name;
    const char *(*open)(struct guest *guest);
    void (*close)(struct guest *guest);

    /* One entry and its exit. An interrupt that caused the exit has been handled on return. */
    enum guest_exit (*run)(struct guest *guest);

    enum guest_recording (*recording)(const struct toggle *toggle);
};

extern const struct hypervisor svm_hypervisor, vmx_hypervisor;

__attribute__((noreturn)) void guest_fail(const struct guest *guest, const char *pattern, ...)
    PRINTF_LIKE(2);

void svm_last_branch(const struct guest *guest, uint64_t addresses[2]);

/* From guest_entry.S. The guest starts with the work's entry in RAX and its argument in RDI. */
extern const uint8_t svm_guest_start[], vmx_guest_start[], guest_code_end[];
void svm_enter(struct guest *guest, void *vmcb);

/* False when VMLAUNCH or VMRESUME fails. */
bool vmx_enter(struct guest *guest, bool launched);

#endif
