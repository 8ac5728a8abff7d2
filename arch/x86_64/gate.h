/* On x86 a gate is a list of MSR writes: the global control, or each counter's selector. */
#pragma once

#include "arch/toggle.h"

#define GATE_COUNT 0
#define GATE_WRITES 8

#ifndef __ASSEMBLER__

#include "arch/trace.h"

struct gate {
    uint64_t count;
    struct toggle writes[32];
};

static inline void gate_trace(const struct gate *gate, bool opens)
{
    for (const struct toggle *write = gate->writes; write < gate->writes + gate->count; write++)
        trace_add(TRACE_WRITE, MSR_ID(write->selector), opens ? write->open : write->close);
}

#endif
