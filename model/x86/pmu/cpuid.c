#include "model/x86/pmu/cpuid.h"
#include "model/x86/pmu/pebs_arch.h"

#define LEAF_FEATURES 0x1
#define LEAF_STRUCTURED_FEATURES 0x7
#define LEAF_PERFMON 0xa
#define LEAF_HYBRID 0x1a
#define LEAF_ARCH_LBR 0x1c
#define LEAF_PERFMON_EXTENDED 0x23
#define LEAF_EXTENDED 0x80000000
#define LEAF_EXTENDED_FEATURES 0x80000001
#define LEAF_IBS 0x8000001b
#define LEAF_AMD_PERFMON 0x80000022

#define FLAG(n) (UINT32_C(1) << (n))
#define ECX_DTES64 FLAG(2)
#define ECX_PDCM FLAG(15)
#define EDX_DS FLAG(21)
#define EBX_HLE FLAG(4)
#define EDX_HYBRID FLAG(15)
#define EDX_ARCH_LBR FLAG(19)
#define EAX_ARCH_PERFMON_EXT FLAG(8)
#define EDX_ANYTHREAD_DEPRECATED FLAG(15)
#define EBX_UMASK2 FLAG(0)
#define EBX_EQ FLAG(1)
#define ECX_LOGGING_COUNTERS (UINT32_C(0xf) << 16)
#define ECX_EXTENDED_APIC FLAG(3)
#define ECX_IBS FLAG(10)
#define ECX_PERFCTR_EXT_CORE FLAG(23)
#define EAX_PERFMON_V2 FLAG(0)
#define EAX_LBR_STACK FLAG(1)
#define EAX_LBR_AND_PMC_FREEZE FLAG(2)
#define CORE_TYPE_ATOM 0x20U
#define CORE_TYPE_CORE 0x40U

MODEL_DEFECT(fixed_count_wrong, "xen-fixed-count", "intel-haswell intel-skylake",
             "CPUID gives the number of general counters as the number of fixed ones");
MODEL_DEFECT(phantom_counter, "x86-phantom-counter", "intel-* amd-zen4",
             "CPUID offers one more general counter than exists");
MODEL_DEFECT(host_leaf, "amd-host-perfmon-leaf", "amd-zen4",
             "Leaf 0x80000022 is the host's, with fabric counters whose MSRs fault");
MODEL_DEFECT(no_fixed_width, "intel-fixed-width-zero", "intel-*",
             "CPUID leaf 0xa lists fixed counters, and gives them no width");

static uint32_t architectural_events(const struct core_type *type)
{
    return is_big_core_with_slots(type->microarchitecture) ? 8 : 7;
}

/* On a hybrid part this leaf gives what every core has: that of the smaller type. */
static struct cpuid perfmon_leaf(void)
{
    const struct core_type *type = &x86.types[x86.hybrid];
    uint32_t general = type->general_counters + phantom_counter.active;
    uint32_t shared_fixed = fixed_counters_of(type) & fixed_counters_of(&x86.types[0]);
    uint32_t fixed = fixed_count_wrong.active ? general : (uint32_t)__builtin_ctz(~shared_fixed);
    struct cpuid out = {
        .eax = x86.version | general << 8 | x86.width << 16 | architectural_events(type) << 24,
    };

    if (x86.version >= 2)
        out.edx = fixed | (fixed && !no_fixed_width.active ? x86.width << 5 : 0);
    if (x86.version >= 5) {
        out.ecx = FLAG(fixed) - 1;
        out.edx |= EDX_ANYTHREAD_DEPRECATED;
    }
    return out;
}

static struct cpuid extended_perfmon_leaf(const struct core_type *type, uint32_t subleaf)
{
    uint32_t general = FLAG(type->general_counters) - 1, fixed = fixed_counters_of(type);
    uint32_t offered = FLAG(0) | FLAG(1) | FLAG(3) | (x86.auto_reload ? FLAG(2) : 0) |
                       (x86.pebs == PEBS_ARCHITECTURAL ? FLAG(4) | FLAG(5) : 0);

    switch (subleaf < 32 && (offered & FLAG(subleaf)) ? subleaf : UINT32_MAX) {
    case 0:
        return (struct cpuid){.eax = offered, .ebx = x86.version >= 6 ? EBX_UMASK2 | EBX_EQ : 0};
    case 1:
        return (struct cpuid){.eax = FLAG(type->general_counters + phantom_counter.active) - 1,
                              .ebx = fixed};
    case 2:
        return (struct cpuid){general, fixed, general, fixed};
    case 4:
        return (struct cpuid){.ebx = (uint32_t)(ARCH_PEBS_GROUPS >> 32)};
    case 5:
        return (struct cpuid){.eax = general, .ecx = fixed};
    case 3:
        return (struct cpuid){.eax = FLAG(architectural_events(type)) - 1};
    default:
        return (struct cpuid){0};
    }
}

/* Every depth that is a power of two; all three filters; all three kinds of information. */
static struct cpuid arch_lbr_leaf(void)
{
    struct cpuid out = {.ebx = 7, .ecx = 7 | (x86.lbr_logging ? ECX_LOGGING_COUNTERS : 0)};

    for (unsigned depth = 8; depth <= x86.lbr_depth; depth *= 2)
        out.eax |= FLAG(depth / 8 - 1);
    return out;
}

static void add_structured_features(struct cpuid *out, uint32_t subleaf)
{
    if (subleaf == 0) {
        if (x86.leaf_23 && out->eax == 0)
            out->eax = 1;
        /* HLE's prefixes may be ignored, so it can be offered with no transactions behind it. */
        out->ebx |= x86.tsx ? EBX_HLE : 0;
        out->edx |= (x86.hybrid ? EDX_HYBRID : 0) | (x86.lbr == LBR_ARCH ? EDX_ARCH_LBR : 0);
    }
    if (subleaf == 1 && x86.leaf_23)
        out->eax |= EAX_ARCH_PERFMON_EXT;
}

static uint32_t last_intel_leaf(void)
{
    if (x86.leaf_23)
        return LEAF_PERFMON_EXTENDED;
    return x86.lbr == LBR_ARCH || x86.hybrid ? LEAF_ARCH_LBR : LEAF_PERFMON;
}

static void amend_intel(const struct cpu *cpu, uint32_t leaf, uint32_t subleaf, struct cpuid *out)
{
    if (leaf == LEAF_FEATURES) {
        out->ecx |= ECX_PDCM | (x86.pebs ? ECX_DTES64 : 0);
        out->edx |= x86.pebs ? EDX_DS : 0;
    } else if (leaf == LEAF_STRUCTURED_FEATURES) {
        add_structured_features(out, subleaf);
    } else if (leaf == LEAF_PERFMON) {
        *out = perfmon_leaf();
    } else if (leaf == LEAF_HYBRID && x86.hybrid) {
        *out = (struct cpuid){.eax = (cpu->type_index ? CORE_TYPE_ATOM : CORE_TYPE_CORE) << 24 |
                                     (x86.types[0].microarchitecture == COUGAR_COVE ? 4 : 1)};
    } else if (leaf == LEAF_ARCH_LBR && x86.lbr == LBR_ARCH) {
        *out = arch_lbr_leaf();
    } else if (leaf == LEAF_PERFMON_EXTENDED && x86.leaf_23) {
        *out = extended_perfmon_leaf(cpu->type, subleaf);
    }
}

static void amend_amd(const struct cpu *cpu, uint32_t leaf, struct cpuid *out)
{
    if (leaf == LEAF_EXTENDED_FEATURES && x86.version != AMD_LEGACY)
        out->ecx |= ECX_PERFCTR_EXT_CORE;
    if (leaf == LEAF_EXTENDED_FEATURES && x86.ibs)
        out->ecx |= ECX_IBS | ECX_EXTENDED_APIC;
    if (leaf == LEAF_IBS)
        *out = (struct cpuid){.eax = x86.ibs};
    if (leaf != LEAF_AMD_PERFMON || x86.version != AMD_PERFMON_V2)
        return;
    *out = (struct cpuid){.eax = EAX_PERFMON_V2,
                          .ebx = cpu->type->general_counters + phantom_counter.active};
    if (host_leaf.active)
        out->ebx |= 16 << 10;
    if (x86.lbr == LBR_AMD_V2) {
        out->eax |= EAX_LBR_STACK | EAX_LBR_AND_PMC_FREEZE;
        out->ebx |= x86.lbr_depth << 4;
    }
}

struct cpuid cpuid_query(const struct cpu *cpu, uint32_t leaf, uint32_t subleaf)
{
    bool intel = x86.vendor == VENDOR_INTEL;
    uint32_t first = intel ? 0 : LEAF_EXTENDED;
    uint32_t last_amd_leaf = x86.version == AMD_PERFMON_V2 ? LEAF_AMD_PERFMON : LEAF_IBS;
    uint32_t last = intel ? last_intel_leaf() : last_amd_leaf;
    uint32_t qemu_last = vcpu_cpuid(&cpu->vcpu, first, 0).eax;
    struct cpuid out = {0};

    if (leaf <= qemu_last || leaf > last)
        out = vcpu_cpuid(&cpu->vcpu, leaf, subleaf);
    if (leaf == first && qemu_last < last)
        out.eax = last;
    if (intel)
        amend_intel(cpu, leaf, subleaf, &out);
    else
        amend_amd(cpu, leaf, &out);
    return out;
}
