/* Event codes: what each counts, after shuffle= and deny=. */
#pragma once

#include "model/arm/cpu/cpu.h"

#define EVENT_SW_INCR 0x00
#define EVENT_ST_RETIRED 0x07
#define EVENT_INST_RETIRED 0x08
#define EVENT_CPU_CYCLES 0x11
#define EVENT_CHAIN 0x1e
#define EVENT_BR_RETIRED 0x21

/* The documented code of the event that a selector chooses. */
unsigned events_unshuffle(unsigned selector);
bool events_denied(unsigned selector);

uint32_t events_pmuv3_occurrences(const struct arm_cpu *cpu, unsigned selector);
/* PMCEID0_EL0 or PMCEID1_EL0. */
uint64_t events_pmceid(const struct arm_cpu *cpu, unsigned half);
