/* The default skids are invented. check=off quiets QEMU about features that it cannot emulate. */
#include "model/x86/cpu/features.h"

/* Zen 4 adds the filter for L3 misses, and Zen 5 that for load latency. */
#define IBS_OF_ZEN2 0x3ff
#define IBS_OF_ZEN4 0xbff
#define IBS_OF_ZEN5 0x1bff

static const struct x86_features intel_haswell_pmu = {
    .vendor = VENDOR_INTEL,
    .version = 3,
    .width = 48,
    .types = {{HASWELL, 4, .fixed_counters = 3}},
    .full_width_writes = true,
    .lbr = LBR_HASWELL,
    .pebs = PEBS_HASWELL,
};
MODEL_PROFILE(intel_haswell, .name = "intel-haswell",
              .description = "Intel version 3, 16-entry LBR, PEBS format 2", .arch = &x86_arch,
              .qemu_cpu = "Haswell-noTSX,check=off", .default_cpus = 1, .default_skid = {"4-12"},
              .features = &intel_haswell_pmu);

static const struct x86_features intel_skylake_pmu = {
    .vendor = VENDOR_INTEL,
    .version = 4,
    .width = 48,
    .types = {{SKYLAKE, 4, .fixed_counters = 3}},
    .full_width_writes = true,
    .tsx = true,
    .lbr = LBR_SKYLAKE,
    .pebs = PEBS_SKYLAKE,
};
MODEL_PROFILE(intel_skylake, .name = "intel-skylake",
              .description = "Intel version 4, 32-entry LBR, PEBS format 3", .arch = &x86_arch,
              .qemu_cpu = "Skylake-Client,check=off", .default_cpus = 1, .default_skid = {"6-14"},
              .features = &intel_skylake_pmu);

static const struct x86_features intel_sapphirerapids_pmu = {
    .vendor = VENDOR_INTEL,
    .version = 5,
    .width = 48,
    .types = {{GOLDEN_COVE, 8, 4, .perf_metrics = true}},
    .full_width_writes = true,
    .lbr = LBR_ARCH,
    .pebs = PEBS_ADAPTIVE,
};
MODEL_PROFILE(intel_sapphirerapids, .name = "intel-sapphirerapids",
              .description = "Intel version 5, Architectural LBR, adaptive PEBS", .arch = &x86_arch,
              .qemu_cpu = "SapphireRapids,check=off", .default_cpus = 1, .default_skid = {"8-24"},
              .features = &intel_sapphirerapids_pmu);

/*
 * Linux 7.3's kvm_init_pmu_capability() caps the version and the fixed counters, and
 * vmx_get_perf_capabilities() drops Architectural LBR and PEBS_BASELINE. Of the remaining
 * capabilities, QEMU 11.1's FEAT_PERF_CAPABILITIES can migrate only the full-width writes.
 */
static const struct x86_features kvm_intel_pmu = {
    .vendor = VENDOR_INTEL,
    .version = 2,
    .width = 48,
    .types = {{GOLDEN_COVE, 8, .fixed_counters = 3}},
    .full_width_writes = true,
    .pebs = PEBS_ADAPTIVE,
    .pebs_baseline_hidden = true,
    .pebs_format_hidden = true,
    .freeze_refused = true,
};
MODEL_PROFILE(kvm_intel, .name = "kvm-intel", .takes_defects_of = "intel-sapphirerapids",
              .description = "What KVM and -cpu host show of Sapphire Rapids: version 2, no LBR",
              .arch = &x86_arch, .qemu_cpu = "SapphireRapids,check=off", .default_cpus = 1,
              .default_skid = {"8-24"}, .features = &kvm_intel_pmu);

static const struct x86_features intel_hybrid_pmu = {
    .vendor = VENDOR_INTEL,
    .version = 5,
    .width = 48,
    .hybrid = true,
    .types = {{GOLDEN_COVE, 8, 4, .perf_metrics = true}, {GRACEMONT, 6, .fixed_counters = 3}},
    .full_width_writes = true,
    .leaf_23 = true,
    .lbr = LBR_ARCH,
    .pebs = PEBS_ADAPTIVE,
};
MODEL_PROFILE(intel_hybrid, .name = "intel-hybrid",
              .description = "Intel version 5 with Golden Cove and Gracemont cores",
              .arch = &x86_arch,
              .qemu_cpu = "Skylake-Client,model=151,stepping=2,model-id=Hybrid,check=off",
              .default_cpus = 2, .default_skid = {"8-24", "30-50"}, .features = &intel_hybrid_pmu);

static const struct x86_features intel_pantherlake_pmu = {
    .vendor = VENDOR_INTEL,
    .version = 6,
    .width = 48,
    .hybrid = true,
    .types = {{COUGAR_COVE, 10, 4, .perf_metrics = true},
              {DARKMONT, 8, 7, .missing_fixed = 1 << 3}},
    .full_width_writes = true,
    .leaf_23 = true,
    .lbr = LBR_ARCH,
    .lbr_logging = true,
    .auto_reload = true,
    .pebs = PEBS_ARCHITECTURAL,
};
MODEL_PROFILE(
    intel_pantherlake, .name = "intel-pantherlake", .takes_defects_of = "intel-hybrid",
    .description = "Intel version 6 with Cougar Cove and Darkmont cores, architectural PEBS",
    .arch = &x86_arch, .qemu_cpu = "Skylake-Client,model=204,stepping=2,model-id=Hybrid,check=off",
    .default_cpus = 2, .default_skid = {"8-24", "30-50"}, .features = &intel_pantherlake_pmu);

static const struct x86_features amd_zen2_pmu = {
    .vendor = VENDOR_AMD,
    .version = AMD_PERFCTR_CORE,
    .width = 48,
    .types = {{ZEN2, .general_counters = 6}},
    .ibs = IBS_OF_ZEN2,
    .lbr = LBR_AMD_PAIR,
};
MODEL_PROFILE(amd_zen2, .name = "amd-zen2",
              .description = "AMD legacy and PerfCtrCore counters, last-branch pair, IBS",
              .arch = &x86_arch, .qemu_cpu = "EPYC-Rome,svm=on,x2apic=on,check=off",
              .default_cpus = 1, .default_skid = {"20-60"}, .features = &amd_zen2_pmu);

static const struct x86_features amd_zen4_pmu = {
    .vendor = VENDOR_AMD,
    .version = AMD_PERFMON_V2,
    .width = 48,
    .types = {{ZEN4, .general_counters = 6}},
    .ibs = IBS_OF_ZEN4,
    .lbr = LBR_AMD_V2,
};
MODEL_PROFILE(amd_zen4, .name = "amd-zen4", .description = "AMD PerfMonV2, LbrExtV2, IBS",
              .arch = &x86_arch, .qemu_cpu = "EPYC-Genoa,svm=on,x2apic=on,check=off",
              .default_cpus = 1, .default_skid = {"24-72"}, .features = &amd_zen4_pmu);

static const struct x86_features amd_zen5_pmu = {
    .vendor = VENDOR_AMD,
    .version = AMD_PERFMON_V2,
    .width = 48,
    .types = {{ZEN5, .general_counters = 6}},
    .ibs = IBS_OF_ZEN5,
    .lbr = LBR_AMD_V2,
};
MODEL_PROFILE(amd_zen5, .name = "amd-zen5", .takes_defects_of = "amd-zen4",
              .description = "AMD PerfMonV2, LbrExtV2, IBS with a load latency filter",
              .arch = &x86_arch, .qemu_cpu = "EPYC-Turin,svm=on,x2apic=on,check=off",
              .default_cpus = 1, .default_skid = {"24-72"}, .features = &amd_zen5_pmu);
