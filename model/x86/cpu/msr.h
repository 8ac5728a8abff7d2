/* Model-specific registers. Each part of the PMU answers for its own. */
#pragma once

#include "model/x86/cpu/cpu.h"

#define IA32_DEBUGCTL 0x1d9

enum msr_result {
    MSR_UNKNOWN,
    MSR_DONE,
    MSR_FAULT
};

struct msr_access {
    uint32_t index;
    bool write;
    uint64_t value;
};

void msr_reset(struct cpu *cpu);
/* MSR_UNKNOWN leaves the access to QEMU. */
enum msr_result msr_access(struct cpu *cpu, struct msr_access *access);

/* A register that faults on a write of any bit outside valid. */
enum msr_result msr_checked(struct msr_access *access, uint64_t *stored, uint64_t valid);
/* A register that drops the bits outside valid. */
enum msr_result msr_masked(struct msr_access *access, uint64_t *stored, uint64_t valid);
/* A register that faults on a write of an address that is not canonical. */
enum msr_result msr_address(struct msr_access *access, uint64_t *stored);
enum msr_result msr_read_only(struct msr_access *access, uint64_t value);
/* The registers that set or clear bits of the global status. They read as 0. */
enum msr_result msr_change_status(struct cpu *cpu, struct msr_access *access, bool set);
enum msr_result msr_debugctl(struct cpu *cpu, struct msr_access *access, uint64_t valid);

void intel_reset(struct cpu *cpu);
enum msr_result intel_msr(struct cpu *cpu, struct msr_access *access);
void intel_note_emulated_instruction(struct cpu *cpu);
enum msr_result amd_msr(struct cpu *cpu, struct msr_access *access);
