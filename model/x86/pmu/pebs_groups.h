/* The parts of a PEBS record that every format has in the same form. */
#pragma once

#include "model/x86/cpu/cpu.h"

#define ADAPTIVE_PROFILES "intel-sapphirerapids intel-hybrid"
#define XMM_REGISTERS 16
/* The fixed part of every group of architectural PEBS, and what varies. */
#define MAX_RECORD_WORDS (48 + 2 * XMM_REGISTERS + 3 * MAX_LBR_DEPTH + MAX_COUNTERS)

struct pebs_record {
    uint64_t words[MAX_RECORD_WORDS];
    unsigned count;
};

struct pebs_sample {
    uint64_t counters, next_pc;
    uint32_t signals;
};

uint64_t pebs_eventing_ip(const struct cpu *cpu, const struct pebs_sample *sample);
uint64_t pebs_applicable_counters(const struct pebs_sample *sample);

void pebs_put(struct pebs_record *record, uint64_t word);
void pebs_put_registers(struct pebs_record *record, const struct cpu *cpu,
                        const struct pebs_sample *sample);
/* The address, the data source and the latency. */
void pebs_put_memory_access(struct pebs_record *record, const struct cpu *cpu,
                            const struct pebs_sample *sample);
void pebs_put_xmms(struct pebs_record *record);
void pebs_put_branches(struct pebs_record *record, const struct cpu *cpu, uint64_t count);
/* A header, and the values of the counters in two masks. */
void pebs_put_snapshot(struct pebs_record *record, const struct cpu *cpu, uint32_t general,
                       uint32_t fixed);
