#include "lib/script/registers.h"

#include "lib/script/sysreg_banks.h"
#include "lib/string.h"
#include "lib/text.h"

/* A register, or a run of them in whose names '#' stands for the number. */
struct row {
    const char *name;
    uint64_t id;
    uint8_t families, slot, first, count, stride;
};

#define ONE(family, name, id)                                                                      \
    {                                                                                              \
        name, id, FAMILY_##family, NO_SLOT, 0, 1, 1                                                \
    }
#define RUN(family, name, id, count, stride)                                                       \
    {                                                                                              \
        name, id, FAMILY_##family, NO_SLOT, 0, count, stride                                       \
    }
#define COUNTS(family, name, id, count, stride, slot)                                              \
    {                                                                                              \
        name, id, FAMILY_##family, slot, 0, count, stride                                          \
    }
#define CSR_ID(number) REGISTER_ID(SPACE_CSR, number)
#define SBI_ID(function) REGISTER_ID(SPACE_SBI_PMU, function)

static const struct row rows[] = {
    COUNTS(INTEL, "IA32_PMC#", MSR_ID(0xc1), 8, 1, 0),
    COUNTS(INTEL, "IA32_A_PMC#", MSR_ID(0x4c1), 8, 1, 0),
    COUNTS(INTEL, "IA32_PMC_GP#_CTR", MSR_ID(0x1900), 32, 4, 0),
    COUNTS(INTEL, "IA32_FIXED_CTR#", MSR_ID(0x309), 7, 1, 32),
    COUNTS(INTEL, "IA32_PMC_FX#_CTR", MSR_ID(0x1980), 16, 4, 32),
    RUN(INTEL, "IA32_PERFEVTSEL#", MSR_ID(0x186), 8, 1),
    RUN(INTEL, "IA32_PMC_GP#_CFG_A", MSR_ID(0x1901), 32, 4),
    RUN(INTEL, "IA32_PMC_GP#_CFG_B", MSR_ID(0x1902), 32, 4),
    RUN(INTEL, "IA32_PMC_GP#_CFG_C", MSR_ID(0x1903), 32, 4),
    RUN(INTEL, "IA32_PMC_FX#_CFG_B", MSR_ID(0x1982), 16, 4),
    RUN(INTEL, "IA32_PMC_FX#_CFG_C", MSR_ID(0x1983), 16, 4),
    ONE(INTEL, "PERF_METRICS", MSR_ID(0x329)),
    RUN(INTEL, "MSR_OFFCORE_RSP_#", MSR_ID(0x1a6), 2, 1),
    ONE(INTEL, "IA32_DEBUGCTL", MSR_ID(0x1d9)),
    ONE(INTEL, "IA32_PERF_CAPABILITIES", MSR_ID(0x345)),
    ONE(INTEL, "IA32_FIXED_CTR_CTRL", MSR_ID(0x38d)),
    ONE(INTEL, "IA32_PERF_GLOBAL_STATUS", MSR_ID(0x38e)),
    ONE(INTEL, "IA32_PERF_GLOBAL_CTRL", MSR_ID(0x38f)),
    ONE(INTEL, "IA32_PERF_GLOBAL_STATUS_RESET", MSR_ID(0x390)),
    ONE(INTEL, "IA32_PERF_GLOBAL_OVF_CTRL", MSR_ID(0x390)),
    ONE(INTEL, "IA32_PERF_GLOBAL_STATUS_SET", MSR_ID(0x391)),
    ONE(INTEL, "IA32_PERF_GLOBAL_INUSE", MSR_ID(0x392)),
    ONE(INTEL, "IA32_PEBS_ENABLE", MSR_ID(0x3f1)),
    ONE(INTEL, "MSR_PEBS_DATA_CFG", MSR_ID(0x3f2)),
    ONE(INTEL, "IA32_PEBS_BASE", MSR_ID(0x3f4)),
    ONE(INTEL, "IA32_PEBS_INDEX", MSR_ID(0x3f5)),
    ONE(INTEL, "IA32_DS_AREA", MSR_ID(0x600)),
    ONE(INTEL, "MSR_SMI_COUNT", MSR_ID(0x34)),
    ONE(INTEL, "MSR_LBR_SELECT", MSR_ID(0x1c8)),
    ONE(INTEL, "MSR_LASTBRANCH_TOS", MSR_ID(0x1c9)),
    RUN(INTEL, "MSR_LASTBRANCH_#_FROM_IP", MSR_ID(0x680), 32, 1),
    RUN(INTEL, "MSR_LASTBRANCH_#_TO_IP", MSR_ID(0x6c0), 32, 1),
    RUN(INTEL, "MSR_LBR_INFO_#", MSR_ID(0xdc0), 32, 1),
    ONE(INTEL, "IA32_LBR_CTL", MSR_ID(0x14ce)),
    ONE(INTEL, "IA32_LBR_DEPTH", MSR_ID(0x14cf)),
    RUN(INTEL, "IA32_LBR_#_INFO", MSR_ID(0x1200), 64, 1),
    RUN(INTEL, "IA32_LBR_#_FROM_IP", MSR_ID(0x1500), 64, 1),
    RUN(INTEL, "IA32_LBR_#_TO_IP", MSR_ID(0x1600), 64, 1),
    COUNTS(INTEL, "RDPMC_FIXED#", REGISTER_ID(SPACE_RDPMC, 1 << 30), 16, 1, 32),

    COUNTS(AMD, "PERF_CTR#", MSR_ID(0xc0010201), 16, 2, 0),
    COUNTS(AMD, "PERF_LEGACY_CTR#", MSR_ID(0xc0010004), 4, 1, 0),
    RUN(AMD, "PERF_CTL#", MSR_ID(0xc0010200), 16, 2),
    RUN(AMD, "PERF_LEGACY_CTL#", MSR_ID(0xc0010000), 4, 1),
    ONE(AMD, "PerfCntrGlobalStatus", MSR_ID(0xc0000300)),
    ONE(AMD, "PerfCntrGlobalCtl", MSR_ID(0xc0000301)),
    ONE(AMD, "PerfCntrGlobalStatusClr", MSR_ID(0xc0000302)),
    ONE(AMD, "PerfCntrGlobalStatusSet", MSR_ID(0xc0000303)),
    ONE(AMD, "DebugCtl", MSR_ID(0x1d9)),
    ONE(AMD, "LastBranchFromIP", MSR_ID(0x1db)),
    ONE(AMD, "LastBranchToIP", MSR_ID(0x1dc)),
    ONE(AMD, "LastBranchStackSelect", MSR_ID(0xc000010e)),
    ONE(AMD, "DebugExtnCtl", MSR_ID(0xc000010f)),
    RUN(AMD, "LastBranchStackFromIp#", MSR_ID(0xc0010300), 16, 2),
    RUN(AMD, "LastBranchStackToIp#", MSR_ID(0xc0010301), 16, 2),
    ONE(AMD, "IbsFetchCtl", MSR_ID(0xc0011030)),
    ONE(AMD, "IbsFetchLinAd", MSR_ID(0xc0011031)),
    ONE(AMD, "IbsFetchPhysAd", MSR_ID(0xc0011032)),
    ONE(AMD, "IbsOpCtl", MSR_ID(0xc0011033)),
    ONE(AMD, "IbsOpRip", MSR_ID(0xc0011034)),
    ONE(AMD, "IbsOpData", MSR_ID(0xc0011035)),
    ONE(AMD, "IbsOpData2", MSR_ID(0xc0011036)),
    ONE(AMD, "IbsOpData3", MSR_ID(0xc0011037)),
    ONE(AMD, "IbsDcLinAd", MSR_ID(0xc0011038)),
    ONE(AMD, "IbsDcPhysAd", MSR_ID(0xc0011039)),
    ONE(AMD, "IbsCtl", MSR_ID(0xc001103a)),
    ONE(AMD, "IbsBrTarget", MSR_ID(0xc001103b)),

    COUNTS(X86, "RDPMC#", REGISTER_ID(SPACE_RDPMC, 0), 32, 1, 0),
    ONE(X86, "LVTPC", REGISTER_ID(SPACE_APIC, 0x340)),
    ONE(X86, "CR4.PCE", REGISTER_ID(SPACE_CR4_BIT, 8)),

    COUNTS(ARM, "PMEVCNTR#_EL0", SYSREG_ID(3, 3, 14, 8, 0), 31, 1, 0),
    COUNTS(ARM, "PMCCNTR_EL0", SYSREG_ID(3, 3, 9, 13, 0), 1, 1, 31),
    COUNTS(ARM, "PMICNTR_EL0", SYSREG_ID(3, 3, 9, 4, 0), 1, 1, 32),
    RUN(ARM, "PMEVTYPER#_EL0", SYSREG_ID(3, 3, 14, 12, 0), 31, 1),
    ONE(ARM, "PMCCFILTR_EL0", SYSREG_ID(3, 3, 14, 15, 7)),
    ONE(ARM, "PMICFILTR_EL0", SYSREG_ID(3, 3, 9, 6, 0)),
    ONE(ARM, "PMCR_EL0", SYSREG_ID(3, 3, 9, 12, 0)),
    ONE(ARM, "PMCNTENSET_EL0", SYSREG_ID(3, 3, 9, 12, 1)),
    ONE(ARM, "PMCNTENCLR_EL0", SYSREG_ID(3, 3, 9, 12, 2)),
    ONE(ARM, "PMOVSCLR_EL0", SYSREG_ID(3, 3, 9, 12, 3)),
    ONE(ARM, "PMSWINC_EL0", SYSREG_ID(3, 3, 9, 12, 4)),
    ONE(ARM, "PMSELR_EL0", SYSREG_ID(3, 3, 9, 12, 5)),
    RUN(ARM, "PMCEID#_EL0", SYSREG_ID(3, 3, 9, 12, 6), 2, 1),
    ONE(ARM, "PMXEVTYPER_EL0", SYSREG_ID(3, 3, 9, 13, 1)),
    ONE(ARM, "PMXEVCNTR_EL0", SYSREG_ID(3, 3, 9, 13, 2)),
    ONE(ARM, "PMZR_EL0", SYSREG_ID(3, 3, 9, 13, 4)),
    ONE(ARM, "PMUSERENR_EL0", SYSREG_ID(3, 3, 9, 14, 0)),
    ONE(ARM, "PMOVSSET_EL0", SYSREG_ID(3, 3, 9, 14, 3)),
    ONE(ARM, "PMINTENSET_EL1", SYSREG_ID(3, 0, 9, 14, 1)),
    ONE(ARM, "PMINTENCLR_EL1", SYSREG_ID(3, 0, 9, 14, 2)),
    ONE(ARM, "PMUACR_EL1", SYSREG_ID(3, 0, 9, 14, 4)),
    ONE(ARM, "PMMIR_EL1", SYSREG_ID(3, 0, 9, 14, 6)),
    ONE(ARM, "PMSCR_EL1", SYSREG_ID(3, 0, 9, 9, 0)),
    ONE(ARM, "PMSCR_EL2", SYSREG_ID(3, 4, 9, 9, 0)),
    ONE(ARM, "PMSCR_EL12", SYSREG_ID(3, 5, 9, 9, 0)),
    ONE(ARM, "PMSNEVFR_EL1", SYSREG_ID(3, 0, 9, 9, 1)),
    ONE(ARM, "PMSICR_EL1", SYSREG_ID(3, 0, 9, 9, 2)),
    ONE(ARM, "PMSIRR_EL1", SYSREG_ID(3, 0, 9, 9, 3)),
    ONE(ARM, "PMSFCR_EL1", SYSREG_ID(3, 0, 9, 9, 4)),
    ONE(ARM, "PMSEVFR_EL1", SYSREG_ID(3, 0, 9, 9, 5)),
    ONE(ARM, "PMSLATFR_EL1", SYSREG_ID(3, 0, 9, 9, 6)),
    ONE(ARM, "PMSIDR_EL1", SYSREG_ID(3, 0, 9, 9, 7)),
    ONE(ARM, "PMBLIMITR_EL1", SYSREG_ID(3, 0, 9, 10, 0)),
    ONE(ARM, "PMBPTR_EL1", SYSREG_ID(3, 0, 9, 10, 1)),
    ONE(ARM, "PMBSR_EL1", SYSREG_ID(3, 0, 9, 10, 3)),
    ONE(ARM, "PMBIDR_EL1", SYSREG_ID(3, 0, 9, 10, 7)),
    ONE(ARM, "HDFGRTR_EL2", SYSREG_ID(3, 4, 3, 1, 4)),
    ONE(ARM, "HDFGWTR_EL2", SYSREG_ID(3, 4, 3, 1, 5)),
    ONE(ARM, "MDCR_EL2", SYSREG_ID(3, 4, 1, 1, 1)),
    RUN(ARM, "ID_AA64DFR#_EL1", SYSREG_ID(3, 0, 0, 5, 0), 2, 1),
    ONE(ARM, "BRBCR_EL1", SYSREG_ID(2, 1, 9, 0, 0)),
    ONE(ARM, "BRBCR_EL2", SYSREG_ID(2, 4, 9, 0, 0)),
    ONE(ARM, "BRBCR_EL12", SYSREG_ID(2, 5, 9, 0, 0)),
    ONE(ARM, "BRBFCR_EL1", SYSREG_ID(2, 1, 9, 0, 1)),
    ONE(ARM, "BRBTS_EL1", SYSREG_ID(2, 1, 9, 0, 2)),
    ONE(ARM, "BRBINFINJ_EL1", SYSREG_ID(2, 1, 9, 1, 0)),
    ONE(ARM, "BRBSRCINJ_EL1", SYSREG_ID(2, 1, 9, 1, 1)),
    ONE(ARM, "BRBTGTINJ_EL1", SYSREG_ID(2, 1, 9, 1, 2)),
    ONE(ARM, "BRBIDR0_EL1", SYSREG_ID(2, 1, 9, 2, 0)),
    RUN(ARM, "BRBINF#_EL1", SYSREG_ID(2, 1, 8, 0, 0), 16, 8),
    RUN(ARM, "BRBSRC#_EL1", SYSREG_ID(2, 1, 8, 0, 1), 16, 8),
    RUN(ARM, "BRBTGT#_EL1", SYSREG_ID(2, 1, 8, 0, 2), 16, 8),
    {"BRBINF#_EL1", SYSREG_ID(2, 1, 8, 0, 4), FAMILY_ARM, NO_SLOT, 16, 16, 8},
    {"BRBSRC#_EL1", SYSREG_ID(2, 1, 8, 0, 5), FAMILY_ARM, NO_SLOT, 16, 16, 8},
    {"BRBTGT#_EL1", SYSREG_ID(2, 1, 8, 0, 6), FAMILY_ARM, NO_SLOT, 16, 16, 8},

    /* Apple publishes no manual. These names follow Linux's. */
    COUNTS(APPLE, "PMC#_EL1", SYSREG_ID(3, 2, 15, 0, 0), 8, 8, 0),
    {"PMC#_EL1", SYSREG_ID(3, 2, 15, 9, 0), FAMILY_APPLE, 8, 8, 2, 8},
    RUN(APPLE, "PMCR#_EL1", SYSREG_ID(3, 1, 15, 0, 0), 5, 8),
    ONE(APPLE, "PMCR1_EL12", SYSREG_ID(3, 1, 15, 7, 2)),
    RUN(APPLE, "PMESR#_EL1", SYSREG_ID(3, 1, 15, 5, 0), 2, 8),
    ONE(APPLE, "PMSR_EL1", SYSREG_ID(3, 1, 15, 13, 0)),

    COUNTS(RISCV, "cycle", CSR_ID(0xc00), 1, 1, 0),
    COUNTS(RISCV, "time", CSR_ID(0xc01), 1, 1, 1),
    COUNTS(RISCV, "instret", CSR_ID(0xc02), 1, 1, 2),
    {"hpmcounter#", CSR_ID(0xc03), FAMILY_RISCV, 3, 3, 29, 1},
    COUNTS(RISCV, "fw_counter#", REGISTER_ID(SPACE_FIRMWARE_COUNTER, 0), 64, 1,
           SLOT_FIRST_FIRMWARE),
    ONE(RISCV, "scounteren", CSR_ID(0x106)),
    ONE(RISCV, "sip", CSR_ID(0x144)),
    ONE(RISCV, "scountovf", CSR_ID(0xda0)),
    ONE(RISCV, "sbi_pmu_num_counters", SBI_ID(0)),
    ONE(RISCV, "sbi_pmu_counter_get_info", SBI_ID(1)),
    ONE(RISCV, "sbi_pmu_counter_config_matching", SBI_ID(2)),
    ONE(RISCV, "sbi_pmu_counter_start", SBI_ID(3)),
    ONE(RISCV, "sbi_pmu_counter_stop", SBI_ID(4)),
    ONE(RISCV, "sbi_pmu_counter_fw_read", SBI_ID(5)),
    ONE(RISCV, "sbi_pmu_counter_fw_read_hi", SBI_ID(6)),
    ONE(RISCV, "sbi_pmu_snapshot_set_shmem", SBI_ID(7)),
    ONE(RISCV, "sbi_pmu_event_get_info", SBI_ID(8)),
};

#define for_each_row(row)                                                                          \
    for (const struct row *row = rows; (row) < rows + ARRAY_SIZE(rows); (row)++)

/* Whether the text fits the pattern, with the numbers that stand for its '#' in `numbers`. */
static bool fits(const char *pattern, const char *text, uint64_t *numbers)
{
    for (; *pattern; pattern++) {
        if (*pattern == '#' ? !number_parse(&text, numbers++)
                            : lower_case(*pattern) != lower_case(*text++))
            return false;
    }
    return !*text;
}

static uint64_t sysreg_numbered(const uint64_t *part)
{
    static const uint16_t banks[] = {SYSREG_BANKS};

    if (part[0] > 3 || part[1] > 7 || part[2] > 15 || part[3] > 15 || part[4] > 7)
        return 0;
    for (size_t at = 0; at < ARRAY_SIZE(banks); at++) {
        if (banks[at] == SYSREG_BANK(part[0], part[1], part[2]))
            return SYSREG_ID(part[0], part[1], part[2], part[3], part[4]);
    }
    return 0;
}

uint64_t register_named(const char *name, uint32_t families)
{
    uint64_t numbers[5] = {0};

    for_each_row(row)
    {
        numbers[0] = 0;
        if (row->families & families && fits(row->name, name, numbers) &&
            numbers[0] - row->first < row->count)
            return row->id + (numbers[0] - row->first) * row->stride;
    }
    if (families & FAMILY_X86 && fits("#", name, numbers) && numbers[0] <= UINT32_MAX)
        return MSR_ID(numbers[0]);
    if (families & FAMILY_X86 && fits("rdpmc:#", name, numbers) && numbers[0] <= UINT32_MAX)
        return REGISTER_ID(SPACE_RDPMC, numbers[0]);
    if (families & (FAMILY_ARM | FAMILY_APPLE) && fits("S#_#_C#_C#_#", name, numbers))
        return sysreg_numbered(numbers);
    return 0;
}

static const struct row *row_of(uint64_t id, uint32_t families, uint32_t *index)
{
    for_each_row(row)
    {
        uint64_t offset = id - row->id;

        if (offset < (uint64_t)row->count * row->stride && row->families & families &&
            offset % row->stride == 0) {
            *index = (uint32_t)offset / row->stride;
            return row;
        }
    }
    return NULL;
}

struct phrase register_name(uint64_t id, uint32_t families)
{
    uint32_t index;
    const struct row *row = row_of(id, families, &index);
    const char *mark = row ? strchr(row->name, '#') : NULL;

    if (mark)
        return phrase("%.*s%u%s", (int)(mark - row->name), row->name, row->first + index, mark + 1);
    if (row)
        return phrase("%s", row->name);
    if (register_space(id) == SPACE_SYSREG)
        return phrase("S%u_%u_C%u_C%u_%u", field(id, 15, 14), field(id, 13, 11), field(id, 10, 7),
                      field(id, 6, 3), field(id, 2, 0));
    return phrase("%s0x%x", register_space(id) == SPACE_RDPMC ? "rdpmc:" : "", (uint32_t)id);
}

bool register_has_name(uint64_t id, uint32_t families)
{
    uint32_t index;

    return row_of(id, families, &index);
}

uint8_t register_slot(uint64_t id)
{
    uint32_t index;
    const struct row *row = row_of(id, FAMILY_ANY, &index);

    return row && row->slot != NO_SLOT ? (uint8_t)(row->slot + index) : NO_SLOT;
}
