/* Which registers this PMU has, under every name, and which it must not have. */
#include "arch/fault.h"
#include "lib/string.h"
#include "tests/explore/x86_64/x86.h"
#include "tests/support/recording.h"

/* Past these, the old ranges run into other MSRs. */
#define LEGACY_GENERAL 8
#define LEGACY_FIXED 4
/* Above the northbridge, L3 and fabric counters that AMD numbers after the core's. */
#define NO_SUCH_COUNTER 0x400

#define HASH_BITS 10
#define MSR_LBR_SELECT 0x1c8
#define AMD_LBR_SELECT 0xc000010e
#define LBR_SELECT_FILTERS UINT64_C(0x1ff)

struct x86_layout x86_layout;

/* Open addressing. Entry 0 of the registers is the one with no role. */
static uint16_t by_id[1 << HASH_BITS];

static uint16_t *bucket_of(uint64_t id)
{
    size_t at = (id * UINT64_C(0x9e3779b97f4a7c15)) >> (64 - HASH_BITS);

    while (by_id[at] && x86_layout.registers[by_id[at]].id != id)
        at = (at + 1) % ARRAY_SIZE(by_id);
    return &by_id[at];
}

const struct x86_register *x86_register_of(uint64_t id)
{
    return &x86_layout.registers[*bucket_of(id)];
}

static void add(uint64_t id, enum role role, uint32_t counter, bool is_alias)
{
    uint16_t *bucket = bucket_of(id);

    if (*bucket)
        return;
    *bucket = (uint16_t)x86_layout.count;
    x86_layout.registers[x86_layout.count++] =
        (struct x86_register){id, (uint8_t)role, (uint8_t)counter, is_alias};
}

static void add_single(uint64_t id, enum role role)
{
    add(id, role, 0, false);
    x86_layout.by_role[role] = id;
}

static void add_counter(const struct pmu *pmu, uint32_t index)
{
    const struct pmu_counter *counter = &pmu->counters[index];
    bool general = counter->kind == COUNTER_GENERAL;

    add(MSR_ID(counter->value_register),
        general && !(pmu->features & PMU_FULL_WIDTH_WRITES) ? ROLE_SIGN_EXTENDED_COUNT : ROLE_COUNT,
        index, false);
    add(RDPMC_ID(counter->reader), ROLE_READER, index, false);
    if (general)
        add(MSR_ID(counter->control_register), ROLE_SELECTOR, index, false);
}

static void add_debugctl(void)
{
    add_single(MSR_ID(IA32_DEBUGCTL), ROLE_DEBUGCTL);
    x86_layout.debugctl = msr_read(IA32_DEBUGCTL);
    x86_layout.debugctl_bits = DEBUGCTL_FREEZE_PERFMON_ON_PMI;
}

static void add_amd(const struct pmu *pmu)
{
    for_each_bit(index, pmu->present & low_bits(AMD_LEGACY_COUNTERS)) {
        add(MSR_ID(AMD_LEGACY_PERF_CTR0 + index), ROLE_COUNT, index, true);
        add(MSR_ID(AMD_LEGACY_PERF_CTL0 + index), ROLE_SELECTOR, index, true);
    }
    if (x86_layout.zen)
        x86_layout.selector_bits |= SELECTOR_AMD_EVENT_HIGH;
    if (pmu->version != AMD_PERF_MON_V2)
        return;
    add_single(MSR_ID(AMD_GLOBAL_CTL), ROLE_GLOBAL_CONTROL);
    add_single(MSR_ID(AMD_GLOBAL_STATUS), ROLE_STATUS);
    add_single(MSR_ID(AMD_GLOBAL_STATUS_CLR), ROLE_STATUS_CLEAR);
    add_single(MSR_ID(AMD_GLOBAL_STATUS_SET), ROLE_STATUS_SET);
    if (pmu->features & PMU_FREEZES) {
        add_debugctl();
        x86_layout.status_bits |= GLOBAL_STATUS_CTR_FRZ;
    }
}

static void add_intel_absent(const struct pmu *pmu)
{
    /* KVM answers for the first two, which older software assumes. */
    for_each_bit(number, ~pmu->present & low_bits(LEGACY_GENERAL) & ~low_bits(2)) {
        add(MSR_ID(IA32_PMC0 + number), ROLE_ABSENT, 0, false);
        add(MSR_ID(IA32_PERFEVTSEL0 + number), ROLE_ABSENT, 0, false);
        add(RDPMC_ID(number), ROLE_ABSENT, 0, false);
    }
    for_each_bit(number, ~pmu->present >> INTEL_FIRST_FIXED & low_bits(LEGACY_FIXED)) {
        add(MSR_ID(IA32_FIXED_CTR0 + number), ROLE_ABSENT, 0, false);
        add(RDPMC_ID(RDPMC_FIXED | number), ROLE_ABSENT, 0, false);
    }
}

static void probe_any_thread(const struct pmu *pmu)
{
    uint32_t selector = pmu->counters[lowest_bit(x86_layout.general)].control_register;

    msr_write(selector, EVTSEL_ANY);
    if (access_faulted(NULL)) {
        for_each_bit(number, x86_layout.fixed >> INTEL_FIRST_FIXED)
            x86_layout.refused_any_thread |= FIXED_ANY << 4 * number;
    }
    msr_write(selector, 0);
}

static void add_intel(const struct pmu *pmu)
{
    for_each_bit(index, x86_layout.general & low_bits(LEGACY_GENERAL)) {
        add(MSR_ID(IA32_PMC0 + index), ROLE_SIGN_EXTENDED_COUNT, index, true);
        add(MSR_ID(IA32_PERFEVTSEL0 + index), ROLE_SELECTOR, index, true);
        if (pmu->capabilities & PERF_CAPABILITIES_FW_WRITE)
            add(MSR_ID(IA32_A_PMC0 + index), ROLE_COUNT, index, true);
    }
    for_each_bit(number, x86_layout.fixed >> INTEL_FIRST_FIXED & low_bits(LEGACY_FIXED))
        add(MSR_ID(IA32_FIXED_CTR0 + number), ROLE_COUNT, INTEL_FIRST_FIXED + number, true);
    if (intel_extended_leaf(0).ebx & CPUID_23_EBX_UMASK2)
        x86_layout.selector_bits |= EVTSEL_UMASK2(UINT8_MAX);
    add_single(RDPMC_ID(RDPMC_FAST_BIT), ROLE_FAST_READER);
    if (!pmu_erratum(pmu, SYMPTOM_UNLISTED_COUNTERS))
        add_intel_absent(pmu);
    if (pmu->version < 2)
        return;
    if (x86_layout.fixed)
        add_single(MSR_ID(IA32_FIXED_CTR_CTRL), ROLE_FIXED_CONTROL);
    add_single(MSR_ID(IA32_PERF_GLOBAL_CTRL), ROLE_GLOBAL_CONTROL);
    add_single(MSR_ID(IA32_PERF_GLOBAL_STATUS), ROLE_STATUS);
    add_single(MSR_ID(IA32_PERF_GLOBAL_STATUS_RESET), ROLE_STATUS_CLEAR);
    add_debugctl();
    if (x86_layout.general && pmu->version < 5)
        probe_any_thread(pmu);
    if (pmu->version < 4)
        return;
    add_single(MSR_ID(IA32_PERF_GLOBAL_STATUS_SET), ROLE_STATUS_SET);
    add_single(MSR_ID(IN_USE_MSR), ROLE_IN_USE);
    x86_layout.status_bits |= GLOBAL_STATUS_CTR_FRZ;
}

static void hold(struct subject *subject, uint64_t msr, uint64_t base, uint64_t bits)
{
    subject->held[subject->held_count++] = (struct held){MSR_ID(msr), base, bits};
}

static void add_recorder(struct subject *subject)
{
    struct recorder *recorder = open_recorder(subject->pmu);
    const struct toggle *toggle = &recorder->toggle;

    if (!recorder->driver)
        return;
    recorder_configure(recorder,
                       &(struct branch_filter){ALL_BRANCHES, ALL_LEVELS, .freeze = false});
    if (x86_layout.by_role[ROLE_DEBUGCTL] == MSR_ID(toggle->selector))
        x86_layout.debugctl_bits |= toggle->open ^ toggle->close;
    else
        hold(subject, toggle->selector, toggle->close, toggle->open ^ toggle->close);
    /* Architectural LBR, which can be resized, has its filter in the same register. */
    if (recorder->features & RECORDER_TYPE_FILTER && !recorder->depths)
        hold(subject, x86_layout.amd ? AMD_LBR_SELECT : MSR_LBR_SELECT, 0, LBR_SELECT_FILTERS);
}

void x86_probe(struct subject *subject)
{
    const struct pmu *pmu = subject->pmu;

    memset(by_id, 0, sizeof(by_id));
    x86_layout = (struct x86_layout){
        .amd = x86_is_amd(),
        .zen = x86_is_amd() && x86_model().family >= AMD_FAMILY_ZEN,
        .general = pmu_counters_of_kind(pmu, COUNTER_GENERAL),
        .fixed = pmu_counters_of_kind(pmu, COUNTER_FIXED),
        .selector_bits = SELECTOR_EVENT | SELECTOR_CONDITIONS | SELECTOR_CONTROLS,
        .status_bits = pmu->present,
        .count = 1,
    };
    for_each_bit(index, pmu->present)
        add_counter(pmu, index);
    add(RDPMC_ID(NO_SUCH_COUNTER), ROLE_ABSENT, 0, false);
    add_single(PCE_ID, ROLE_PCE);
    if (subject->has_interrupt)
        add_single(LVTPC_ID, ROLE_LVTPC);
    if (x86_layout.amd)
        add_amd(pmu);
    else
        add_intel(pmu);
    add_recorder(subject);
    /* PERF_METRICS ties the slots counter to rules of its own. */
    subject->in_play &= low_bits(RETIRING_COUNTER + 1) & ~BIT(SLOTS_COUNTER);
    subject->flag_needs_next_event = true;
    /* Haswell and Broadwell, the last cores of version 3, mishandle a short period. */
    if (!x86_layout.amd && pmu->version == 3 && !x86_is_guest())
        subject->shortest_period = pmu->min_period;
}
