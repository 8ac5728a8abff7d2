/* What PC firmware does to counters: claiming them, and interrupting them with SMIs. */
#include "arch/fault.h"
#include "pmu/intel/intel.h"
#include "tests/support/counting.h"

#define WATCH_MICROSECONDS 100000
#define WINDOW_ITERATIONS 2000
#define LEAST_WINDOWS 100
/* Thousands a second on any real machine; fewer are only measured. */
#define STORM_INSTRUCTIONS_PER_SMI 500000
#define STORM_LEAST_SMIS 10
/* Above what a VM exit adds, and below any SMM handler. */
#define LEAK_LEAST_INSTRUCTIONS 16
#define LEAK_LEAST_WINDOWS 3

static uint64_t value_at_entry(const struct pmu *pmu, uint32_t msr)
{
    for (uint32_t at = 0; at < pmu->saved_count; at++) {
        if (pmu->saved[at].number == msr)
            return pmu->saved[at].value;
    }
    return 0;
}

/* An operating system takes an enabled counter for firmware's, whether or not it advances. */
static void check_claims(struct pmu *pmu, void *unused)
{
    (void)unused;
    for_each_bit(index, pmu->present) {
        const struct pmu_counter *counter = &pmu->counters[index];
        uint64_t control = value_at_entry(pmu, counter->control_register);
        bool claimed = counter->kind == COUNTER_GENERAL
                           ? control & EVTSEL_EN
                           : control >> 4 * (index - INTEL_FIRST_FIXED) & (FIXED_OS | FIXED_USR);

        expect(
            !claimed,
            "counter %u: expected %s to be disabled at entry, read 0x%lx from MSR 0x%x. Firmware "
            "is the likely cause: it should clear that register before it starts a boot loader",
            index, counter->name, control, counter->control_register);
    }
}

CASE_WITH(NULL, CASE_ONCE | CASE_NEEDS_NO_COUNTS, firmware, claimed,
          "no counter is enabled when firmware hands over")
{
    case_rule(firmware_leaves_counters_stopped);
    case_on_every_cpu(check_claims, NULL);
}

struct smi_watch {
    struct pmu *pmu;
    uint32_t counter;
    uint64_t gated; /* that counter, and on AMD the one for SMIs */
    uint64_t instructions, smis, windows_with_smi, leaking_windows, leaked;
    int64_t quietest;
};

static void find_smi_count(struct smi_watch *watch)
{
    struct pmu *pmu = watch->pmu;
    uint64_t others = pmu->intrusions.counters & ~watch->gated;
    uint64_t since_reset;

    if (pmu->driver->read_smi_count) {
        if (!pmu->driver->read_smi_count(pmu, &since_reset))
            case_skip("MSR_SMI_COUNT faults");
        case_measure((int64_t)since_reset, "SMIs", "firmware.smi.since_reset");
    } else if (others) {
        program_plainly(pmu, lowest_bit(others), &pmu->intrusions);
        watch->gated |= BIT(lowest_bit(others));
    } else {
        case_skip("this CPU has no count of SMIs");
    }
}

static void watch_one_window(struct smi_watch *watch)
{
    struct work work = work_at(cpu_level(), workload_plain.run, WINDOW_ITERATIONS);
    uint64_t smi_counter = watch->gated & ~BIT(watch->counter);
    uint64_t before = smi_counter ? 0 : msr_read(MSR_SMI_COUNT);
    struct counts counts;
    uint64_t smis;
    int64_t excess;

    count_window(watch->pmu, watch->gated, &work, &counts);
    smis = smi_counter ? (uint64_t)counts.of[lowest_bit(smi_counter)]
                       : (uint32_t)(msr_read(MSR_SMI_COUNT) - before);
    watch->quietest = MIN(watch->quietest, counts.of[watch->counter]);
    excess = counts.of[watch->counter] - watch->quietest;
    watch->instructions += work.argument * workload_plain.per_iteration[TALLY_INSTRUCTIONS];
    watch->smis += smis;
    watch->windows_with_smi += smis != 0;
    if (smis && excess >= LEAK_LEAST_INSTRUCTIONS) {
        watch->leaking_windows++;
        watch->leaked += (uint64_t)excess;
    }
}

static void judge_leak(const struct smi_watch *watch)
{
    const struct pmu *pmu = watch->pmu;
    bool leaks = watch->leaking_windows * 2 > watch->windows_with_smi;
    bool promised =
        pmu->driver == &intel_driver && msr_read(IA32_DEBUGCTL) & DEBUGCTL_FREEZE_WHILE_SMM;

    case_measure((int64_t)(watch->leaked / watch->smis), "instructions", "firmware.smi.leak");
    if (leaks && !promised)
        case_note("SMM handlers add to the counts, and this CPU cannot freeze its counters in SMM");
    if (!promised)
        return;
    expect(!leaks || watch->leaking_windows < LEAK_LEAST_WINDOWS,
           "expected IA32_DEBUGCTL.FREEZE_WHILE_SMM to keep SMM out of %s, but %lu of %lu windows "
           "with an SMI read high. Firmware is the likely cause: its SMM handler should leave "
           "IA32_PERF_GLOBAL_CTRL and IA32_DEBUGCTL alone",
           pmu_describe(pmu, watch->counter).text, watch->leaking_windows, watch->windows_with_smi);
}

CASE_WITH(NULL, CASE_MAY_ONLY_REPORT, firmware, smi,
          "how often SMIs come, and that they add nothing where the CPU can freeze counters in SMM")
{
    const struct pmu_event *event = need_event(pmu, EVENT_INSTRUCTIONS);
    struct smi_watch watch = {
        .pmu = pmu, .counter = lowest_bit(event->counters), .quietest = INT64_MAX};
    uint64_t start = clock_now();
    uint64_t deadline = clock_after(WATCH_MICROSECONDS);

    case_rule(firmware_work_uncounted);
    watch.gated = BIT(watch.counter);
    program_plainly(pmu, watch.counter, event);
    find_smi_count(&watch);
    for (uint32_t windows = 0; windows < LEAST_WINDOWS || clock_now() < deadline; windows++)
        watch_one_window(&watch);
    case_measure((int64_t)(watch.smis * machine.clock_hz / (clock_now() - start)), "per_second",
                 "firmware.smi.rate");
    if (!watch.smis)
        return;
    judge_leak(&watch);
    if (watch.smis >= STORM_LEAST_SMIS &&
        watch.instructions / watch.smis < STORM_INSTRUCTIONS_PER_SMI)
        case_note("SMIs are frequent: one every %lu instructions from %s. Firmware is the "
                  "likely cause: turn off legacy USB emulation and any periodic SMI timer",
                  watch.instructions / watch.smis,
                  pmu->driver == &intel_driver ? "MSR_SMI_COUNT" : "PMCx02B");
}
