/* What an Arm profile has, after the overrides. */
#pragma once

#include "model/core/registry.h"

/* The values of ID_AA64DFR0_EL1.PMUVer. */
enum pmu_version {
    PMU_NONE = 0,
    PMU_V3 = 1,
    PMU_V3P1 = 4,
    PMU_V3P4,
    PMU_V3P5,
    PMU_V3P7,
    PMU_V3P8,
    PMU_V3P9,
};

enum el3_mode {
    EL3_ABSENT,
    EL3_OPEN,
    EL3_LOCKED, /* firmware traps BRBE and the PMUv3p9 registers, and never returns */
};

enum event_set {
    EVENTS_GENERIC = 1,
    EVENTS_CORTEX_A53 = 2,
    EVENTS_CORTEX_A76 = 4,
};

struct arm_core_type {
    uint32_t midr; /* 0 keeps QEMU's */
    enum pmu_version version;
    unsigned counters;
    enum event_set events;
};

struct arm_features {
    const struct arm_pmu *pmu;
    unsigned type_count;
    struct arm_core_type types[MODEL_MAX_CORE_TYPES];
    unsigned brbe_records; /* 0 without BRBE */
    bool spe;
    enum el3_mode el3;
    unsigned apple_overflow_bit;
};

#define PMUV3_PROFILES "arm-brbe arm-biglittle"
#define ARM_PROFILES PMUV3_PROFILES " apple-m1"

extern struct arm_features arm_features;
extern const struct model_arch arm_arch;
