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
    COUGAR_COVE,
    DARKMONT,
    ZEN2,
    ZEN4,
    ZEN5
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
    PEBS_ADAPTIVE,
    PEBS_32_COUNTERS,
    PEBS_SNAPSHOTS,
    PEBS_ARCHITECTURAL = 15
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
    unsigned missing_fixed; /* a bit for each of those that it lacks after all */
    bool perf_metrics;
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
    bool lbr_logging;
    bool auto_reload;
    uint32_t ibs; /* CPUID leaf 0x8000001b, or 0 */
    enum pebs_format pebs;
    bool pebs_baseline_hidden; /* as KVM has it: basic records, and only from general counters */
    bool pebs_format_hidden;   /* as QEMU has it for a guest that can migrate: only DS is left */
    bool freeze_refused;       /* as KVM has it: FREEZE_PERFMON_ON_PMI raises #GP */
};

extern struct x86_features x86;

static inline bool pebs_is_adaptive(void)
{
    return x86.pebs >= PEBS_ADAPTIVE && x86.pebs != PEBS_ARCHITECTURAL;
}

static inline uint32_t fixed_counters_of(const struct core_type *type)
{
    return ((UINT32_C(1) << type->fixed_counters) - 1) & ~type->missing_fixed;
}

static inline bool is_big_core_with_slots(enum microarchitecture core)
{
    return core == GOLDEN_COVE || core == COUGAR_COVE;
}

extern const struct model_arch x86_arch;
