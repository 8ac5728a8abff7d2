/* Intel's aliases, and what has to fault. CPUID alone says which registers exist. */
#include "arch/fault.h"
#include "pmu/intel/intel.h"
#include "tests/x86/msr_checks.h"

#define IA32_PERF_GLOBAL_INUSE 0x392
#define INUSE_PMI BIT(63)
#define RDPMC_FAST BIT(31)

/* Past these, the old ranges run into other MSRs. */
#define LEGACY_GENERAL 8
#define LEGACY_FIXED 4

static uint64_t need_legacy_general(const struct pmu *pmu)
{
    return need_counters(pmu, COUNTER_GENERAL) & low_bits(LEGACY_GENERAL);
}

static void need_version(const struct pmu *pmu, uint32_t version, const char *what)
{
    if (pmu->version < version)
        case_skip("%s needs PMU version %u", what, version);
}

CASE_FOR(intel_driver, registers, sign_extension, "IA32_PMCx takes 32 bits and extends bit 31")
{
    static const uint64_t values[] = {0x7fffffff, 0x80000000, 0xff0123456789, 0x1289abcdef};

    case_rule(legacy_write_extends_sign);
    for_each_bit(counter, need_legacy_general(pmu)) {
        for (size_t at = 0; at < ARRAY_SIZE(values); at++) {
            uint64_t expected = (uint64_t)(int32_t)values[at] & pmu->counters[counter].mask;

            msr_write(IA32_PMC0 + counter, values[at]);
            expect_value(
                pmu, counter, expected,
                phrase("after writing 0x%lx to MSR 0x%x", values[at], IA32_PMC0 + counter).text);
        }
    }
}

CASE_FOR(intel_driver, registers, full_width,
         "IA32_A_PMCx takes every bit of a counter and no more")
{
    case_rule(counter_holds_value);
    if (!(pmu->capabilities & PERF_CAPABILITIES_FW_WRITE))
        case_skip("IA32_PERF_CAPABILITIES offers no full-width writes");
    for_each_bit(counter, need_legacy_general(pmu)) {
        uint32_t width = pmu->counters[counter].width;
        uint64_t value = 0xa5a5a5a512345678 & low_bits(width);
        struct phrase name = phrase("IA32_A_PMC%u", counter);

        msr_write(IA32_A_PMC0 + counter, value);
        expect_register(name.text, msr_read(IA32_A_PMC0 + counter), value, "after writing it");
        expect_register(pmu->counters[counter].name, msr_read(IA32_PMC0 + counter), value,
                        "after writing its full-width alias");
        if (width < 64)
            expect_write_to_fault(IA32_A_PMC0 + counter, BIT(width), name.text);
    }
}

CASE_FOR(intel_driver, registers, version_6_aliases, "version 6's registers alias the older ones")
{
    case_rule(aliases_agree);
    need_version(pmu, 6, "the range from MSR 0x1900");
    for_each_bit(index, pmu->present & (low_bits(LEGACY_GENERAL) | low_bits(LEGACY_FIXED)
                                                                       << INTEL_FIRST_FIXED)) {
        const struct pmu_counter *counter = &pmu->counters[index];
        bool general = counter->kind == COUNTER_GENERAL;
        uint32_t old = general ? IA32_PMC0 + index : IA32_FIXED_CTR0 + index - INTEL_FIRST_FIXED;
        struct phrase when = phrase("after writing MSR 0x%x", counter->value_register);

        pmu_write(pmu, index, 0x1000 + index);
        expect_register(counter->name, msr_read(old), 0x1000 + index, when.text);
        if (!general)
            continue;
        msr_write(counter->control_register, 0x100 + index);
        expect_register(phrase("IA32_PERFEVTSEL%u", index).text, msr_read(IA32_PERFEVTSEL0 + index),
                        0x100 + index,
                        phrase("after writing MSR 0x%x", counter->control_register).text);
    }
}

static void expect_absent(uint32_t msr, const char *name, uint32_t number)
{
    struct phrase full = phrase("%s%u, which CPUID does not offer", name, number);

    expect_read_to_fault(msr + number, full.text);
    expect_write_to_fault(msr + number, 0, full.text);
}

CASE_FOR(intel_driver, registers, absent, "the registers of counters that CPUID leaves out fault")
{
    const char *erratum = pmu_erratum(pmu, SYMPTOM_UNLISTED_COUNTERS);
    /* KVM answers for the first two, which older software assumes. */
    uint64_t general = ~pmu->present & low_bits(LEGACY_GENERAL) & ~low_bits(2);
    uint64_t fixed = ~pmu->present >> INTEL_FIRST_FIXED & low_bits(LEGACY_FIXED);

    case_rule(absent_counters_fault);
    if (erratum)
        case_skip("%s", erratum);
    if (!general && !fixed)
        case_skip("CPUID offers every counter that has an architectural address");
    for_each_bit(number, general) {
        expect_absent(IA32_PMC0, "IA32_PMC", number);
        expect_absent(IA32_PERFEVTSEL0, "IA32_PERFEVTSEL", number);
        expect_rdpmc_to_fault(number, "a general counter that CPUID does not offer");
        if (pmu->version >= 2)
            expect_write_to_fault(IA32_PERF_GLOBAL_CTRL, BIT(number), "IA32_PERF_GLOBAL_CTRL");
    }
    for_each_bit(number, fixed) {
        expect_absent(IA32_FIXED_CTR0, "IA32_FIXED_CTR", number);
        expect_rdpmc_to_fault(RDPMC_FIXED | number, "a fixed counter that CPUID does not offer");
        if (pmu->version < 2)
            continue;
        expect_write_to_fault(IA32_FIXED_CTR_CTRL, FIXED_OS << 4 * number, "IA32_FIXED_CTR_CTRL");
        expect_write_to_fault(IA32_PERF_GLOBAL_CTRL, BIT(INTEL_FIRST_FIXED + number),
                              "IA32_PERF_GLOBAL_CTRL");
    }
}

CASE_FOR(intel_driver, registers, rdpmc_fast, "RDPMC has no fast mode on an architectural PMU")
{
    case_rule(rdpmc_has_no_fast_mode);
    for_each_bit(counter, pmu->present)
        expect_rdpmc_to_fault((uint32_t)(pmu->counters[counter].reader | RDPMC_FAST),
                              "which sets ECX bit 31");
}

CASE_FOR(intel_driver, registers, reserved, "setting a reserved bit of a control register faults")
{
    case_rule(reserved_bits_fault);
    for_each_bit(counter, pmu_counters_of_kind(pmu, COUNTER_GENERAL))
        expect_write_to_fault(pmu->counters[counter].control_register, BIT(63),
                              phrase("IA32_PERFEVTSEL%u", counter).text);
    if (pmu->version < 2)
        return;
    expect_write_to_fault(IA32_FIXED_CTR_CTRL, BIT(63), "IA32_FIXED_CTR_CTRL");
    expect_write_to_fault(IA32_PERF_GLOBAL_CTRL, BIT(63), "IA32_PERF_GLOBAL_CTRL");
}

CASE_FOR(intel_driver, registers, read_only, "writing a read-only register faults")
{
    case_rule(read_only_registers);
    need_version(pmu, 2, "IA32_PERF_GLOBAL_STATUS");
    expect_write_to_fault(IA32_PERF_GLOBAL_STATUS, 1, "IA32_PERF_GLOBAL_STATUS");
    if (cpuid(1, 0).ecx & CPUID_1_ECX_PDCM)
        expect_write_to_fault(IA32_PERF_CAPABILITIES,
                              pmu->capabilities ^ PERF_CAPABILITIES_FW_WRITE,
                              "IA32_PERF_CAPABILITIES");
}

CASE_FOR(intel_driver, registers, status_set, "IA32_PERF_GLOBAL_STATUS_SET sets each flag")
{
    case_rule(status_can_be_set);
    need_version(pmu, 4, "IA32_PERF_GLOBAL_STATUS_SET");
    expect_flags_to_be_set_by(pmu, IA32_PERF_GLOBAL_STATUS_SET, "IA32_PERF_GLOBAL_STATUS_SET");
}

CASE_FOR(intel_driver, registers, in_use, "IA32_PERF_GLOBAL_INUSE shows what is programmed")
{
    case_rule(in_use_follows_selectors);
    /* The manual defines its bits for the first three fixed counters only. */
    uint64_t counters = pmu->present & low_bits(INTEL_FIRST_FIXED + 3);

    need_version(pmu, 4, "IA32_PERF_GLOBAL_INUSE");
    for_each_bit(counter, counters) {
        if (!pmu_reference_event(pmu, counter))
            continue;
        program_interrupting(pmu, counter);
        expect_register("IA32_PERF_GLOBAL_INUSE",
                        msr_read(IA32_PERF_GLOBAL_INUSE) & (pmu->present | INUSE_PMI),
                        BIT(counter) | INUSE_PMI, "with one counter set to interrupt");
        pmu_reset(pmu);
    }
}

static bool accepts(uint32_t msr, uint64_t bit)
{
    bool accepted;

    msr_write(msr, bit);
    accepted = !access_faulted(NULL) && msr_read(msr) & bit;
    msr_write(msr, 0);
    return accepted;
}

/* A hypervisor has to hide the sibling thread from both kinds of counter. */
CASE_FOR(intel_driver, registers, any_thread, "fixed counters refuse AnyThread if general ones do")
{
    uint32_t general = first_of(need_counters(pmu, COUNTER_GENERAL));
    uint32_t fixed = first_of(need_counters(pmu, COUNTER_FIXED)) - INTEL_FIRST_FIXED;

    case_rule(any_thread_uniform);
    if (pmu->version >= 5)
        case_skip("AnyThread is deprecated from PMU version 5");
    expect(accepts(pmu->counters[general].control_register, EVTSEL_ANY) ||
               !accepts(IA32_FIXED_CTR_CTRL, FIXED_ANY << 4 * fixed),
           "expected IA32_FIXED_CTR_CTRL to refuse AnyThread as IA32_PERFEVTSEL%u does, but it "
           "keeps the bit",
           general);
}
