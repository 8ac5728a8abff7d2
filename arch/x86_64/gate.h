/* On x86 a gate is a list of MSR writes: the global control, or each counter's selector. */
#pragma once

#include "arch/toggle.h"

#define GATE_COUNT 0
#define GATE_WRITES 8

#ifndef __ASSEMBLER__

struct gate {
    uint64_t count;
    struct toggle writes[32];
};

#endif
