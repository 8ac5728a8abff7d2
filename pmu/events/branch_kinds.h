/* The x86 events that tell kinds of branch apart. CPUID does not list them, and they have moved. */
#pragma once

#include "lib/bits.h"

enum branch_kind {
    KIND_CONDITIONAL,
    KIND_CONDITIONAL_TAKEN,
    KIND_NOT_TAKEN,
    KIND_CALL,
    KIND_RETURN,
    KIND_TAKEN,
    BRANCH_KINDS
};

/* Selectors, by kind; 0 where the core has none. Bits 47:40 are Intel's second unit mask. */
struct branch_kinds {
    uint64_t config[BRANCH_KINDS];
};

/* `hybrid_id` is CPUID.1AH:EAX. NULL for a core that is not known. */
const struct branch_kinds *branch_kinds_for(const char *vendor, uint32_t family, uint32_t model,
                                            uint32_t hybrid_id);
