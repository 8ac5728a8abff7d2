/* PMUv3's registers hold what they should, by every name that they have. */
#include "tests/armv8/sysreg_checks.h"

#define PMCR_IDENTITY UINT64_C(0xfffff800)
#define PMEVTYPER_SECURE_FILTERS (PMEVTYPER_NSK | PMEVTYPER_NSU | PMEVTYPER_M)

#define SET_CLEAR_PAIR(function, set, clear)                                                       \
    static struct pair_values function(uint64_t to_set, uint64_t to_clear)                         \
    {                                                                                              \
        sysreg_write(set, to_set);                                                                 \
        sysreg_write(clear, to_clear);                                                             \
        return (struct pair_values){#set, #clear, sysreg_read(set), sysreg_read(clear)};           \
    }

struct pair_values {
    const char *set_name, *clear_name;
    uint64_t set, clear;
};

SET_CLEAR_PAIR(enables, PMCNTENSET_EL0, PMCNTENCLR_EL0)
SET_CLEAR_PAIR(interrupt_enables, PMINTENSET_EL1, PMINTENCLR_EL1)
SET_CLEAR_PAIR(flags, PMOVSSET_EL0, PMOVSCLR_EL0)

static struct pair_values (*const pairs[])(uint64_t, uint64_t) = {enables, interrupt_enables,
                                                                  flags};

static bool expect_pair(struct pair_values values, uint64_t expected, const char *when)
{
    return expect_register(values.set_name, values.set, expected, when) &&
           expect_register(values.clear_name, values.clear, expected, when);
}

ARMV8_CASE(registers, set_and_clear,
           "each set and clear pair acts on the ones written, and reads alike")
{
    case_rule(set_and_clear_pairs);
    for (size_t at = 0; at < ARRAY_SIZE(pairs); at++) {
        uint64_t held = 0;
        bool right = true;

        for_each_bit(counter, pmu->present) {
            held |= BIT(counter);
            right = right && expect_pair(pairs[at](BIT(counter), 0), held,
                                         phrase("after setting bit %u", counter).text);
        }
        for_each_bit(counter, pmu->present) {
            held &= ~BIT(counter);
            right = right && expect_pair(pairs[at](0, BIT(counter)), held,
                                         phrase("after clearing bit %u", counter).text);
        }
        pairs[at](0, pmu->present);
    }
}

ARMV8_CASE(registers, absent_bits, "the bits of counters past PMCR_EL0.N read 0 and ignore writes")
{
    uint64_t absent = UINT32_MAX & ~pmu->present;

    case_rule(set_and_clear_pairs);
    if (!absent)
        case_skip("all 31 event counters exist");
    for (size_t at = 0; at < ARRAY_SIZE(pairs); at++) {
        expect_pair(pairs[at](absent, 0), 0, "after setting the bits of absent counters");
        pairs[at](0, absent);
    }
}

ARMV8_CASE(registers, pmselr, "PMSELR_EL0 reaches the same registers as direct access")
{
    case_rule(aliases_agree);
    uint64_t counters = need_event_counters(pmu, 1);

    for_each_bit(counter, counters) {
        uint64_t type = CPU_CYCLES | (counter % 2 ? PMEVTYPER_P : PMEVTYPER_U);
        struct phrase when = phrase("with PMSELR_EL0=%u", counter);

        sysreg_write(PMSELR_EL0, counter);
        expect_sysreg(PMSELR_EL0, 0x1f, counter, "after writing it");
        sysreg_write(PMXEVCNTR_EL0, 0x100 + counter);
        sysreg_write(PMXEVTYPER_EL0, type);
        expect_value(pmu, counter, 0x100 + counter, "after writing PMXEVCNTR_EL0");
        expect_register(phrase("PMEVTYPER%u_EL0", counter).text, armv8_type_read(counter), type,
                        "after writing PMXEVTYPER_EL0");
        armv8_count_write(counter, 0x200 + counter);
        armv8_type_write(counter, SW_INCR);
        expect_sysreg(PMXEVCNTR_EL0, UINT64_MAX, 0x200 + counter, when.text);
        expect_sysreg(PMXEVTYPER_EL0, UINT64_MAX, SW_INCR, when.text);
    }
    sysreg_write(PMSELR_EL0, ARMV8_CYCLE_COUNTER);
    sysreg_write(PMXEVTYPER_EL0, PMEVTYPER_U);
    expect_sysreg(PMCCFILTR_EL0, UINT64_MAX, PMEVTYPER_U, "after writing PMXEVTYPER_EL0");
}

ARMV8_CASE(registers, pmcr, "PMCR_EL0's identity is read-only, and P and C read 0")
{
    uint64_t before = sysreg_read(PMCR_EL0);

    case_rule(read_only_registers);
    sysreg_write(PMCR_EL0, before ^ PMCR_IDENTITY);
    /* With PMUv3p7, IMP may be 0, and IDCODE is then RES0, which may hold what is written. */
    expect_sysreg(PMCR_EL0, PMCR_IDENTITY & ~(field(before, 31, 24) ? 0 : UINT64_C(0xff0000)),
                  before & PMCR_IDENTITY, "in N and the identity after inverting them");
    sysreg_write(PMCR_EL0, before | PMCR_P | PMCR_C);
    expect_sysreg(PMCR_EL0, PMCR_E | PMCR_P | PMCR_C, PMCR_E, "in E, P and C after setting them");
    sysreg_write(PMCR_EL0, before & ~PMCR_E);
    expect_sysreg(PMCR_EL0, PMCR_E, 0, "in E after clearing it");
}

/* A RES0 bit may hold what is written to it, so one that does is only worth a note. */
ARMV8_CASE(registers, event_type,
           "each filter bit that exists, and each offered event, can be written")
{
    uint64_t filters = PMEVTYPER_P | PMEVTYPER_U | (el2_exists() ? PMEVTYPER_NSH : 0) |
                       (el3_exists() ? PMEVTYPER_SECURE_FILTERS : 0);
    uint64_t kept;

    case_rule(selector_holds_value);
    for_each_bit(counter, pmu->present & UINT32_MAX) {
        for_each_bit(bit, filters) {
            uint64_t type = BIT(bit) | (counter == ARMV8_CYCLE_COUNTER ? 0 : CPU_CYCLES);

            armv8_type_write(counter, type);
            expect(armv8_type_read(counter) == type,
                   "counter %u: expected 0x%lx after writing it, read %s", counter, type,
                   pmu->driver->describe_control(pmu, counter).text);
        }
    }
    for (uint32_t code = 0; pmu->present & 1 && code < 64; code++) {
        armv8_type_write(0, code);
        if (armv8_has_event(code))
            expect_sysreg(PMEVTYPER0_EL0, UINT64_MAX, code, "after writing it");
    }
    sysreg_write(PMCCFILTR_EL0, (PMEVTYPER_NSH | PMEVTYPER_SECURE_FILTERS) & ~filters);
    kept = sysreg_read(PMCCFILTR_EL0);
    if (kept)
        case_note("PMCCFILTR_EL0 keeps the RES0 bits 0x%lx, of levels that do not exist", kept);
}

ARMV8_CASE(registers, required_events, "PMCEID offers the events that the architecture requires")
{
    case_rule(required_events);
    const struct {
        uint32_t code;
        const char *name;
        bool required;
    } events[] = {
        {SW_INCR, "SW_INCR", true},
        {CPU_CYCLES, "CPU_CYCLES", true},
        {INST_RETIRED, "INST_RETIRED", pmu->version >= PMUV3P1 || !armv8_has_event(INST_SPEC)},
        {STALL_FRONTEND, "STALL_FRONTEND", pmu->version >= PMUV3P1},
        {STALL_BACKEND, "STALL_BACKEND", pmu->version >= PMUV3P1},
    };

    need_event_counters(pmu, 1);
    for (size_t at = 0; at < ARRAY_SIZE(events); at++)
        expect_unless_erratum(
            pmu_erratum(pmu, SYMPTOM_NO_EVENT_LIST),
            !events[at].required || armv8_has_event(events[at].code),
            "expected %s, unless a hypervisor filters it out; read PMCEID0_EL0=0x%lx, "
            "PMCEID1_EL0=0x%lx",
            events[at].name, sysreg_read(PMCEID0_EL0), sysreg_read(PMCEID1_EL0));
}
