/* AMD's extended LVT entries, which QEMU's APIC lacks: it drops a write, and reads 0. */
#pragma once

#include "model/x86/cpu/msr.h"

#define EXTENDED_LVT_OFFSET 0x500U

/* In x2APIC mode. */
enum msr_result extended_lvt_msr(struct cpu *cpu, struct msr_access *access);

/* In xAPIC mode: after the running instruction has accessed an address that may be an entry's. */
void extended_lvt_note_access(struct cpu *cpu, qemu_plugin_meminfo_t info, uint64_t address);
/* Before the next instruction: corrects the register that a read has loaded. */
void extended_lvt_finish_read(struct cpu *cpu);

static inline bool may_be_extended_lvt(uint64_t address)
{
    return (address & PAGE_OFFSET_MASK) - EXTENDED_LVT_OFFSET < EXTENDED_LVT_ENTRIES * 16U;
}
