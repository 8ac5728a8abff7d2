/* Overrides, which make PMUs that no product has. */
#include "model/x86/cpu/features.h"

#include <string.h>

#include "model/x86/qemu/execute.h"

#define INTEL_LEGACY_MSR_COUNTERS 8
#define AMD_LEGACY_COUNTERS 4
#define AMD_CORE_COUNTERS 6

static unsigned counters_given;
static bool fixed_given, lbr_depth_given;

static bool require_intel(const char *key)
{
    return x86.vendor == VENDOR_INTEL || model_refuse("%s= needs an Intel profile", key);
}

static bool parse_version(const char *value)
{
    if (x86.vendor == VENDOR_INTEL)
        return model_parse_unsigned(value, 1, 6, &x86.version);
    return model_parse_choice(value, (const char *const[]){"legacy", "1", "2", NULL}, &x86.version);
}
MODEL_OPTION(parse_version, "version", "x86_64", "1 to 6 on Intel; legacy, 1 or 2 on AMD",
             "Architectural version; on AMD, 1 is PerfCtrCore and 2 is PerfMonV2");

static bool parse_counters(const char *value)
{
    return model_parse_unsigned(value, 1, MAX_GENERAL_COUNTERS, &counters_given);
}
MODEL_OPTION(parse_counters, "counters", "x86_64", "1 to 15", "General counters");

static bool parse_fixed(const char *value)
{
    unsigned count;

    if (!require_intel("fixed") || !model_parse_unsigned(value, 0, MAX_FIXED_COUNTERS, &count))
        return false;
    x86.types[0].fixed_counters = x86.types[1].fixed_counters = count;
    x86.types[0].missing_fixed = x86.types[1].missing_fixed = 0;
    fixed_given = count != 0;
    return true;
}
MODEL_OPTION(parse_fixed, "fixed", "x86_64", "0 to 7", "Intel fixed counters");

static bool parse_width(const char *value)
{
    return require_intel("width") && model_parse_unsigned(value, 32, 64, &x86.width);
}
MODEL_OPTION(parse_width, "width", "x86_64", "32 to 64", "Bits in an Intel counter");

static bool parse_full_width(const char *value)
{
    return require_intel("full-width") && model_parse_switch(value, &x86.full_width_writes);
}
MODEL_OPTION(parse_full_width, "full-width", "x86_64", "on or off", "The IA32_A_PMCx aliases");

static bool parse_leaf_23(const char *value)
{
    return require_intel("leaf23") && model_parse_switch(value, &x86.leaf_23);
}
MODEL_OPTION(parse_leaf_23, "leaf23", "x86_64", "on or off", "CPUID leaf 0x23");

static bool parse_lbr(const char *value)
{
    static const char *const names[] = {"none", "haswell", "skylake", "arch", "pair", "v2", NULL};
    unsigned kind;

    if (!model_parse_choice(value, names, &kind))
        return false;
    x86.lbr = kind;
    x86.lbr_format = 0;
    return kind == LBR_NONE || (kind >= LBR_AMD_PAIR) == (x86.vendor == VENDOR_AMD);
}
MODEL_OPTION(parse_lbr, "lbr", "x86_64",
             "none; haswell, skylake or arch on Intel; pair or v2 on AMD", "The branch recorder");

static bool parse_lbr_depth(const char *value)
{
    unsigned choice;

    if (!model_parse_choice(value, (const char *const[]){"8", "16", "32", NULL}, &choice))
        return false;
    x86.lbr_depth = 8U << choice;
    lbr_depth_given = true;
    return true;
}
MODEL_OPTION(parse_lbr_depth, "lbr-depth", "x86_64", "8, 16 or 32", "Branch records");

static bool parse_lbr_format(const char *value)
{
    static const char *const names[] = {"1", "2", "3", "4", "5", "6", "7", NULL};
    unsigned choice;

    if (!require_intel("lbr-format") || !model_parse_choice(value, names, &choice))
        return false;
    x86.lbr_format = choice + 1;
    x86.lbr = x86.lbr_format < 5 ? LBR_HASWELL : LBR_SKYLAKE;
    return true;
}
MODEL_OPTION(parse_lbr_format, "lbr-format", "x86_64", "1 to 7",
             "A model-specific LBR with this record format");

static bool parse_pebs(const char *value)
{
    static const char *const names[] = {"none", "1", "2", "3", "4", "5", "6", NULL};
    unsigned format;

    if (!model_parse_choice(value, names, &format))
        return false;
    x86.pebs = format;
    return format == PEBS_NONE || require_intel("pebs");
}
MODEL_OPTION(parse_pebs, "pebs", "x86_64", "none, or 1 to 6",
             "PEBS record format; from 4 it is adaptive, and 6 has counter snapshots");

static bool parse_ibs(const char *value)
{
    if (strcmp(value, "none") != 0)
        return false;
    x86.ibs = 0;
    return true;
}
MODEL_OPTION(parse_ibs, "ibs", "x86_64", "none", "Takes IBS away");

static bool parse_migratable(const char *value)
{
    return (x86.pebs_baseline_hidden || model_refuse("migratable= needs the profile kvm-intel")) &&
           model_parse_switch(value, &x86.pebs_format_hidden);
}
MODEL_OPTION(parse_migratable, "migratable", "x86_64", "on or off",
             "On kvm-intel, off shows PEBS, as -cpu host,migratable=no does");

static bool parse_apic(const char *value)
{
    unsigned mode;

    if (!model_parse_choice(value, (const char *const[]){"xapic", "x2apic", NULL}, &mode))
        return false;
    x86.x2apic_at_boot = mode == 1;
    return true;
}
MODEL_OPTION(parse_apic, "apic", "x86_64", "xapic or x2apic", "The mode that firmware starts in");

static void load_profile(const struct model_profile *profile)
{
    x86 = *(const struct x86_features *)profile->features;
}

static bool validate_intel(void)
{
    if (x86.version < 6 && counters_given > INTEL_LEGACY_MSR_COUNTERS)
        return model_refuse("more than 8 counters need version=6");
    if (x86.version < 6 || !x86.leaf_23) {
        x86.auto_reload = false;
        x86.pebs = x86.pebs == PEBS_ARCHITECTURAL ? PEBS_SNAPSHOTS : x86.pebs;
    }
    for (struct core_type *type = x86.types; type < x86.types + MODEL_MAX_CORE_TYPES; type++) {
        if (x86.version < 6 && type->general_counters > INTEL_LEGACY_MSR_COUNTERS)
            type->general_counters = INTEL_LEGACY_MSR_COUNTERS;
        type->perf_metrics = type->perf_metrics && x86.version >= 5 && type->fixed_counters > 3;
    }
    if (x86.version > 1)
        return true;
    if (fixed_given)
        return model_refuse("version=1 has no fixed counters");
    x86.types[0].fixed_counters = x86.types[1].fixed_counters = 0;
    x86.pebs = PEBS_NONE;
    x86.leaf_23 = false;
    return true;
}

static bool validate_amd(void)
{
    if (counters_given && x86.version != AMD_PERFMON_V2)
        return model_refuse("on AMD, counters= needs version=2, which alone enumerates them");
    if (counters_given > AMD_CORE_COUNTERS)
        return model_refuse("AMD has MSRs for at most 6 counters");
    /* No hypervisor offers it to a guest, and a host that is not followed has no extended LVT. */
    if (model_config.hypervisor)
        x86.ibs = 0;
    if (x86.version == AMD_LEGACY)
        x86.types[0].general_counters = AMD_LEGACY_COUNTERS;
    if (x86.version != AMD_PERFMON_V2 && x86.lbr == LBR_AMD_V2)
        x86.lbr = LBR_AMD_PAIR;
    return true;
}

static bool validate(void)
{
    if (counters_given)
        x86.types[0].general_counters = x86.types[1].general_counters = counters_given;
    if (!x86.lbr_format && (x86.lbr == LBR_HASWELL || x86.lbr == LBR_SKYLAKE))
        x86.lbr_format = x86.lbr == LBR_HASWELL ? 4 : 5;
    if (!lbr_depth_given)
        x86.lbr_depth = x86.lbr == LBR_SKYLAKE || x86.lbr == LBR_ARCH ? 32 : 16;
    return x86.vendor == VENDOR_INTEL ? validate_intel() : validate_amd();
}

const struct model_arch x86_arch = {"x86_64", load_profile, validate, execute_install};
