/* The registers and access controls that Intel and AMD have in common. */
#include "arch/fault.h"
#include "tests/x86/msr_checks.h"

/* Above the northbridge, L3 and fabric counters that AMD numbers after the core's. */
#define NO_SUCH_COUNTER 0x400

CASE(registers, selector, "each field of each event selector holds what was written")
{
    case_rule(selector_holds_value);
    /* Without EN, and without bit 19, which faults on some real cores. */
    static const uint64_t patterns[] = {0x55000000 | EVTSEL_INT | EVTSEL_EDGE | EVTSEL_USR | 0x5555,
                                        0xaa000000 | EVTSEL_INV | EVTSEL_OS | 0xaaaa, 0};
    uint64_t counters = pmu_counters_of_kind(pmu, COUNTER_GENERAL);

    for (size_t at = 0; at < ARRAY_SIZE(patterns); at++) {
        for_each_bit(counter, counters)
            msr_write(pmu->counters[counter].control_register, patterns[at] ^ counter);
        for_each_bit(counter, counters)
            expect(msr_read(pmu->counters[counter].control_register) == (patterns[at] ^ counter),
                   "counter %u: expected 0x%lx after writing it, read %s", counter,
                   patterns[at] ^ counter, pmu->driver->describe_control(pmu, counter).text);
    }
}

/* Whether firmware left every selector at 0, as it found them. */
static bool selectors_were_unused(const struct pmu *pmu)
{
    for_each_bit(counter, pmu->present) {
        for (uint32_t at = 0; at < pmu->saved_count; at++) {
            if (pmu->saved[at].number == pmu->counters[counter].control_register &&
                pmu->saved[at].value)
                return false;
        }
    }
    return true;
}

/* A real machine's firmware may write the register, so only a guest is judged. */
CASE(registers, reset_value, "the global control comes out of reset with the general counters on")
{
    uint64_t general = pmu_counters_of_kind(pmu, COUNTER_GENERAL);
    const char *name = x86_is_amd() ? "PerfCntrGlobalCtl" : "IA32_PERF_GLOBAL_CTRL";
    uint64_t found = pmu->saved[0].value;

    case_rule(global_control_reset);
    if (!(pmu->features & PMU_GLOBAL_CONTROL))
        case_skip("this PMU has no global control");
    if (!x86_is_guest() || !selectors_were_unused(pmu))
        case_skip("firmware may have written %s, which held 0x%lx", name, found);
    expect_register(name, found & general, general,
                    "at entry to a guest that has not used its PMU");
}

CASE(registers, rdpmc_absent, "RDPMC of a counter that does not exist faults")
{
    case_rule(absent_counters_fault);
    expect_rdpmc_to_fault(NO_SUCH_COUNTER, "which names no counter");
}

CASE(control, selector_enable, "EN in a selector starts and stops just that counter")
{
    uint64_t counters = need_counters(pmu, COUNTER_GENERAL);
    struct gate gate;

    case_rule(enable_controls_counting);
    program_all(pmu);
    pmu_gate(pmu, counters, &gate);
    gate_open(&gate);
    for_each_bit(index, counters) {
        const struct pmu_counter *counter = &pmu->counters[index];

        msr_write(counter->control_register, counter->control & ~EVTSEL_EN);
        expect_motion(pmu, counters & ~BIT(index), BIT(index),
                      phrase("with EN clear in counter %u's selector", index).text);
        msr_write(counter->control_register, counter->control);
    }
    expect_motion(pmu, counters, 0, "with EN set again");
}

static void read_counter(uint64_t reader)
{
    rdpmc((uint32_t)reader);
}

static void allow_user_reads(void *unused)
{
    (void)unused;
    cr4_write(cr4_read() | CR4_PCE);
}

CASE(control, user_rdpmc, "CR4.PCE decides whether ring 3 may use RDPMC, and ring 0 always may")
{
    case_rule(user_access_control);
    case_defer(allow_user_reads, NULL);
    for (uint32_t enabled = 0; enabled <= 1; enabled++) {
        cr4_write((cr4_read() & ~CR4_PCE) | (enabled ? CR4_PCE : 0));
        for_each_bit(counter, pmu->present) {
            for_each_bit(level, cpu_levels()) {
                uint64_t reader = pmu->counters[counter].reader;
                struct work work = work_at((enum level)level, read_counter, reader);
                bool allowed = enabled || level == LEVEL_KERNEL;

                level_run(&work);
                expect(access_faulted(NULL) != allowed,
                       "expected RDPMC 0x%lx to %s in %s with CR4.PCE=%u, but it %s", reader,
                       allowed ? "work" : "fault", level_name((enum level)level), enabled,
                       allowed ? "faulted" : "worked");
            }
        }
    }
}
