/* What arch/x86_64's files share. */
#pragma once

#define KERNEL_CS 0x08
#define KERNEL_SS 0x10
#define USER_SS 0x1b
#define USER_CS 0x23
/*
 * A null task register cannot be loaded back, so firmware may be left with this one. edk2 reloads
 * it on every CPU that it wakes, and faults, unless it lies beyond the end of its GDT.
 */
#define TSS_SELECTOR 0x3f0

#define VECTOR_DEBUG 1
#define VECTOR_NMI 2
#define VECTOR_INVALID_OPCODE 6
#define VECTOR_DOUBLE_FAULT 8
#define VECTOR_GENERAL_PROTECTION 13
#define VECTOR_FIRST_INTERRUPT 32
#define VECTOR_LEVEL_RETURN 0x80
/* In the top priority class, so that the task priority can hold back all of firmware's. */
#define VECTOR_PMI 0xf4
#define VECTOR_WAKE 0xf5
#define VECTOR_SAMPLE 0xf6
#define VECTOR_SPURIOUS 0xff
#define VECTOR_STUB_SIZE 16

#ifndef __ASSEMBLER__

#include "arch/cpu.h"
#include "arch/x86_64/registers.h"

struct __attribute__((packed)) table_pointer {
    uint16_t limit;
    uint64_t base;
};

struct __attribute__((packed)) tss {
    uint32_t reserved0;
    uint64_t rsp[3];
    uint64_t reserved1;
    uint64_t ist[7];
    uint64_t reserved2;
    uint16_t reserved3, io_map;
};

struct cpu_state {
    uint64_t gdt[TSS_SELECTOR / 8 + 2];
    struct tss tss;
    uint64_t user_stack;
    uint64_t apic_base; /* 0 in x2APIC mode */
    bool apic_usable;
    uint32_t lvtpc;
    uint32_t extended_lvt; /* the offset of the entry that IBS uses, or 0 */
    bool sample_by_nmi;

    struct guest *guest;
    bool in_guest; /* or between two entries: interrupts are the guest's */
    uint64_t global_control_in_host, global_control_in_guest;

    struct {
        struct table_pointer gdt, idt;
        uint16_t cs, ss, ds, es, fs, gs, tr;
        uint64_t cr0, cr3, cr4, rflags, fs_base, gs_base;
        uint32_t tpr, svr, lvtpc, lint0;
        struct apic_timer {
            uint32_t lvt, divide, initial;
            uint64_t deadline;
        } timer;
    } firmware;
};

/* As vectors.S pushes it. */
struct trap_frame {
    uint64_t r11, r10, r9, r8, rsi, rdi;
    uint64_t counter_low, counter_high;
    uint64_t rdx, rcx, rax, vector, error;
    uint64_t rip, cs, rflags, rsp, ss;
};

extern const uint8_t vector_stubs[], vector_pmi[], vector_nmi[], vector_level_return[];
extern const uint8_t vector_pmi_read[], vector_nmi_read[];

void trap_handle(struct trap_frame *frame);

/* With `in_guest`: replaces the host's position by the guest's, and applies a handler's changes. */
void guest_show(struct interruption *interruption);
void guest_resume_as(const struct interruption *interruption);

void code_segment_load(uint16_t selector);
void user_enter(void *work);

#endif
