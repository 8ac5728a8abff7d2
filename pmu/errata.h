/* Documented errata and quirks, by CPU identity. On such a CPU a case avoids or excuses them. */
#pragma once

#include "lib/bits.h"

enum symptom {
    SYMPTOM_EXTRA_INSTRUCTIONS = 1 << 0,
    SYMPTOM_EXTRA_BRANCHES = 1 << 1,
    SYMPTOM_EXTRA_INSTRUCTIONS_AT_EXITS = 1 << 2,
    SYMPTOM_EXTRA_BRANCHES_AT_EXITS = 1 << 3,
    SYMPTOM_STALE_EVENT = 1 << 4,
    SYMPTOM_ONLY_COUNTER_2_EXACT = 1 << 5,
    SYMPTOM_TSX_TAKES_COUNTER_3 = 1 << 6,
    SYMPTOM_LATE_FLAG = 1 << 7,
    SYMPTOM_LATE_NMI = 1 << 8,
    SYMPTOM_LOST_SHARED_INTERRUPT = 1 << 9,
    SYMPTOM_UNLISTED_COUNTERS = 1 << 10,
    SYMPTOM_EXCEPTION_FILTER = 1 << 11,
    SYMPTOM_NO_EVENT_LIST = 1 << 12,
    SYMPTOM_LBR_FILTER_DROPS_CALLS = 1 << 13,
    SYMPTOM_PEBS_IGNORES_RING = 1 << 14,
    SYMPTOM_PEBS_LATE_THRESHOLD = 1 << 15,
    SYMPTOM_VMX_LOSES_GLOBAL_CONTROL = 1 << 16,
    SYMPTOM_RESERVED_STATUS_BITS = 1 << 17,
};

/* An Arm core's maker is its MIDR_EL1.Implementer. */
enum maker {
    MAKER_ARM = 0x41,
    MAKER_APPLE = 0x61,
    MAKER_INTEL = 0x100,
    MAKER_AMD,
};

struct pmu;

/* On Arm the family is 0 and the model is MIDR_EL1.PartNum. */
struct cpu_facts {
    uint32_t maker, family, model, stepping;
    uint32_t microcode;
    bool is_guest;
    bool is_big_core; /* of a hybrid part */
};

/* For drivers. */
void errata_identify(struct pmu *pmu, const struct cpu_facts *facts);

/* What explains one of these symptoms on this CPU, or NULL. */
const char *pmu_erratum(const struct pmu *pmu, uint32_t symptoms);

struct overcount {
    uint64_t expected, extra;
    uint64_t exits; /* instructions in the work that a hypervisor emulates, and far transfers */
    bool every_run; /* the least of many runs was this high, and not just one run */
};

/* The same for a count that is too high, but only as far as the erratum can account for it. */
const char *pmu_overcount_erratum(const struct pmu *pmu, uint32_t symptoms,
                                  const struct overcount *overcount);

/* This CPU's errata in turn; NULL past the last. */
const char *pmu_erratum_at(const struct pmu *pmu, uint32_t index);
