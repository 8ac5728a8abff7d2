/* What Intel's and AMD's counters have in common. */
#pragma once

#include "arch/x86_64/registers.h"
#include "pmu/pmu.h"

#define EVTSEL_USR BIT(16)
#define EVTSEL_OS BIT(17)
#define EVTSEL_EDGE BIT(18)
#define EVTSEL_INT BIT(20)
#define EVTSEL_EN BIT(22)
#define EVTSEL_INV BIT(23)
#define EVTSEL_CMASK(n) ((uint64_t)(n) << 24)

/* Shorter periods give wrong interrupts on Haswell and Broadwell, and invite storms anywhere. */
#define X86_MIN_PERIOD 128

/* Writes a general counter's selector. Without a global control, the gate sets its enable bit. */
void x86_program_selector(struct pmu *pmu, uint32_t counter, const struct pmu_setup *setup,
                          uint64_t more_bits);

/* By the global control, or else by each selector's enable bit. */
void x86_gate(const struct pmu *pmu, uint64_t counters, struct gate *gate, uint32_t global_control);

uint64_t x86_read(const struct pmu *pmu, uint32_t counter);

/* For PMUs with no status register: a preset count has its top bit set until it wraps. */
uint64_t x86_wrapped(const struct pmu *pmu);

/* Restoring goes in reverse, so save first what starts the counters. */
void x86_save_register(struct pmu *pmu, uint32_t msr);
void x86_save_counters(struct pmu *pmu);
void x86_restore(struct pmu *pmu);

bool x86_is_amd(void);
bool x86_is_guest(void);

/* Looks the CPU up in the errata table. */
void x86_identify(struct pmu *pmu);

/* For a count or a flag: RDMSR alone does not wait for earlier instructions to retire. */
uint64_t x86_read_fenced(uint32_t msr);
