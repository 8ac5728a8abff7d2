/* What each vendor's PMU is like without any file: its name, modifiers and generic events. */
#include "pmu/events/selector.h"

#define COMMON_MODIFIERS (EVENTS_USER | EVENTS_KERNEL | EVENTS_GUEST | EVENTS_HOST)

static const struct {
    const char *name, *pmu_name;
    uint32_t modifiers;
} vendors[EVENTS_VENDORS] = {
    [EVENTS_INTEL] = {"intel", "cpu", COMMON_MODIFIERS | EVENTS_PRECISE},
    [EVENTS_AMD] = {"amd", "cpu", COMMON_MODIFIERS},
    [EVENTS_ARM] = {"arm", "armv8_pmuv3", COMMON_MODIFIERS | EVENTS_HYPERVISOR},
    [EVENTS_APPLE] = {"apple", "apple_pmu", COMMON_MODIFIERS},
    [EVENTS_RISCV] = {"riscv", "cpu", COMMON_MODIFIERS},
};

/* 0 where the vendor has none. AMD's are Zen's; RISC-V's are SBI hardware event numbers. */
static const struct {
    const char *name, *alias;
    uint64_t config[EVENTS_VENDORS]; /* Intel, AMD, Arm, Apple, RISC-V */
} generics[EVENTS_GENERICS] = {
    [EVENTS_NOT_GENERIC] = {"", "", {0}},
    [EVENTS_CYCLES] = {"cycles", "cpu-cycles", {0x3c, 0x76, 0x11, 0x02, 1}},
    [EVENTS_INSTRUCTIONS] = {"instructions", "instructions", {0xc0, 0xc0, 0x08, 0x8c, 2}},
    [EVENTS_BRANCHES] = {"branches", "branch-instructions", {0xc4, 0xc2, 0x21, 0x8d, 5}},
    [EVENTS_BRANCH_MISSES] = {"branch-misses", "branch-misses", {0xc5, 0xc3, 0x10, 0xcb, 6}},
    [EVENTS_CACHE_REFERENCES] = {"cache-references", "cache-references", {0x4f2e, 0xff60, 4, 0, 3}},
    [EVENTS_CACHE_MISSES] = {"cache-misses", "cache-misses", {0x412e, 0x0964, 3, 0, 4}},
    [EVENTS_REF_CYCLES] = {"ref-cycles", "ref-cycles", {0x0300, 0x100000120, 0, 0, 10}},
};

const char *events_vendor_name(enum events_vendor vendor)
{
    return vendors[vendor].name;
}

const char *events_generic_name(enum events_generic generic)
{
    return generics[generic].name;
}

struct events_pmu events_default_pmu(enum events_vendor vendor)
{
    struct events_pmu pmu = {.vendor = vendor, .modifiers = vendors[vendor].modifiers};

    span_copy(pmu.name, sizeof(pmu.name), span_of(vendors[vendor].pmu_name));
    return pmu;
}

enum events_generic events_find_generic(struct span name)
{
    for (enum events_generic generic = EVENTS_CYCLES; generic < EVENTS_GENERICS; generic++)
        if (span_is(name, generics[generic].name) || span_is(name, generics[generic].alias))
            return generic;
    return EVENTS_NOT_GENERIC;
}

/* The cache events moved with Zen, and reference cycles came with Zen 4. */
static uint64_t amd_config(const char *cpu_id, enum events_generic generic)
{
    struct span rest = span_of(cpu_id);
    uint64_t family = 0;
    uint64_t model = 0;

    span_split(&rest, '-');
    span_number(span_split(&rest, '-'), 10, &family);
    span_number(span_split(&rest, '-'), 16, &model);

    bool is_before_zen = family && family < 0x17;
    bool is_zen4_or_later =
        family > 0x19 || (family == 0x19 && ((model >= 0x10 && model <= 0x1f) || model >= 0x60));

    if (generic == EVENTS_CACHE_REFERENCES && is_before_zen)
        return 0x077d;
    if (generic == EVENTS_CACHE_MISSES && is_before_zen)
        return 0x077e;
    if (generic == EVENTS_REF_CYCLES && !is_zen4_or_later)
        return 0;
    return generics[generic].config[EVENTS_AMD];
}

bool selector_from_generic(struct events_match *match, enum events_generic generic,
                           struct events_message *reason)
{
    const struct events_pmu *pmu = match->pmu;
    uint64_t config = pmu->vendor == EVENTS_AMD ? amd_config(pmu->cpu_id, generic)
                                                : generics[generic].config[pmu->vendor];

    if (!config || (pmu->missing_generics >> generic & 1))
        return events_fail(reason, "it has no %s event", generics[generic].name);
    match->ways[0].config = config;
    match->generic = generic;
    return true;
}

/* Found by experiment, not documented: the facts are those of Linux's driver for the M1 and M2. */
uint64_t events_apple_counters(uint64_t code)
{
    enum {
        ONLY_7 = 0x080,
        ONLY_5_TO_7 = 0x0e0,
        ONLY_2_4_6 = 0x054,
        ONLY_2_TO_7 = 0x0fc,
        ALL_GENERAL = 0x3fc,
    };
    static const struct {
        uint8_t first, last;
        uint16_t counters;
    } affinities[] = {
        {0x01, 0x01, ONLY_7},          {0x02, 0x02, ALL_GENERAL | 1 << 0},
        {0x8c, 0x8c, ONLY_7 | 1 << 1}, {0x8d, 0x90, ONLY_5_TO_7},
        {0x93, 0x95, ONLY_5_TO_7},     {0x96, 0x97, ONLY_7},
        {0x98, 0x99, ONLY_5_TO_7},     {0x9a, 0x9b, ONLY_7},
        {0x9c, 0x9c, ONLY_5_TO_7},     {0x9f, 0x9f, ONLY_7},
        {0xbf, 0xc1, ONLY_5_TO_7},     {0xc4, 0xc6, ONLY_5_TO_7},
        {0xc8, 0xc8, ONLY_5_TO_7},     {0xca, 0xcb, ONLY_5_TO_7},
        {0xf5, 0xf7, ONLY_2_4_6},      {0xf8, 0xf8, ONLY_2_TO_7},
        {0xfd, 0xfd, ONLY_2_4_6},
    };

    for (size_t i = 0; i < ARRAY_SIZE(affinities); i++)
        if (code >= affinities[i].first && code <= affinities[i].last)
            return affinities[i].counters;
    return ALL_GENERAL;
}
