/* Follows QEMU's own SVM, for AMD's HostOnly and GuestOnly filters. */
#pragma once

#include "model/x86/cpu/cpu.h"

#define PERF_CTL_GUEST_ONLY BIT64(40)
#define PERF_CTL_HOST_ONLY BIT64(41)

struct svm_exit {
    uint64_t pc; /* where the guest would go on */
    unsigned cpl;
    bool by_interrupt;
};

void svm_note_efer(struct cpu *cpu, uint64_t efer);
/* Before VMRUN. QEMU does not report #VMEXIT: it shows when the host reaches host_pc. */
void svm_prepare_entry(struct cpu *cpu, uint64_t host_pc);
/* After VMRUN has retired, in the host. */
void svm_enter_guest(struct cpu *cpu);
struct svm_exit svm_read_exit(const struct cpu *cpu);
void svm_leave_guest(struct cpu *cpu);
bool svm_lets_count(const struct cpu *cpu, uint64_t select);
