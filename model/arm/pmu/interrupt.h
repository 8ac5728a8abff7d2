/* The overflow interrupt: its skid, and a level-sensitive line into the GIC or the FIQ input. */
#pragma once

#include "model/arm/cpu/access.h"

extern const struct register_group interrupt_registers;

void interrupt_reset(struct arm_cpu *cpu);
/* A counter whose interrupt is enabled has just overflowed. */
void interrupt_start_skid(struct arm_cpu *cpu, unsigned counter);
/* Of the counters that request an interrupt, those whose skid has passed. */
uint64_t interrupt_arrived(struct arm_cpu *cpu, uint64_t requests);
void interrupt_drive(struct arm_cpu *cpu, bool level);
void interrupt_keep_pending(struct arm_cpu *cpu);
void interrupt_taken(struct arm_cpu *cpu, uint64_t pc);
/* Drops the line at once, ahead of a reset. */
void interrupt_power_down(struct arm_cpu *cpu);

/* For ipi-delay=: makes a private interrupt of a CPU pending, some instructions from now. */
void interrupt_send_late(struct arm_cpu *cpu, unsigned target, unsigned intid);
void interrupt_deliver_if_due(struct arm_cpu *cpu);
/* Delivers it now, since a CPU that sleeps retires nothing. */
void interrupt_hurry(struct arm_cpu *cpu);
