/* The Branch Record Buffer Extension. */
#pragma once

#include "model/arm/qemu/exception.h"

extern const struct register_group brbe_registers;

void brbe_reset(struct arm_cpu *cpu);
/* After any change to the controls, the overflow flags or the Exception level. */
void brbe_refresh(struct arm_cpu *cpu);

/* Each is called while the CPU still counts as being at the source's Exception level. */
void brbe_branch(struct arm_cpu *cpu, enum occurrence branch, uint64_t source, uint64_t target,
                 bool mispredicted);
void brbe_exception(struct arm_cpu *cpu, const struct exception *exception);
void brbe_exception_return(struct arm_cpu *cpu, uint64_t source, uint64_t target,
                           unsigned target_el);
