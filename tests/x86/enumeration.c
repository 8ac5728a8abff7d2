/* CPUID agrees with itself and with the registers. What it offers and no case tests is named. */
#include "arch/fault.h"
#include "pmu/amd/amd.h"
#include "pmu/intel/intel.h"
#include "tests/support/counting.h"

#define MSR_PERF_METRICS 0x329
#define IA32_MISC_ENABLE 0x1a0
#define AMD_NB_PERF_CTL0 0xc0010240
#define AMD_UMC_PERF_CTL0 0xc0010800

#define MISC_ENABLE_BTS_UNAVAILABLE BIT(11)
#define PERF_CAPABILITIES_PERF_METRICS BIT(15)
#define CPUID_1_EDX_DS BIT(21)
#define CPUID_7_EBX_PT BIT(25)
#define CPUID_7_EDX_ARCH_LBR BIT(19)
#define CPUID_7_1_EAX_ARCH_PERFMON_EXT BIT(8)
#define CPUID_80000001_ECX_IBS BIT(10)
#define CPUID_80000001_ECX_PERF_CTR_NB BIT(24)
#define CPUID_80000001_ECX_PERF_CTR_LLC BIT(28)
#define CPUID_80000008_EBX_BRS BIT(31)

#define SLOTS_COUNTER (INTEL_FIRST_FIXED + 3)

static void expect_readable(uint32_t msr, const char *because)
{
    struct fault fault;

    msr_read(msr);
    expect(!access_faulted(&fault), "expected MSR 0x%x to exist, since %s; but %s", msr, because,
           fault_describe(&fault).text);
}

static void check_intel(const struct pmu *pmu)
{
    struct cpuid leaf = cpuid(0xa, 0);
    uint32_t last_leaf = cpuid(0, 0).eax;
    uint64_t listed = low_bits(field(leaf.eax, 15, 8));

    if (pmu->version >= 2)
        listed |= (low_bits(field(leaf.edx, 4, 0)) | (pmu->version >= 5 ? leaf.ecx : 0))
                  << INTEL_FIRST_FIXED;
    /* A kind of counter with no width is not present, nor is one that leaf 0x23 leaves out. */
    expect(!(listed & ~pmu->present),
           "expected each counter of CPUID leaf 0xa (EAX=0x%x, ECX=0x%x, EDX=0x%x) to have a width "
           "and to be in leaf 0x23, but not the counters 0x%lx",
           leaf.eax, leaf.ecx, leaf.edx, listed & ~pmu->present);
    if (cpuid(7, 0).eax >= 1 && cpuid(7, 1).eax & CPUID_7_1_EAX_ARCH_PERFMON_EXT)
        expect(last_leaf >= 0x23, "expected leaf 0x23 with ArchPerfmonExt, but CPUID ends at 0x%x",
               last_leaf);
    if (cpuid(7, 0).edx & CPUID_7_EDX_ARCH_LBR)
        expect(field(cpuid(0x1c, 0).eax, 7, 0),
               "expected a depth in CPUID leaf 0x1c with Architectural LBR, read EAX=0x%x",
               cpuid(0x1c, 0).eax);
    if (pmu->capabilities & PERF_CAPABILITIES_PERF_METRICS) {
        expect(pmu->present & BIT(SLOTS_COUNTER),
               "expected IA32_FIXED_CTR3, since IA32_PERF_CAPABILITIES (0x%lx) offers PERF_METRICS",
               pmu->capabilities);
        expect_readable(MSR_PERF_METRICS, "IA32_PERF_CAPABILITIES offers PERF_METRICS");
    }
}

static void check_amd(void)
{
    struct cpuid leaf = cpuid(0x80000022, 0);
    uint32_t extended = cpuid(0x80000001, 0).ecx;
    uint32_t fabric = field(leaf.ebx, 15, 10);

    if (leaf.eax & CPUID_80000022_EAX_PERF_MON_V2) {
        expect(field(leaf.ebx, 3, 0),
               "expected core counters with PerfMonV2, read EBX=0x%x from CPUID leaf 0x80000022",
               leaf.ebx);
        expect_readable(AMD_GLOBAL_CTL, "CPUID leaf 0x80000022 offers PerfMonV2");
        expect_readable(AMD_GLOBAL_STATUS, "CPUID leaf 0x80000022 offers PerfMonV2");
    }
    if (leaf.eax & CPUID_80000022_EAX_LBR_STACK) {
        expect(field(leaf.ebx, 9, 4),
               "expected entries with LbrExtV2, read EBX=0x%x from CPUID leaf 0x80000022",
               leaf.ebx);
        expect_readable(AMD_DEBUG_EXTN_CTL, "CPUID leaf 0x80000022 offers LbrExtV2");
    }
    if (extended & CPUID_80000001_ECX_PERF_CTR_CORE)
        expect_readable(AMD_PERF_CTL0, "CPUID offers PerfCtrExtCore");
    if (extended & CPUID_80000001_ECX_PERF_CTR_NB || fabric)
        expect_readable(AMD_NB_PERF_CTL0 + 2 * (MAX(fabric, 1) - 1),
                        "CPUID offers fabric counters");
    if (field(leaf.ebx, 21, 16))
        expect_readable(AMD_UMC_PERF_CTL0,
                        "CPUID leaf 0x80000022 offers memory controller counters");
    expect_readable(AMD_LEGACY_PERF_CTL0, "every AMD64 core has the legacy counters");
}

CASE_WITH(NULL, CASE_NEEDS_NO_COUNTS, probe, enumeration,
          "what the identification registers offer agrees with itself, and exists")
{
    case_rule(enumeration_agrees);
    if (pmu->driver == &intel_driver)
        check_intel(pmu);
    else
        check_amd();
}

static void name_if(bool advertised, const char *feature)
{
    if (advertised)
        case_untested(feature, "pmutest has no case for it");
}

CASE_WITH(NULL, CASE_NEEDS_NO_COUNTS | CASE_ONLY_REPORTS, probe, untested,
          "names the monitoring features that are advertised and have no case")
{
    uint32_t extended = cpuid(0x80000001, 0).ecx;

    if (pmu->driver == &intel_driver) {
        name_if(cpuid(7, 0).ebx & CPUID_7_EBX_PT, "processor-trace");
        name_if(cpuid(1, 0).edx & CPUID_1_EDX_DS &&
                    !(msr_read(IA32_MISC_ENABLE) & MISC_ENABLE_BTS_UNAVAILABLE),
                "branch-trace-store");
        name_if(pmu->capabilities & PERF_CAPABILITIES_PERF_METRICS, "perf-metrics");
        for_each_bit(counter, pmu->present & ~low_bits(INTEL_FIRST_FIXED + INTEL_KNOWN_FIXED))
            case_untested(pmu->counters[counter].name, "pmutest does not know what it counts");
        return;
    }
    name_if(extended & CPUID_80000001_ECX_IBS, "ibs");
    name_if(extended & CPUID_80000001_ECX_PERF_CTR_NB || field(cpuid(0x80000022, 0).ebx, 15, 10),
            "fabric-counters");
    name_if(extended & CPUID_80000001_ECX_PERF_CTR_LLC, "cache-counters");
    name_if(field(cpuid(0x80000022, 0).ebx, 21, 16), "memory-controller-counters");
    name_if(cpuid(0x80000008, 0).ebx & CPUID_80000008_EBX_BRS, "branch-sampling");
}
