/* What has happened on a CPU since its counters were last brought up to date. */
#pragma once

#include <stdint.h>

/* An event is the sum of a set of these. */
enum occurrence {
    /* The ways to leave a block come first, so that a block's exit indexes the tally. */
    OCC_NO_BRANCH,
    OCC_DIRECT,
    OCC_INDIRECT,
    OCC_DIRECT_CALL,
    OCC_INDIRECT_CALL,
    OCC_RETURN,
    OCC_ERET,
    OCC_CONDITIONAL_TAKEN,
    OCC_CONDITIONAL_SKIPPED,
    /* The four that a block sums in one word. */
    OCC_LOAD,
    OCC_STORE,
    OCC_STORE_EXCLUSIVE,
    OCC_ISB,

    OCC_INSTRUCTION,
    OCC_CYCLE,
    OCC_STORE_EXCLUSIVE_PASSED,
    OCC_LOAD_REFILL,
    OCC_STORE_REFILL,
    OCC_L2_REFILL,
    OCC_CONDITIONAL_MISPREDICT,
    OCC_INDIRECT_MISPREDICT,
    OCC_BRANCH_RECORD,
    OCC_SVC,
    OCC_HVC,
    OCC_SMC,
    OCC_IRQ,
    OCC_FIQ,
    OCC_OTHER_EXCEPTION,
    OCC_ERRATUM, /* counts that an erratum adds */
    OCC_COUNT,
};

#define OCC(name) (UINT32_C(1) << OCC_##name)
#define OCCS_CONDITIONAL (OCC(CONDITIONAL_TAKEN) | OCC(CONDITIONAL_SKIPPED))
#define OCCS_IMMEDIATE (OCC(DIRECT) | OCC(DIRECT_CALL) | OCCS_CONDITIONAL)
#define OCCS_REGISTER_BRANCH (OCC(INDIRECT) | OCC(INDIRECT_CALL) | OCC(RETURN))
#define OCCS_BRANCH (OCCS_IMMEDIATE | OCCS_REGISTER_BRANCH | OCC(ERET))
#define OCCS_TAKEN (OCCS_BRANCH & ~OCC(CONDITIONAL_SKIPPED))
#define OCCS_MISPREDICT (OCC(CONDITIONAL_MISPREDICT) | OCC(INDIRECT_MISPREDICT))
#define OCCS_STORE (OCC(STORE) | OCC(STORE_EXCLUSIVE_PASSED))
#define OCCS_ACCESS (OCC(LOAD) | OCCS_STORE)
#define OCCS_L1_REFILL (OCC(LOAD_REFILL) | OCC(STORE_REFILL))
#define OCCS_REFILL (OCCS_L1_REFILL | OCC(L2_REFILL))
#define OCCS_EXCEPTION (OCC(SVC) | OCC(HVC) | OCC(SMC) | OCC(IRQ) | OCC(FIQ) | OCC(OTHER_EXCEPTION))

#define PACKED_FIELD_BITS 16
#define PACKED(name) (UINT64_C(1) << (PACKED_FIELD_BITS * (OCC_##name - OCC_LOAD)))

struct tally {
    uint64_t packed; /* OCC_LOAD to OCC_ISB */
    uint32_t count[OCC_COUNT];
};
