/* Who may reach the PMU: PMUSERENR_EL0 for EL0, and EL2's traps for EL1 and EL0. */
#include "arch/fault.h"
#include "tests/armv8/sysreg_checks.h"

#define NO_TRAP_BIT 64

#define FINE_USER_ENABLES (PMUSERENR_SW | PMUSERENR_CR | PMUSERENR_ER)

/* One MRS or MSR, which can run at any level. */
struct access {
    const char *name;
    void (*run)(uint64_t value);
    enum access_class {
        ACCESS_PLAIN,
        ACCESS_PMCR,
        ACCESS_CYCLE_READ,  /* also opened to EL0 by PMUSERENR_EL0.CR */
        ACCESS_EVENT_READ,  /* by ER */
        ACCESS_INCREMENT,   /* by SW */
        ACCESS_ALWAYS_OPEN, /* to EL0, whatever PMUSERENR_EL0 holds */
        ACCESS_PRIVILEGED,  /* UNDEFINED at EL0 */
    } class;
    bool writes;
    uint32_t trap_bit; /* in HDFGRTR_EL2, or for a write in HDFGWTR_EL2 */
};

#define READER(name)                                                                               \
    static void read_##name(uint64_t unused)                                                       \
    {                                                                                              \
        (void)unused;                                                                              \
        sysreg_read(name);                                                                         \
    }
#define WRITER(name)                                                                               \
    static void write_##name(uint64_t value)                                                       \
    {                                                                                              \
        sysreg_write(name, value);                                                                 \
    }
#define ACCESSORS(name) READER(name) WRITER(name)

/* clang-format off */
ACCESSORS(PMCR_EL0)
ACCESSORS(PMCNTENSET_EL0)
ACCESSORS(PMCNTENCLR_EL0)
ACCESSORS(PMOVSSET_EL0)
ACCESSORS(PMOVSCLR_EL0)
ACCESSORS(PMINTENSET_EL1)
ACCESSORS(PMINTENCLR_EL1)
ACCESSORS(PMSELR_EL0)
ACCESSORS(PMCCNTR_EL0)
ACCESSORS(PMCCFILTR_EL0)
ACCESSORS(PMEVCNTR0_EL0)
ACCESSORS(PMEVTYPER0_EL0)
ACCESSORS(PMXEVCNTR_EL0)
ACCESSORS(PMXEVTYPER_EL0)
ACCESSORS(PMUSERENR_EL0)
READER(PMCEID0_EL0)
READER(PMCEID1_EL0)
WRITER(PMSWINC_EL0)

#define READ(name, class, bit) {"MRS " #name, read_##name, class, false, bit}
#define WRITE(name, class, bit) {"MSR " #name, write_##name, class, true, bit}

static const struct access accesses[] = {
    READ(PMCR_EL0, ACCESS_PMCR, NO_TRAP_BIT), WRITE(PMCR_EL0, ACCESS_PMCR, 21),
    READ(PMCNTENSET_EL0, ACCESS_PLAIN, 16), WRITE(PMCNTENSET_EL0, ACCESS_PLAIN, 16),
    READ(PMCNTENCLR_EL0, ACCESS_PLAIN, 16), WRITE(PMCNTENCLR_EL0, ACCESS_PLAIN, 16),
    READ(PMOVSSET_EL0, ACCESS_PLAIN, 18), WRITE(PMOVSSET_EL0, ACCESS_PLAIN, 18),
    READ(PMOVSCLR_EL0, ACCESS_PLAIN, 18), WRITE(PMOVSCLR_EL0, ACCESS_PLAIN, 18),
    READ(PMINTENSET_EL1, ACCESS_PRIVILEGED, 17), WRITE(PMINTENSET_EL1, ACCESS_PRIVILEGED, 17),
    READ(PMINTENCLR_EL1, ACCESS_PRIVILEGED, 17), WRITE(PMINTENCLR_EL1, ACCESS_PRIVILEGED, 17),
    READ(PMSELR_EL0, ACCESS_EVENT_READ, 19), WRITE(PMSELR_EL0, ACCESS_EVENT_READ, 19),
    READ(PMCCNTR_EL0, ACCESS_CYCLE_READ, 15), WRITE(PMCCNTR_EL0, ACCESS_PLAIN, 15),
    READ(PMCCFILTR_EL0, ACCESS_PLAIN, 14), WRITE(PMCCFILTR_EL0, ACCESS_PLAIN, 14),
    READ(PMEVCNTR0_EL0, ACCESS_EVENT_READ, 12), WRITE(PMEVCNTR0_EL0, ACCESS_PLAIN, 12),
    READ(PMEVTYPER0_EL0, ACCESS_PLAIN, 13), WRITE(PMEVTYPER0_EL0, ACCESS_PLAIN, 13),
    READ(PMXEVCNTR_EL0, ACCESS_EVENT_READ, 12), WRITE(PMXEVCNTR_EL0, ACCESS_PLAIN, 12),
    READ(PMXEVTYPER_EL0, ACCESS_PLAIN, 13), WRITE(PMXEVTYPER_EL0, ACCESS_PLAIN, 13),
    READ(PMUSERENR_EL0, ACCESS_ALWAYS_OPEN, 57), WRITE(PMUSERENR_EL0, ACCESS_PRIVILEGED, 57),
    READ(PMCEID0_EL0, ACCESS_PLAIN, 58), READ(PMCEID1_EL0, ACCESS_PLAIN, 58),
    WRITE(PMSWINC_EL0, ACCESS_INCREMENT, 20),
};
/* clang-format on */

RULE(forbidden_access_is_a_trap,
     "An access that PMUSERENR_EL0 forbids is reported as a trapped MRS or MSR, with ESR_ELx.EC "
     "0x18, and not as an undefined instruction.",
     "The hypervisor emulates the check, and injects an undefined instruction.",
     SPEC(ARM, "Arm's system register descriptions, Accessing PMOVSSET_EL0"),
     SECOND_HAND(ARM, "QEMU 11.1 target/arm/cpregs-pmu.c, do_pmreg_access()"));

/* Where the exception goes, or LEVEL_USER if there is none. */
static enum level exception_from(const struct access *access, enum level level, struct fault *fault)
{
    struct work work = work_at(level, access->run, 0);
    uint64_t user_enables = sysreg_read(PMUSERENR_EL0);

    level_run(&work);
    sysreg_write(PMUSERENR_EL0, user_enables);
    return access_faulted(fault) ? fault->taken_to : LEVEL_USER;
}

static struct phrase describe_exception(enum level taken_to)
{
    return taken_to == LEVEL_USER ? phrase("no exception")
                                  : phrase("an exception to %s", level_name(taken_to));
}

static bool is_open_to_el0(enum access_class class, uint64_t enables)
{
    static const uint64_t opened_by[ACCESS_PRIVILEGED] = {[ACCESS_CYCLE_READ] = PMUSERENR_CR,
                                                          [ACCESS_EVENT_READ] = PMUSERENR_ER,
                                                          [ACCESS_INCREMENT] = PMUSERENR_SW};

    if (class == ACCESS_PRIVILEGED)
        return false;
    return class == ACCESS_ALWAYS_OPEN || enables & (PMUSERENR_EN | opened_by[class]);
}

/* EL0's own controls come first, then EL2's. */
static enum level expected_exception(enum access_class class, enum level level, uint64_t enables,
                                     uint64_t traps)
{
    if (level == LEVEL_USER && !is_open_to_el0(class, enables))
        return LEVEL_KERNEL;
    if (traps & MDCR_EL2_TPM || (traps & MDCR_EL2_TPMCR && class == ACCESS_PMCR))
        return LEVEL_HYP;
    return LEVEL_USER;
}

/* Makes the accesses of a mask of classes. */
static void check_accesses(const struct pmu *pmu, uint64_t classes, enum level level,
                           uint64_t enables, uint64_t traps)
{
    need_event_counters(pmu, 1);
    if (traps) {
        need_el2();
        sysreg_update(MDCR_EL2, 0, traps);
    }
    sysreg_write(PMUSERENR_EL0, enables);
    for (const struct access *access = accesses; access < accesses + ARRAY_SIZE(accesses);
         access++) {
        enum level expected = expected_exception(access->class, level, enables, traps);
        struct fault fault;
        enum level taken;

        if (!(classes & BIT(access->class)))
            continue;
        taken = exception_from(access, level, &fault);
        expect(taken == expected, "expected %s from %s in %s, took %s; PMUSERENR_EL0=0x%lx%s",
               describe_exception(expected).text, access->name, level_name(level),
               describe_exception(taken).text, enables,
               traps ? traps & MDCR_EL2_TPM ? ", MDCR_EL2.TPM=1" : ", MDCR_EL2.TPMCR=1" : "");
        if (!traps && taken == LEVEL_KERNEL && expected == taken &&
            access->class != ACCESS_PRIVILEGED)
            expect_rule(forbidden_access_is_a_trap, ESR_EC(fault.cause) == ESR_EC_SYS64,
                        "expected EC 0x18 from %s in EL0, read 0x%lx from ESR_EL1; "
                        "PMUSERENR_EL0=0x%lx",
                        access->name, fault.cause, enables);
    }
}

#define ALL_CLASSES UINT64_MAX
#define FINELY_OPENED (BIT(ACCESS_CYCLE_READ) | BIT(ACCESS_EVENT_READ) | BIT(ACCESS_INCREMENT))

ARMV8_CASE(control, user_access, "each bit of PMUSERENR_EL0 opens its own accesses to EL0")
{
    static const uint64_t permissions[] = {0, PMUSERENR_EN, PMUSERENR_SW, PMUSERENR_CR,
                                           PMUSERENR_ER};

    case_rule(user_access_control);
    for (size_t at = 0; at < ARRAY_SIZE(permissions); at++)
        check_accesses(pmu, ALL_CLASSES, LEVEL_USER, permissions[at], 0);
}

ARMV8_CASE(control, tpm_el1, "MDCR_EL2.TPM traps every access from EL1")
{
    case_rule(el2_traps_accesses);
    check_accesses(pmu, ALL_CLASSES, LEVEL_KERNEL, 0, MDCR_EL2_TPM);
}

ARMV8_CASE(control, tpm_el0,
           "MDCR_EL2.TPM traps what PMUSERENR_EL0.EN opens, and EL1 takes the rest")
{
    case_rule(el2_traps_accesses);
    check_accesses(pmu, ALL_CLASSES, LEVEL_USER, PMUSERENR_EN, MDCR_EL2_TPM);
    check_accesses(pmu, ALL_CLASSES, LEVEL_USER, 0, MDCR_EL2_TPM);
}

ARMV8_CASE(control, tpm_el0_reads, "MDCR_EL2.TPM traps what PMUSERENR_EL0.CR, ER and SW open")
{
    case_rule(el2_traps_accesses);
    check_accesses(pmu, FINELY_OPENED, LEVEL_USER, FINE_USER_ENABLES, MDCR_EL2_TPM);
}

ARMV8_CASE(control, tpmcr, "MDCR_EL2.TPMCR traps PMCR_EL0 from EL1 and EL0")
{
    case_rule(el2_traps_accesses);
    check_accesses(pmu, BIT(ACCESS_PMCR), LEVEL_KERNEL, 0, MDCR_EL2_TPMCR);
    check_accesses(pmu, BIT(ACCESS_PMCR), LEVEL_USER, PMUSERENR_EN, MDCR_EL2_TPMCR);
}

ARMV8_CASE(control, tpmcr_only, "MDCR_EL2.TPMCR traps no other register")
{
    case_rule(el2_traps_accesses);
    check_accesses(pmu, ~BIT(ACCESS_PMCR), LEVEL_KERNEL, 0, MDCR_EL2_TPMCR);
}

RULE(fine_grained_traps,
     "Each of the PMU's bits in HDFGRTR_EL2 and HDFGWTR_EL2 traps the reads, or the writes, of its "
     "own registers from EL1 and EL0, and nothing else.",
     "A register's access check has the wrong bit, or none, or leaves out an alias.",
     LINUX(ARM, "arch/arm64/kvm/emulate-nested.c, encoding_to_fgt[]"),
     SECOND_HAND(ARM, "QEMU 11.1 target/arm/cpregs-pmu.c, each register's .fgt"));

static struct {
    uint64_t reads, writes;
} no_traps;

static void set_traps(uint64_t reads, uint64_t writes)
{
    sysreg_write(HDFGRTR_EL2, no_traps.reads | reads);
    sysreg_write(HDFGWTR_EL2, no_traps.writes | writes);
}

static void clear_traps(void *unused)
{
    (void)unused;
    set_traps(0, 0);
}

static void check_trap_bit(bool writes, uint32_t bit, enum level level)
{
    set_traps(writes ? 0 : BIT(bit), writes ? BIT(bit) : 0);
    for (const struct access *access = accesses; access < accesses + ARRAY_SIZE(accesses);
         access++) {
        enum level expected = expected_exception(access->class, level, PMUSERENR_EN, 0);
        struct fault fault;
        enum level taken = exception_from(access, level, &fault);

        if (expected == LEVEL_USER && access->writes == writes && access->trap_bit == bit)
            expected = LEVEL_HYP;
        expect(taken == expected, "expected %s from %s in %s, took %s; bit %u of %s is set",
               describe_exception(expected).text, access->name, level_name(level),
               describe_exception(taken).text, bit, writes ? "HDFGWTR_EL2" : "HDFGRTR_EL2");
    }
}

static void check_fine_grained_traps(const struct pmu *pmu, bool writes)
{
    uint64_t bits = 0;

    case_rule(fine_grained_traps);
    need_el2();
    if (!field(sysreg_read(ID_AA64MMFR0_EL1), 59, 56))
        case_skip("ID_AA64MMFR0_EL1 offers no FEAT_FGT");
    need_event_counters(pmu, 1);
    no_traps.reads = sysreg_read(HDFGRTR_EL2);
    no_traps.writes = sysreg_read(HDFGWTR_EL2);
    case_defer(clear_traps, NULL);
    sysreg_write(PMUSERENR_EL0, PMUSERENR_EN);
    for (size_t at = 0; at < ARRAY_SIZE(accesses); at++) {
        if (accesses[at].writes == writes && accesses[at].trap_bit != NO_TRAP_BIT)
            bits |= BIT(accesses[at].trap_bit);
    }
    for_each_bit(bit, bits) {
        check_trap_bit(writes, bit, LEVEL_KERNEL);
        check_trap_bit(writes, bit, LEVEL_USER);
    }
}

ARMV8_CASE(control, fgt_reads, "each bit of HDFGRTR_EL2 traps the reads of its own registers")
{
    check_fine_grained_traps(pmu, false);
}

ARMV8_CASE(control, fgt_writes, "each bit of HDFGWTR_EL2 traps the writes of its own registers")
{
    check_fine_grained_traps(pmu, true);
}

static uint32_t out_of_reach;

static void read_count(uint64_t unused)
{
    (void)unused;
    armv8_count_read(out_of_reach);
}

static void write_count(uint64_t value)
{
    armv8_count_write(out_of_reach, value);
}

static void read_type(uint64_t unused)
{
    (void)unused;
    armv8_type_read(out_of_reach);
}

static void write_type(uint64_t value)
{
    armv8_type_write(out_of_reach, value);
}

static const struct access direct_accesses[] = {
    {"MRS PMEVCNTR<n>_EL0", read_count, ACCESS_EVENT_READ, false, 12},
    {"MSR PMEVCNTR<n>_EL0", write_count, ACCESS_PLAIN, true, 12},
    {"MRS PMEVTYPER<n>_EL0", read_type, ACCESS_PLAIN, false, 13},
    {"MSR PMEVTYPER<n>_EL0", write_type, ACCESS_PLAIN, true, 13},
};

static const struct access selected_accesses[ARRAY_SIZE(direct_accesses)] = {
    READ(PMXEVCNTR_EL0, ACCESS_EVENT_READ, 12),
    WRITE(PMXEVCNTR_EL0, ACCESS_PLAIN, 12),
    READ(PMXEVTYPER_EL0, ACCESS_PLAIN, 13),
    WRITE(PMXEVTYPER_EL0, ACCESS_PLAIN, 13),
};

static void check_out_of_reach(const struct access *ways, uint32_t counter, enum level level,
                               enum level expected, const char *why)
{
    need_fgt();
    out_of_reach = counter;
    sysreg_write(PMSELR_EL0, counter);
    for (size_t at = 0; at < ARRAY_SIZE(direct_accesses); at++) {
        struct fault fault;
        enum level taken = exception_from(&ways[at], level, &fault);

        expect(taken == expected, "counter %u, which %s: expected %s from %s in %s, took %s",
               counter, why, describe_exception(expected).text, ways[at].name, level_name(level),
               describe_exception(taken).text);
    }
}

static void check_absent(const struct pmu *pmu, const struct access *ways)
{
    uint32_t count = count_bits(pmu_counters_of_kind(pmu, COUNTER_GENERAL));

    if (count == ARMV8_CYCLE_COUNTER)
        case_skip("all 31 event counters exist");
    check_out_of_reach(ways, count, cpu_level(), cpu_level(), "PMCR_EL0.N leaves out");
    check_out_of_reach(ways, ARMV8_CYCLE_COUNTER - 1, cpu_level(), cpu_level(),
                       "PMCR_EL0.N leaves out");
}

ARMV8_CASE(registers, absent_direct, "the registers of counters past PMCR_EL0.N are UNDEFINED")
{
    case_rule(absent_counters_fault);
    check_absent(pmu, direct_accesses);
}

ARMV8_CASE(registers, absent_selected, "counters past PMCR_EL0.N are UNDEFINED through PMSELR_EL0")
{
    case_rule(absent_counters_fault);
    check_absent(pmu, selected_accesses);
}

ARMV8_CASE(control, hpmn_access, "EL1 and EL0 trap to EL2 on a counter that MDCR_EL2.HPMN reserves")
{
    uint32_t counter = lowest_bit(reserve_counters(pmu));

    case_rule(hpmn_hides_counters);
    sysreg_write(PMUSERENR_EL0, PMUSERENR_EN);
    for (enum level level = LEVEL_USER; level <= LEVEL_KERNEL; level++) {
        check_out_of_reach(direct_accesses, counter, level, LEVEL_HYP, "MDCR_EL2.HPMN reserves");
        check_out_of_reach(selected_accesses, counter, level, LEVEL_HYP, "MDCR_EL2.HPMN reserves");
    }
}
