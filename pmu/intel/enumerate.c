/* What CPUID promises. The model number plays no part: a hypervisor may offer any subset. */
#include "arch/x86_64/virt/vmx.h"
#include "pmu/intel/intel.h"

#define CPUID_7_EDX_HYBRID BIT(15)
#define CPUID_7_1_EAX_ARCH_PERFMON_EXT BIT(8)
#define CPUID_23_COUNTERS_SUBLEAF 1
#define CPUID_23_EVENTS_SUBLEAF 3
#define CORE_TYPE_ATOM 0x20
#define MAX_FIXED_COUNTERS 16

struct offer {
    uint32_t general, fixed; /* a bit per counter */
    uint32_t general_width, fixed_width;
    uint32_t events; /* a bit per architectural event */
};

struct cpuid intel_extended_leaf(uint32_t subleaf)
{
    bool exists = cpuid(7, 0).eax >= 1 && cpuid(7, 1).eax & CPUID_7_1_EAX_ARCH_PERFMON_EXT &&
                  (!subleaf || cpuid(0x23, 0).eax & BIT(subleaf));

    return exists ? cpuid(0x23, subleaf) : (struct cpuid){0};
}

static struct offer read_offer(struct cpuid leaf, uint32_t version)
{
    uint32_t subleaves = intel_extended_leaf(0).eax;
    struct offer offer = {
        .general = (uint32_t)low_bits(field(leaf.eax, 15, 8)),
        .general_width = field(leaf.eax, 23, 16),
        .events = ~leaf.ebx & (uint32_t)low_bits(field(leaf.eax, 31, 24)),
    };

    if (version >= 2) {
        offer.fixed = (uint32_t)low_bits(field(leaf.edx, 4, 0)) | (version >= 5 ? leaf.ecx : 0);
        offer.fixed_width = field(leaf.edx, 12, 5);
    }
    /* On a hybrid part leaf 0xa gives what all cores share, and leaf 0x23 this core's own. */
    if (subleaves & BIT(CPUID_23_COUNTERS_SUBLEAF)) {
        offer.general = intel_extended_leaf(CPUID_23_COUNTERS_SUBLEAF).eax;
        offer.fixed = intel_extended_leaf(CPUID_23_COUNTERS_SUBLEAF).ebx;
    }
    if (subleaves & BIT(CPUID_23_EVENTS_SUBLEAF))
        offer.events = intel_extended_leaf(CPUID_23_EVENTS_SUBLEAF).eax;
    offer.general = offer.general_width ? offer.general : 0;
    offer.fixed &= offer.fixed_width ? (uint32_t)low_bits(MAX_FIXED_COUNTERS) : 0;
    return offer;
}

static void add_general(struct pmu *pmu, uint32_t number, uint32_t width)
{
    bool regular = pmu->version >= 6;
    bool full_width = pmu->features & PMU_FULL_WIDTH_WRITES;
    struct pmu_counter *counter =
        pmu_add_counter(pmu, number, COUNTER_GENERAL, width, phrase("IA32_PMC%u", number).text);

    counter->reader = number;
    counter->control_register =
        regular ? intel_counter_msr(number, IA32_PMC_CFG_A) : IA32_PERFEVTSEL0 + number;
    counter->value_register = regular      ? intel_counter_msr(number, IA32_PMC_CTR)
                              : full_width ? IA32_A_PMC0 + number
                                           : IA32_PMC0 + number;
    /* IA32_PMCx takes 32 bits and extends the sign. */
    if (!full_width)
        counter->max_period = MIN(counter->max_period, INT32_MAX);
}

static void add_fixed(struct pmu *pmu, uint32_t number, uint32_t width)
{
    struct pmu_counter *counter = pmu_add_counter(pmu, INTEL_FIRST_FIXED + number, COUNTER_FIXED,
                                                  width, phrase("IA32_FIXED_CTR%u", number).text);

    counter->reader = RDPMC_FIXED | number;
    counter->control_register = IA32_FIXED_CTR_CTRL;
    counter->value_register = pmu->version >= 6
                                  ? intel_counter_msr(INTEL_FIRST_FIXED + number, IA32_PMC_CTR)
                                  : IA32_FIXED_CTR0 + number;
}

static void add_events(struct pmu *pmu, const struct offer *offer)
{
    /* In the order of CPUID's bits. */
    static const struct {
        enum event_meaning meaning;
        uint16_t config;
        uint64_t fixed;
    } architectural[] = {
        {EVENT_CYCLES, 0x003c, BIT(INTEL_FIRST_FIXED + 1)},
        {EVENT_INSTRUCTIONS, 0x00c0, BIT(INTEL_FIRST_FIXED)},
        {EVENT_REF_CYCLES, 0x013c, BIT(INTEL_FIRST_FIXED + 2)},
        {EVENT_CACHE_REFERENCES, 0x4f2e, 0},
        {EVENT_CACHE_MISSES, 0x412e, 0},
        {EVENT_BRANCHES, 0x00c4, 0},
        {EVENT_BRANCH_MISSES, 0x00c5, 0},
        {EVENT_SLOTS, 0x01a4, BIT(INTEL_FIRST_FIXED + 3)},
    };

    for (uint32_t bit = 0; bit < ARRAY_SIZE(architectural); bit++)
        pmu_add_event(pmu, architectural[bit].meaning, architectural[bit].config,
                      architectural[bit].fixed | (offer->events & BIT(bit) ? offer->general : 0));
}

static const char *linux_name(void)
{
    if (!(cpuid(7, 0).edx & CPUID_7_EDX_HYBRID))
        return "cpu";
    return field(cpuid(0x1a, 0).eax, 31, 24) == CORE_TYPE_ATOM ? "cpu_atom" : "cpu_core";
}

bool intel_enumerate(struct pmu *pmu)
{
    struct cpuid leaf = cpuid(0xa, 0);
    struct offer offer;

    if (x86_is_amd())
        return false;
    pmu->version = field(leaf.eax, 7, 0);
    offer = read_offer(leaf, pmu->version);
    if (!pmu->version || !(offer.general | offer.fixed)) {
        format(pmu->description, sizeof(pmu->description),
               "CPUID leaf 0xa offers no counters (EAX=0x%x)", leaf.eax);
        return false;
    }
    if (cpuid(1, 0).ecx & CPUID_1_ECX_PDCM)
        pmu->capabilities = msr_read(IA32_PERF_CAPABILITIES);
    x86_identify(pmu);
    pmu->features = PMU_ADVERTISED;
    if (pmu->version >= 2)
        pmu->features |= PMU_OVERFLOW_FLAGS | PMU_GLOBAL_CONTROL | PMU_FREEZES;
    if (pmu->version >= 2 && vmx_can_load_global_control() &&
        !pmu_erratum(pmu, SYMPTOM_VMX_LOSES_GLOBAL_CONTROL))
        pmu->features |= PMU_SIDE_FILTER;
    if (pmu->version >= 6 || pmu->capabilities & PERF_CAPABILITIES_FW_WRITE)
        pmu->features |= PMU_FULL_WIDTH_WRITES;
    pmu->min_period = X86_MIN_PERIOD;
    for_each_bit(number, offer.general)
        add_general(pmu, number, MIN(offer.general_width, 64));
    for_each_bit(number, offer.fixed)
        add_fixed(pmu, number, MIN(offer.fixed_width, 64));
    add_events(pmu, &offer);
    format(pmu->name, sizeof(pmu->name), "%s", linux_name());
    format(pmu->description, sizeof(pmu->description), "Intel architectural PMU version %u",
           pmu->version);
    return true;
}
