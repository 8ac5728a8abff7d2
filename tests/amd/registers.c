/* AMD's aliases and reserved bits. Unlike Intel's, these registers ignore what they do not take. */
#include "arch/fault.h"
#include "pmu/amd/amd.h"
#include "tests/x86/msr_checks.h"

#define PERF_CTL_RESERVED (BIT(63) | BIT(48) | BIT(21))
#define PERF_CTL_EVENT_HIGH(bits) ((uint64_t)(bits) << 32)
/* Bits 58 and 59 belong to LbrExtV2's freezing. */
#define GLOBAL_STATUS_FREEZE (BIT(58) | BIT(59))
#define ITERATIONS 200

static void need_perf_mon_v2(const struct pmu *pmu)
{
    if (pmu->version != AMD_PERF_MON_V2)
        case_skip("the global registers need PerfMonV2");
}

CASE_FOR(amd_driver, registers, legacy_aliases, "the four legacy counters alias the first four")
{
    case_rule(aliases_agree);
    if (pmu->version == AMD_LEGACY)
        case_skip("this PMU has only the legacy registers");
    for_each_bit(index, pmu->present & low_bits(AMD_LEGACY_COUNTERS)) {
        const struct pmu_counter *counter = &pmu->counters[index];
        uint32_t count = AMD_LEGACY_PERF_CTR0 + index;
        uint32_t control = AMD_LEGACY_PERF_CTL0 + index;
        uint64_t value = 0x123456789a00 + index;

        msr_write(count, value);
        expect_value(pmu, index, value, phrase("after writing MSR 0x%x", count).text);
        pmu_write(pmu, index, value >> 1);
        expect_register(phrase("MSR 0x%x", count).text, msr_read(count), value >> 1,
                        phrase("after writing %s", counter->name).text);
        msr_write(control, 0x100 + index);
        expect_register(phrase("PERF_CTL%u", index).text, msr_read(counter->control_register),
                        0x100 + index, phrase("after writing MSR 0x%x", control).text);
    }
}

CASE_FOR(amd_driver, control, legacy_enable, "the legacy selectors start and stop their counters")
{
    uint64_t counters = need_counters(pmu, COUNTER_GENERAL);
    struct gate gate;

    case_rule(enable_controls_counting);
    program_all(pmu);
    pmu_gate(pmu, counters, &gate);
    gate_open(&gate);
    for_each_bit(index, counters & low_bits(AMD_LEGACY_COUNTERS)) {
        uint32_t control = AMD_LEGACY_PERF_CTL0 + index;

        msr_write(control, 0);
        expect_motion(pmu, counters & ~BIT(index), BIT(index),
                      phrase("with 0 in MSR 0x%x", control).text);
        msr_write(control, pmu->counters[index].control);
        expect_motion(pmu, BIT(index), 0, phrase("when enabled by MSR 0x%x", control).text);
    }
}

CASE_FOR(amd_driver, registers, reserved_ignored,
         "reserved bits of PERF_CTL are dropped, with no fault")
{
    case_rule(reserved_bits_ignored);
    if (x86_model().family < AMD_FAMILY_ZEN)
        case_skip("only Zen cores are known to ignore them");
    for_each_bit(index, pmu->present) {
        uint32_t control = pmu->counters[index].control_register;

        msr_write(control, PERF_CTL_RESERVED | 0xc0);
        if (expect(!access_faulted(NULL),
                   "expected PERF_CTL%u to ignore the bits 0x%lx, but the write raised #GP", index,
                   PERF_CTL_RESERVED))
            expect_register(phrase("PERF_CTL%u", index).text,
                            msr_read(control) & ~PERF_CTL_RESERVED, 0xc0, "in the other bits");
    }
}

CASE_FOR(amd_driver, registers, global_status,
         "PerfCntrGlobalStatus has only its flags, and is read-only")
{
    case_rule(read_only_registers);
    need_perf_mon_v2(pmu);
    case_expect_failure(pmu_overflowed(pmu) ? NULL
                                            : pmu_erratum(pmu, SYMPTOM_RESERVED_STATUS_BITS));
    expect_register("PerfCntrGlobalStatus", msr_read(AMD_GLOBAL_STATUS) & ~GLOBAL_STATUS_FREEZE, 0,
                    "with no overflow");
    case_expect_failure(NULL);
    /* Whether the write faults or is ignored, it must set nothing. */
    msr_write(AMD_GLOBAL_STATUS, pmu->present);
    access_faulted(NULL);
    expect_register("PerfCntrGlobalStatus", pmu_overflowed(pmu), 0, "after writing to it");
}

CASE_FOR(amd_driver, registers, global_status_set, "PerfCntrGlobalStatusSet sets each flag")
{
    case_rule(status_can_be_set);
    need_perf_mon_v2(pmu);
    expect_flags_to_be_set_by(pmu, AMD_GLOBAL_STATUS_SET, "PerfCntrGlobalStatusSet");
}

/* Whatever event 0x1c0 is on a core, it is not retired instructions. */
CASE_FOR(amd_driver, count, high_event_bits, "bits 35:32 of PERF_CTL are part of the event")
{
    struct work work = work_at(cpu_level(), workload_branchy.run, ITERATIONS);
    struct pmu_event event = *need_event(pmu, EVENT_INSTRUCTIONS);
    int64_t instructions = (int64_t)events_in(&event, &workload_branchy, ITERATIONS);

    case_rule(event_select_width);
    if (x86_model().family < AMD_FAMILY_ZEN)
        case_skip("older cores have fewer event bits, or restrict them to some counters");
    event.config |= PERF_CTL_EVENT_HIGH(1);
    for_each_bit(counter, event.counters) {
        program_plainly(pmu, counter, &event);
        expect(count_on(pmu, counter, &work, INEXACT) != instructions,
               "counter %u: expected event 0x1c0 to differ from 0x0c0, read the %ld instructions "
               "from %s",
               counter, instructions, pmu_describe(pmu, counter).text);
    }
}
