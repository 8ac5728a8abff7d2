/* The Statistical Profiling Extension, as FEAT_SPEv1p2. An instruction is one operation. */
#pragma once

#include "model/arm/cpu/access.h"

#define SPE_VERSION 3
#define SPE_INTID 21

#define PMSCR_E0SPE BIT64(0)
#define PMSCR_EXSPE BIT64(1)
#define PMSCR_TS BIT64(5)
#define PMBLIMITR_E BIT64(0)
#define PMBLIMITR_LIMIT BITS64(63, 12)
#define PMBSR_S BIT64(17)

/* Records start on a multiple of the first, and take at most the second. */
#define SPE_ALIGN_LOG2 4
#define SPE_MAX_SIZE_LOG2 6

extern const struct register_group spe_registers;

void spe_reset(struct arm_cpu *cpu);
bool spe_is_owned_by_el2(const struct arm_cpu *cpu);

/* Counts what has retired, and samples the last of it if its turn has come. */
void spe_settle(struct arm_cpu *cpu);
/* After a change of state: drives the interrupt. Returns the instructions until something is due.
 */
uint64_t spe_refresh(struct arm_cpu *cpu);
/* Sets again the GIC's latch, which software has cleared. */
void spe_keep_pending(struct arm_cpu *cpu);

/* Filters the operation that has just retired, and writes its record. */
void spe_sample(struct arm_cpu *cpu);
/* Writes the records that are held back, if that can be done now. */
void spe_drain(struct arm_cpu *cpu);
