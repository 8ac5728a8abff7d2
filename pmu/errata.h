/* Documented errata and quirks, by CPU identity. On such a CPU a case avoids or excuses them. */
#pragma once

#include "pmu/errata/table.h"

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
