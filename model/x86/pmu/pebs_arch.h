/* Architectural PEBS: a physical buffer, with the controls in each counter's CFG_C. */
#pragma once

#include "model/x86/cpu/msr.h"
#include "model/x86/pmu/pebs_groups.h"

/* The same bits of CFG_C, of a record's header, and from bit 32 down of CPUID.23H.4:EBX. */
#define ARCH_PEBS_IN_SNAPSHOTS BIT64(35)
#define ARCH_PEBS_GENERAL_SNAPSHOT BIT64(36)
#define ARCH_PEBS_FIXED_SNAPSHOT BIT64(37)
#define ARCH_PEBS_LBRS BITS64(41, 40)
#define ARCH_PEBS_XMMS BIT64(49)
#define ARCH_PEBS_GPRS BIT64(61)
#define ARCH_PEBS_MEMORY BIT64(62)
#define ARCH_PEBS_GROUPS                                                                           \
    (BITS64(37, 35) | ARCH_PEBS_LBRS | ARCH_PEBS_XMMS | ARCH_PEBS_GPRS | ARCH_PEBS_MEMORY)

enum msr_result arch_pebs_msr(struct cpu *cpu, struct msr_access *access);
/* CFG_C, whose reload value auto counter reload uses too. */
enum msr_result arch_pebs_counter_msr(struct cpu *cpu, struct msr_access *access,
                                      struct counter *counter);

void arch_pebs_build(struct pebs_record *record, struct cpu *cpu, const struct pebs_sample *sample);
/* False if the record would end more than `leeway` bytes past the buffer. */
bool arch_pebs_store(struct cpu *cpu, const struct pebs_record *record, uint64_t leeway);
bool arch_pebs_is_at_threshold(const struct cpu *cpu);
