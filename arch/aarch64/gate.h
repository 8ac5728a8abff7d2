/* On AArch64 a gate is one write to open it, and one to close it. */
#pragma once

#define GATE_REGISTER 0
#define GATE_OPEN 8
#define GATE_CLOSE 16

#ifndef __ASSEMBLER__

#include "arch/trace.h"

/* window.S tells these apart by their values. */
enum gate_register {
    GATE_PMCNTEN = 0,     /* opens by PMCNTENSET_EL0, closes by PMCNTENCLR_EL0 */
    GATE_PMCR = 1,        /* PMCR_EL0 */
    GATE_APPLE_PMCR0 = 2, /* Apple's PMCR0_EL1 */
};

struct gate {
    enum gate_register target;
    uint64_t open, close;
};

static inline void gate_trace(const struct gate *gate, bool opens)
{
    const char *name = gate->target == GATE_PMCR          ? "PMCR_EL0"
                       : gate->target == GATE_APPLE_PMCR0 ? "PMCR0_EL1"
                       : opens                            ? "PMCNTENSET_EL0"
                                                          : "PMCNTENCLR_EL0";

    trace_add(TRACE_NAMED_WRITE, (uintptr_t)name, opens ? gate->open : gate->close);
}

#endif
