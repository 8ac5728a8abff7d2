/* What a bug report needs to say about the current CPU. Each instruction set has one of these. */
#pragma once

#include "pmu/pmu.h"

struct environment {
    struct phrase hypervisor; /* empty where none shows itself */
    struct phrase microcode;
    char registers[440]; /* the raw ones that enumerate the PMU, each as " NAME=VALUE" */
};

/* The environment starts zeroed. Any fault is left for access_faulted(). */
void environment_read(const struct pmu *pmu, struct environment *environment);
