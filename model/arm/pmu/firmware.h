/* Firmware and the board: EL3, the state at hand-over, and how the interrupt is wired and named. */
#pragma once

#include "model/arm/cpu/access.h"

#define VIRT_PMU_INTID 23

/* Adds the features that an active defect needs. */
void firmware_adjust_features(void);
bool firmware_leaves_counters_running(void);
void firmware_hand_over(struct arm_cpu *cpu);

/* What EL3 does with an access that the lower levels allow. */
enum verdict firmware_check_brbe(void);
enum verdict firmware_check_pmuv3p9(void);
bool firmware_exposes_instruction_counter(void);

/* The GIC input that the overflow really drives, or 0. */
unsigned firmware_wired_intid(const struct arm_cpu *cpu);
/* Whether the MADT gives that core type no interrupt. */
bool firmware_omits_interrupt(unsigned type_index);
/* Counts what EL3 does for a call that returns. */
void firmware_serve_call(struct arm_cpu *cpu);
