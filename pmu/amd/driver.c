#include "arch/fault.h"
#include "pmu/amd/amd.h"

#define CPUID_80000001_ECX_SVM BIT(2)
#define SMIS_RECEIVED 0x2b
#define CORE_COUNTERS 6
#define COUNTER_WIDTH 48
#define FAMILY_BULLDOZER 0x15

static void add_counters(struct pmu *pmu, uint32_t count)
{
    bool legacy = pmu->version == AMD_LEGACY;

    for (uint32_t number = 0; number < count; number++) {
        struct pmu_counter *counter = pmu_add_counter(pmu, number, COUNTER_GENERAL, COUNTER_WIDTH,
                                                      phrase("PERF_CTR%u", number).text);

        counter->reader = number;
        counter->control_register =
            legacy ? AMD_LEGACY_PERF_CTL0 + number : AMD_PERF_CTL0 + 2 * number;
        counter->value_register =
            legacy ? AMD_LEGACY_PERF_CTR0 + number : AMD_PERF_CTR0 + 2 * number;
    }
}

/* No event is architectural on AMD, but these codes have held since the K7 or since Zen. */
static void add_events(struct pmu *pmu)
{
    uint32_t family = x86_model().family;
    bool zen = family >= AMD_FAMILY_ZEN;
    /* Family 15h counts its cache unit's events, cycles among them, on its first three counters
     * only. */
    uint64_t l2_counters = family == FAMILY_BULLDOZER ? low_bits(3) : UINT64_MAX;

    pmu_add_event(pmu, EVENT_INSTRUCTIONS, 0xc0, UINT64_MAX);
    pmu_add_event(pmu, EVENT_BRANCHES, 0xc2, UINT64_MAX);
    pmu_add_event(pmu, EVENT_BRANCH_MISSES, 0xc3, UINT64_MAX);
    pmu_add_event(pmu, EVENT_CYCLES, 0x76, l2_counters);
    pmu_add_event(pmu, EVENT_CACHE_REFERENCES, zen ? 0xff60 : 0x077d, l2_counters);
    pmu_add_event(pmu, EVENT_CACHE_MISSES, zen ? 0x0964 : 0x077e, l2_counters);
    if (zen)
        pmu->intrusions = (struct pmu_event){.name = "SMIs",
                                             .meaning = EVENT_OTHER,
                                             .config = SMIS_RECEIVED,
                                             .counters = pmu->present};
    else
        pmu->features |= PMU_HIDDEN_FIRMWARE;
    /* Event 0x120 came with Zen 4, as did PerfMonV2. */
    if (pmu->version == AMD_PERF_MON_V2)
        pmu_add_event(pmu, EVENT_REF_CYCLES, 0x100000120, UINT64_MAX);
}

static bool amd_probe(struct pmu *pmu)
{
    static const char *const descriptions[] = {"AMD legacy counters", "AMD PerfCtrCore",
                                               "AMD PerfMonV2"};
    struct cpuid monitoring = cpuid(0x80000022, 0);
    uint32_t extended = cpuid(0x80000001, 0).ecx;
    uint32_t count = AMD_LEGACY_COUNTERS;

    if (!x86_is_amd())
        return false;
    pmu->features = PMU_FULL_WIDTH_WRITES;
    if (extended & CPUID_80000001_ECX_SVM)
        pmu->features |= PMU_SIDE_FILTER;
    if (monitoring.eax & CPUID_80000022_EAX_PERF_MON_V2 && field(monitoring.ebx, 3, 0)) {
        pmu->version = AMD_PERF_MON_V2;
        pmu->features |= PMU_ADVERTISED | PMU_OVERFLOW_FLAGS | PMU_GLOBAL_CONTROL;
        count = field(monitoring.ebx, 3, 0);
        if (monitoring.eax & CPUID_80000022_EAX_LBR_AND_PMC_FREEZE)
            pmu->features |= PMU_FREEZES;
    } else if (extended & CPUID_80000001_ECX_PERF_CTR_CORE) {
        pmu->version = AMD_PERF_CTR_CORE;
        pmu->features |= PMU_ADVERTISED;
        count = CORE_COUNTERS;
    }
    pmu->min_period = X86_MIN_PERIOD;
    x86_identify(pmu);
    add_counters(pmu, count);
    add_events(pmu);
    format(pmu->name, sizeof(pmu->name), "cpu");
    format(pmu->description, sizeof(pmu->description), "%s", descriptions[pmu->version]);
    return true;
}

static void amd_save(struct pmu *pmu)
{
    if (pmu->version == AMD_PERF_MON_V2)
        x86_save_register(pmu, AMD_GLOBAL_CTL);
    x86_save_counters(pmu);
}

static void amd_acknowledge(struct pmu *pmu, uint64_t counters)
{
    if (pmu->version == AMD_PERF_MON_V2)
        msr_write(AMD_GLOBAL_STATUS_CLR,
                  counters | (pmu->features & PMU_FREEZES ? GLOBAL_STATUS_PMCF : 0));
}

static void amd_reset(struct pmu *pmu)
{
    if (pmu->version == AMD_PERF_MON_V2)
        msr_write(AMD_GLOBAL_CTL, 0);
    for_each_bit(index, pmu->present) {
        pmu->counters[index].control = 0;
        msr_write(pmu->counters[index].control_register, 0);
        msr_write(pmu->counters[index].value_register, 0);
    }
    if (pmu->features & PMU_FREEZES)
        msr_write(AMD_DEBUG_CTL, msr_read(AMD_DEBUG_CTL) & ~DEBUG_CTL_FPMCI);
    amd_acknowledge(pmu, pmu->present);
}

/* Erratum 1292's work-around is for retire events, and must not be used with an interrupt. */
static bool takes_1292_work_around(const struct pmu *pmu, uint32_t counter,
                                   const struct pmu_setup *setup)
{
    uint32_t code = field(setup->event->config, 35, 32) << 8 | field(setup->event->config, 7, 0);

    return counter == 2 && pmu_erratum(pmu, SYMPTOM_ONLY_COUNTER_2_EXACT) && !setup->interrupt &&
           ((code >= 0xc0 && code <= 0xc5) || code == 0xc8 || code == 0xd1);
}

static void amd_program(struct pmu *pmu, uint32_t counter, const struct pmu_setup *setup)
{
    static const uint64_t sides[] = {
        [SIDE_HOST] = PERF_CTL_HOST_ONLY, [SIDE_GUEST] = PERF_CTL_GUEST_ONLY};
    bool work_around = takes_1292_work_around(pmu, counter, setup);

    /* A hypervisor may drop the bit, and it reads as 0 either way. */
    pmu->workaround_applied &= ~BIT(counter);
    if (work_around && !x86_is_guest())
        pmu->workaround_applied |= BIT(counter);
    x86_program_selector(pmu, counter, setup,
                         sides[setup->side] | (work_around ? PERF_CTL_ERRATUM_1292 : 0));
}

static void amd_gate(const struct pmu *pmu, uint64_t counters, struct gate *gate)
{
    x86_gate(pmu, counters, gate, AMD_GLOBAL_CTL);
}

static void amd_write(struct pmu *pmu, uint32_t counter, uint64_t value)
{
    msr_write(pmu->counters[counter].value_register, value & low_bits(COUNTER_WIDTH));
}

static uint64_t amd_overflowed(const struct pmu *pmu)
{
    return pmu->version == AMD_PERF_MON_V2 ? x86_read_fenced(AMD_GLOBAL_STATUS) & pmu->present
                                           : x86_wrapped(pmu);
}

static const char *amd_freeze_on_overflow(struct pmu *pmu)
{
    if (!(pmu->features & PMU_FREEZES))
        return "CPUID leaf 0x80000022 offers no LbrAndPmcFreeze";
    msr_write(AMD_DEBUG_CTL, msr_read(AMD_DEBUG_CTL) | DEBUG_CTL_FPMCI);
    if (access_faulted(NULL))
        return "setting DebugCtl.FPMCI faulted";
    if (!(msr_read(AMD_DEBUG_CTL) & DEBUG_CTL_FPMCI))
        return "DebugCtl.FPMCI ignored the write";
    pmu->freezing = true;
    return NULL;
}

static struct phrase amd_describe_control(const struct pmu *pmu, uint32_t counter)
{
    return phrase("PERF_CTL%u=0x%lx", counter, msr_read(pmu->counters[counter].control_register));
}

static struct phrase amd_describe_status(const struct pmu *pmu)
{
    if (pmu->version != AMD_PERF_MON_V2)
        return phrase("no status register before PerfMonV2");
    return phrase("PerfCntrGlobalStatus=0x%lx", msr_read(AMD_GLOBAL_STATUS));
}

const struct pmu_driver amd_driver = {
    .name = "amd",
    .family = FAMILY_AMD,
    .probe = amd_probe,
    .save = amd_save,
    .restore = x86_restore,
    .reset = amd_reset,
    .program = amd_program,
    .gate = amd_gate,
    .read = x86_read,
    .write = amd_write,
    .overflowed = amd_overflowed,
    .acknowledge = amd_acknowledge,
    .freeze_on_overflow = amd_freeze_on_overflow,
    .describe_control = amd_describe_control,
    .describe_status = amd_describe_status,
};

PMU_DRIVER(amd_driver);
