/* The PMU being modelled: a profile's data, after the overrides. */
#pragma once

#include "model/core/config.h"

#define MAX_GENERAL_COUNTERS 15
#define MAX_FIXED_COUNTERS 7

enum vendor {
    VENDOR_INTEL,
    VENDOR_AMD
};
enum microarchitecture {
    HASWELL,
    SKYLAKE,
    GOLDEN_COVE,
    GRACEMONT,
    ZEN2,
    ZEN4
};
enum lbr_kind {
    LBR_NONE,
    LBR_HASWELL,
    LBR_SKYLAKE,
    LBR_ARCH,
    LBR_AMD_PAIR,
    LBR_AMD_V2
};
/* The values are those of PEBS_FMT in IA32_PERF_CAPABILITIES. */
enum pebs_format {
    PEBS_NONE,
    PEBS_NEHALEM,
    PEBS_HASWELL,
    PEBS_SKYLAKE,
    PEBS_ADAPTIVE
};
enum amd_version {
    AMD_LEGACY,
    AMD_PERFCTR_CORE,
    AMD_PERFMON_V2
};

struct core_type {
    enum microarchitecture microarchitecture;
    unsigned general_counters;
    unsigned fixed_counters;
};

struct x86_features {
    enum vendor vendor;
    unsigned version; /* Intel's version ID, or an enum amd_version */
    unsigned width;
    bool hybrid;
    struct core_type types[MODEL_MAX_CORE_TYPES];
    bool full_width_writes;
    bool leaf_23;
    bool tsx;
    bool x2apic_at_boot;
    enum lbr_kind lbr;
    unsigned lbr_depth;
    unsigned lbr_format; /* of a model-specific LBR, as in IA32_PERF_CAPABILITIES */
    enum pebs_format pebs;
    bool pebs_baseline_hidden; /* as KVM has it: basic records, and only from general counters */
    bool pebs_format_hidden;   /* as QEMU has it for a guest that can migrate: only DS is left */
    bool freeze_refused;       /* as KVM has it: FREEZE_PERFMON_ON_PMI raises #GP */
};

extern struct x86_features x86;
extern const struct model_arch x86_arch;
