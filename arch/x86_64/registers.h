/* x86 system registers. MSR and RDPMC accesses recover from faults; see arch/fault.h. */
#pragma once

#include "arch/trace.h"

#define IA32_APIC_BASE 0x1b
#define IA32_PAT 0x277
#define IA32_EFER 0xc0000080
#define IA32_FS_BASE 0xc0000100
#define IA32_GS_BASE 0xc0000101

#define CR0_WP BIT(16)
#define CR4_PGE BIT(7)
#define CR4_PCE BIT(8)
#define CR4_LA57 BIT(12)
#define CR4_SMEP BIT(20)
#define CR4_SMAP BIT(21)
#define CR4_CET BIT(23)
#define CR4_LASS BIT(27)
#define CR4_FRED BIT(32)

#define CPUID_1_ECX_HYPERVISOR BIT(31)

#define DR6_IDLE 0xffff0ff0

#define RFLAGS_FIXED BIT(1)
#define RFLAGS_TF BIT(8)
#define RFLAGS_IF BIT(9)

struct cpuid {
    uint32_t eax, ebx, ecx, edx;
};

/* All zero for a leaf past the last, where Intel would repeat the last one. */
struct cpuid cpuid(uint32_t leaf, uint32_t subleaf);

/* With no check of the leaf, for a hypervisor's own ranges. */
struct cpuid raw_cpuid(uint32_t leaf, uint32_t subleaf);

struct x86_model {
    char vendor[13];
    uint32_t family, model, stepping;
};

struct x86_model x86_model(void);

static inline uint64_t msr_read(uint32_t msr)
{
    struct trace_entry *entry = trace_add(TRACE_READ, MSR_ID(msr), 0);
    uint32_t low;
    uint32_t high;

    __asm__ volatile("rdmsr" : "=a"(low), "=d"(high) : "c"(msr) : "memory");
    return entry->value = (uint64_t)high << 32 | low;
}

static inline void msr_write(uint32_t msr, uint64_t value)
{
    trace_add(TRACE_WRITE, MSR_ID(msr), value);
    __asm__ volatile("wrmsr" ::"c"(msr), "a"((uint32_t)value), "d"((uint32_t)(value >> 32))
                     : "memory");
}

static inline uint64_t rdpmc(uint32_t index)
{
    struct trace_entry *entry = trace_add(TRACE_READ, REGISTER_ID(SPACE_RDPMC, index), 0);
    uint32_t low;
    uint32_t high;

    __asm__ volatile("rdpmc" : "=a"(low), "=d"(high) : "c"(index) : "memory");
    return entry->value = (uint64_t)high << 32 | low;
}

#define CONTROL_REGISTER(name)                                                                     \
    static inline uint64_t name##_read(void)                                                       \
    {                                                                                              \
        uint64_t value;                                                                            \
        __asm__ volatile("mov %%" #name ", %0" : "=r"(value));                                     \
        return value;                                                                              \
    }                                                                                              \
    static inline void name##_write(uint64_t value)                                                \
    {                                                                                              \
        __asm__ volatile("mov %0, %%" #name ::"r"(value) : "memory");                              \
    }

CONTROL_REGISTER(cr0)
CONTROL_REGISTER(cr2)
CONTROL_REGISTER(cr3)
CONTROL_REGISTER(cr4)
CONTROL_REGISTER(dr6)

static inline uint64_t rflags_read(void)
{
    uint64_t value;

    __asm__ volatile("pushfq; pop %0" : "=r"(value));
    return value;
}
