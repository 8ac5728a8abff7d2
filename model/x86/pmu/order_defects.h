/* Defects that show only after three or more operations in a certain order. */
#pragma once

#include "model/x86/cpu/cpu.h"

struct order_snapshot {
    struct counter counters[MAX_COUNTERS];
    uint64_t global_ctrl, global_status;
};

bool order_defects_active(void);

/* Around a write to any PMU register. */
void order_defects_before(const struct cpu *cpu, struct order_snapshot *before);
void order_defects_after(struct cpu *cpu, const struct order_snapshot *before);
