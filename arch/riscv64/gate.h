/* On RISC-V only firmware can start a counter, so a gate is a pair of the driver's functions. */
#pragma once

#define GATE_PMU 0
#define GATE_COUNTERS 8
#define GATE_OPEN 16
#define GATE_CLOSE 24

#ifndef __ASSEMBLER__

#include "arch/trace.h"

struct pmu;

struct gate {
    const struct pmu *pmu;
    uint64_t counters;
    void (*open)(const struct pmu *pmu, uint64_t counters);
    void (*close)(const struct pmu *pmu, uint64_t counters);
};

/* The calls make their own entries. */
static inline void gate_trace(const struct gate *gate, bool opens)
{
    (void)gate;
    (void)opens;
}

#endif
