/* What the ID registers promise. */
#include "arch/fault.h"
#include "pmu/armv8/armv8.h"

#define MIN_PERIOD 128
#define EXC_TAKEN 0x09

bool armv8_has_event(uint32_t code)
{
    uint64_t offered = code & 32 ? sysreg_read(PMCEID1_EL0) : sysreg_read(PMCEID0_EL0);

    if ((code & ~(uint32_t)ARMV8_EXTENDED_EVENTS) >= 64)
        return false;
    return offered >> (code % 32 + (code & ARMV8_EXTENDED_EVENTS ? 32 : 0)) & 1;
}

static const char *linux_name(void)
{
    static const struct {
        uint16_t part;
        const char *name;
    } cores[] = {
        {0xd03, "armv8_cortex_a53"},  {0xd04, "armv8_cortex_a35"},  {0xd05, "armv8_cortex_a55"},
        {0xd07, "armv8_cortex_a57"},  {0xd08, "armv8_cortex_a72"},  {0xd09, "armv8_cortex_a73"},
        {0xd0a, "armv8_cortex_a75"},  {0xd0b, "armv8_cortex_a76"},  {0xd0c, "armv8_neoverse_n1"},
        {0xd0d, "armv8_cortex_a77"},  {0xd40, "armv8_neoverse_v1"}, {0xd41, "armv8_cortex_a78"},
        {0xd44, "armv8_cortex_x1"},   {0xd46, "armv9_cortex_a510"}, {0xd47, "armv9_cortex_a710"},
        {0xd48, "armv9_cortex_x2"},   {0xd49, "armv9_neoverse_n2"}, {0xd4d, "armv9_cortex_a715"},
        {0xd4e, "armv9_cortex_x3"},   {0xd4f, "armv8_neoverse_v2"}, {0xd80, "armv9_cortex_a520"},
        {0xd81, "armv9_cortex_a720"}, {0xd82, "armv9_cortex_x4"},   {0xd84, "armv8_neoverse_v3"},
        {0xd85, "armv9_cortex_x925"}, {0xd87, "armv9_cortex_a725"}, {0xd8e, "armv9_neoverse_n3"},
    };
    uint64_t midr = sysreg_read(MIDR_EL1);

    for (size_t at = 0; at < ARRAY_SIZE(cores); at++) {
        if (field(midr, 31, 24) == MAKER_ARM && field(midr, 15, 4) == cores[at].part)
            return cores[at].name;
    }
    return "armv8_pmuv3";
}

static void add_counter(struct pmu *pmu, uint32_t index, enum counter_kind kind, uint32_t width,
                        const char *name)
{
    pmu_add_counter(pmu, index, kind, width, name)->reader = (uintptr_t)readers_pmuv3[index];
}

static void add_events(struct pmu *pmu, uint64_t general)
{
    /* BR_RETIRED, because PC_WRITE_RETIRED leaves out the branches that are not taken. */
    static const struct {
        enum event_meaning meaning;
        uint16_t code;
        uint64_t dedicated;
    } common[] = {
        {EVENT_INSTRUCTIONS, 0x08, BIT(ARMV8_INSTRUCTION_COUNTER)},
        {EVENT_CYCLES, 0x11, BIT(ARMV8_CYCLE_COUNTER)},
        {EVENT_BRANCHES, 0x21, 0},
        {EVENT_BRANCH_MISSES, 0x10, 0},
        {EVENT_CACHE_REFERENCES, 0x04, 0},
        {EVENT_CACHE_MISSES, 0x03, 0},
    };

    for (size_t at = 0; at < ARRAY_SIZE(common); at++)
        pmu_add_event(pmu, common[at].meaning, common[at].code,
                      common[at].dedicated | (armv8_has_event(common[at].code) ? general : 0));
}

static bool has_instruction_counter(void)
{
    return field(sysreg_read(ID_AA64DFR1_EL1), 39, 36);
}

void armv8_open_trapped(struct pmu *pmu)
{
    struct pmu_saved_register *saved = &pmu->saved[SAVED_COUNTERS + 2 * ARMV8_INSTRUCTION_COUNTER];

    if (!has_instruction_counter() || pmu->present & BIT(ARMV8_INSTRUCTION_COUNTER))
        return;
    saved[0].value = armv8_type_read(ARMV8_INSTRUCTION_COUNTER);
    /* firmware.pmuv3p9 reports that. */
    if (access_faulted(NULL))
        return;
    saved[1].value = armv8_count_read(ARMV8_INSTRUCTION_COUNTER);
    pmu->saved[SAVED_PMUACR].value = sysreg_read(PMUACR_EL1);
    add_counter(pmu, ARMV8_INSTRUCTION_COUNTER, COUNTER_FIXED, 64, "PMICNTR_EL0");
    pmu->events[EVENT_INSTRUCTIONS].counters |= BIT(ARMV8_INSTRUCTION_COUNTER);
}

bool armv8_enumerate(struct pmu *pmu)
{
    static const char *const suffixes[] = {[PMUV3P1] = "p1", [PMUV3P4] = "p4", [PMUV3P5] = "p5",
                                           [PMUV3P7] = "p7", [PMUV3P8] = "p8", [PMUV3P9] = "p9"};
    uint32_t version = field(sysreg_read(ID_AA64DFR0_EL1), 11, 8);
    const char *suffix = suffixes[MIN(version, PMUV3P9)];
    uint64_t midr = sysreg_read(MIDR_EL1);
    uint32_t count;

    if (!version || version == PMU_IMPLEMENTATION_DEFINED) {
        format(pmu->description, sizeof(pmu->description), "ID_AA64DFR0_EL1.PMUVer is %u", version);
        return false;
    }
    pmu->version = version;
    pmu->features =
        PMU_ADVERTISED | PMU_OVERFLOW_FLAGS | PMU_GLOBAL_CONTROL | PMU_FULL_WIDTH_WRITES;
    if (cpu_level() == LEVEL_HYP)
        pmu->features |= PMU_SIDE_FILTER;
    pmu->min_period = MIN_PERIOD;
    errata_identify(pmu,
                    &(struct cpu_facts){.maker = field(midr, 31, 24), .model = field(midr, 15, 4)});
    format(pmu->name, sizeof(pmu->name), "%s", linux_name());
    format(pmu->description, sizeof(pmu->description), "Arm PMUv3%s", suffix ? suffix : "");
    count = PMCR_N(sysreg_read(PMCR_EL0));
    for (uint32_t index = 0; index < count; index++)
        add_counter(pmu, index, COUNTER_GENERAL, version >= PMUV3P5 ? 64 : 32,
                    phrase("PMEVCNTR%u_EL0", index).text);
    add_counter(pmu, ARMV8_CYCLE_COUNTER, COUNTER_CYCLE, 64, "PMCCNTR_EL0");
    add_events(pmu, low_bits(count));
    if (armv8_has_event(EXC_TAKEN))
        pmu->intrusions = (struct pmu_event){.name = "EXC_TAKEN",
                                             .meaning = EVENT_OTHER,
                                             .config = EXC_TAKEN,
                                             .counters = low_bits(count)};
    if (version >= PMUV3P7)
        pmu->features |= PMU_FREEZES;
    /* Firmware that leaves MDCR_EL3.EnPM2, SBRBE or NSPB clear takes the access, and may not
     * return. */
    pmu->firmware_may_trap = el3_exists() && !pmu->risky &&
                             (version >= PMUV3P9 || has_instruction_counter() ||
                              field(sysreg_read(ID_AA64DFR0_EL1), 35, 32) ||
                              field(sysreg_read(ID_AA64DFR0_EL1), 55, 52));
    if (!pmu->firmware_may_trap)
        armv8_open_trapped(pmu);
    return true;
}
