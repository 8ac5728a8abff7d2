/*
 * A guest's PMU must come through whatever its host does meanwhile: a migration, a snapshot, perf,
 * or a move to another CPU. Each case sets up a state, waits for the host, and looks again.
 *
 * The wait is in the kernel, so a running counter that counts only user mode must keep its value
 * exactly, however long the host takes.
 */
#include "lib/string.h"
#include "tests/framework/outside.h"
#include "tests/support/observe.h"
#include "tests/support/recording.h"

SUITE(preserve, 910, .only_when_named = true);

RULE(host_keeps_counts, "Whatever the host does, each counter keeps its count.",
     "The count is not in the saved state, or is restored before the control that resets it.",
     INTEL_SDM("18.2.1.1"), AMD_APM("13.2.1"), ARM_PSEUDOCODE("AArch64_IncrementEventCounter"),
     APPLE_DRIVER("m1_pmu_read_counter()"), RISCV_ISA("Hardware Performance Monitor"));

RULE(host_keeps_controls, "Whatever the host does, each selector and control keeps its value.",
     "A register is missing from the list that the hypervisor saves.", INTEL_SDM("18.2.1.1"),
     AMD_APM("13.2.1"), ARM_PSEUDOCODE("CountPMUEvents"), APPLE_DRIVER("m1_pmu_enable_event()"),
     RISCV_ISA("Hardware Performance Monitor"));

RULE(host_keeps_overflows,
     "Whatever the host does, an overflow stays flagged, and its interrupt stays pending.",
     "The status register is not saved, or restoring another register clears it.",
     INTEL_SDM("18.2.2, IA32_PERF_GLOBAL_STATUS"),
     LINUX(AMD, "arch/x86/events/amd/core.c, amd_pmu_v2_handle_irq()"),
     ARM_PSEUDOCODE("CheckForPMUOverflow"), APPLE_DRIVER("m1_pmu_handle_irq()"),
     RISCV_ISA("Sscofpmf, Count Overflow Control"));

RULE(host_keeps_counting, "After the host has acted, the counters count and interrupt as before.",
     "The registers are restored, but the events behind them are not made again.",
     INTEL_SDM("18.2.1.1, EN and INT"), AMD_APM("13.2.3.2"),
     ARM_PSEUDOCODE("AArch64_IncrementEventCounter"), APPLE_DRIVER("m1_pmu_enable_event()"),
     RISCV_ISA("Sscofpmf, Count Overflow Control"));

RULE(host_keeps_records, "Whatever the host does, the branch records and their filter stay.",
     "The records are not in the saved state, or the host's own perf took the recorder.",
     INTEL_SDM("17.4.8"), LINUX(AMD, "arch/x86/events/amd/lbr.c, amd_pmu_lbr_read()"),
     ARM_PSEUDOCODE("BRBEBranch"), RISCV_ISA("Smctr, Behavior"));

#define DEFAULT_PAUSE_SECONDS 30
#define SHORT_PERIOD 100
#define ARMED_PERIOD 4000
#define ITERATIONS 3000
#define DISTINCT 0x1234567

/* All that is expected to survive. */
static struct {
    uint64_t counters, flags;
    uint64_t values[PMU_MAX_COUNTERS];
    struct phrase controls[PMU_MAX_COUNTERS];
    struct pmu registers;
} before;

static void wait_for_host(void)
{
    uint64_t seconds = settings.pause ? settings.pause : DEFAULT_PAUSE_SECONDS;

    case_note("waiting for the host: act now, then press a key, or wait %lu s", seconds);
    /* In steps, since the clock may jump while the machine is away. */
    for (uint64_t waited = 0; waited < seconds && outside.read_key(1000000) == NO_KEY; waited++)
        case_progress("preserve.waited", waited, seconds);
}

/* Every control that the driver would give back to firmware. An SBI shows none. */
static void read_registers(const struct pmu *pmu, struct pmu *copy)
{
    *copy = *pmu;
    copy->saved_count = 0;
    if (!(pmu->features & PMU_WRITES_AT_START))
        pmu->driver->save(copy);
}

static void remember(struct pmu *pmu, uint64_t counters)
{
    /* One that moves although it is stopped or filtered is for other suites to report. */
    before.counters = counters & ~counters_moving(pmu, counters, cpu_level());
    before.flags = pmu_overflowed(pmu);
    for_each_bit(counter, counters) {
        before.values[counter] = pmu_read(pmu, counter);
        before.controls[counter] = pmu_describe(pmu, counter);
    }
    read_registers(pmu, &before.registers);
}

static void expect_unchanged(const struct pmu *pmu)
{
    static struct pmu now;

    for_each_bit(counter, before.counters) {
        struct phrase control = pmu_describe(pmu, counter);

        case_rule(host_keeps_counts);
        expect_value(pmu, counter, before.values[counter], "as before the host acted");
        expect_rule(host_keeps_controls, !strcmp(control.text, before.controls[counter].text),
                    "counter %u: expected %s as before the host acted, read %s", counter,
                    before.controls[counter].text, control.text);
    }
    if (pmu->features & PMU_OVERFLOW_FLAGS)
        expect_rule(host_keeps_overflows, pmu_overflowed(pmu) == before.flags,
                    "expected the overflow flags 0x%lx as before the host acted, read %s",
                    before.flags, pmu->driver->describe_status(pmu).text);
    read_registers(pmu, &now);
    /* These include the above, which have better names. */
    for (uint32_t at = 0; at < ARRAY_SIZE(now.saved) && !case_has_failed(); at++)
        expect_rule(host_keeps_controls, now.saved[at].value == before.registers.saved[at].value,
                    "expected 0x%lx as before the host acted, read 0x%lx from control %u (0x%x)",
                    before.registers.saved[at].value, now.saved[at].value, at,
                    now.saved[at].number);
}

static void work_in_user_mode(uint64_t iterations)
{
    struct work work = work_at(LEVEL_USER, workload_plain.run, iterations);

    level_run(&work);
}

/* Returns the counters that took an event. Neighbours get different ones where they can. */
static uint64_t program_each(struct pmu *pmu, uint64_t counters, uint32_t levels, bool interrupt)
{
    for_each_bit(counter, counters) {
        const struct pmu_event *event = pmu_reference_event(pmu, counter);
        const struct pmu_event *branches = &pmu->events[EVENT_BRANCHES];

        if (counter % 2 && branches->counters & BIT(counter) &&
            !(pmu->dead_events & BIT(EVENT_BRANCHES)))
            event = branches;
        if (event)
            pmu_program(
                pmu, counter,
                &(struct pmu_setup){.event = event, .levels = levels, .interrupt = interrupt});
        else
            counters &= ~BIT(counter);
    }
    if (!counters)
        case_skip("no counter has an event that is sure to occur");
    return counters;
}

static void expect_advanced(const struct pmu *pmu, uint64_t counters)
{
    for_each_bit(counter, counters)
        expect_rule(host_keeps_counting, pmu_read(pmu, counter) != before.values[counter],
                    "counter %u: expected it to count on after the host acted, read 0x%lx from %s",
                    counter, pmu_read(pmu, counter), pmu_describe(pmu, counter).text);
}

CASE(preserve, stopped, "stopped counters keep their counts, selectors and overflow flags")
{
    uint64_t counters = program_each(pmu, pmu->present, ALL_LEVELS, false);
    struct work work = work_at(cpu_level(), workload_plain.run, ITERATIONS);
    struct counts counts;
    uint64_t counting = 0;

    for_each_bit(counter, counters) {
        if (counter % 3 == 0 && !(pmu->no_overflow & BIT(counter)))
            pmu_preset(pmu, counter, SHORT_PERIOD);
        else
            pmu_preset(pmu, counter, FAR_PERIOD - DISTINCT * (counter + UINT64_C(1)) / 2);
    }
    count_window(pmu, counters, &work, &counts);
    remember(pmu, counters);
    /* One that does not start again even now is for other suites to report. */
    count_window(pmu, counters, &work, &counts);
    for_each_bit(counter, counters)
        counting |= pmu_read(pmu, counter) != before.values[counter] ? BIT(counter) : 0;
    remember(pmu, counters);
    wait_for_host();
    expect_unchanged(pmu);
    count_window(pmu, counters, &work, &counts);
    expect_advanced(pmu, counting);
}

CASE(preserve, running, "running counters keep their state, and their interrupts still come")
{
    uint64_t usable = need_overflows(pmu, need_filters(pmu, pmu->present));
    uint64_t counters = program_each(pmu, usable, level_bit(LEVEL_USER), true);
    uint32_t pending = lowest_bit(counters);
    uint64_t armed;
    struct listener *listener = listener_open(pmu, ROUTE_IRQ);
    struct gate gate;

    for_each_bit(counter, counters)
        pmu_preset(pmu, counter, FAR_PERIOD);
    pmu_gate(pmu, counters, &gate);
    gate_open(&gate);
    armed = counters_moving(pmu, counters & ~BIT(pending), LEVEL_USER);
    for_each_bit(counter, armed)
        pmu_preset(pmu, counter, ARMED_PERIOD + counter);
    /* Not by work in user mode, where an interrupt that goes to a hypervisor cannot be masked. */
    program_each(pmu, BIT(pending), ALL_LEVELS, true);
    pmu_preset(pmu, pending, SHORT_PERIOD);
    workload_plain.run(ITERATIONS);
    program_each(pmu, BIT(pending), level_bit(LEVEL_USER), true);
    remember(pmu, counters);
    if (!(before.flags & BIT(pending)))
        case_skip("a counter's overflow does not show even before the host acts");
    wait_for_host();
    expect_unchanged(pmu);

    case_rule(host_keeps_overflows);
    expect_interrupts(listener, pending, 1, "that was pending while the host acted");

    case_rule(host_keeps_counting);
    listener->flagged = 0;
    work_in_user_mode(UINT64_C(4) * ARMED_PERIOD);
    expect_advanced(pmu, armed | BIT(pending));
    listener_await(listener, 1);
    expect(!armed ||
               (listener->interrupts && !(armed & ~(listener->flagged | pmu_overflowed(pmu)))),
           "expected interrupts for the counters 0x%lx that were armed before the host acted, took "
           "%u with the flags 0x%lx; %s",
           armed, listener->interrupts, listener->flagged, pmu->driver->describe_status(pmu).text);
}

CASE(preserve, counting, "a counter that counts throughout never goes back")
{
    uint32_t counter = need_interrupting_counter(pmu);
    uint64_t start = DISTINCT, first, second;
    struct gate gate;

    case_rule(host_keeps_counts);
    if (pmu->counters[counter].width < 48)
        case_skip("the counter could wrap during the wait");
    program_each(pmu, BIT(counter), ALL_LEVELS, false);
    pmu_write(pmu, counter, start);
    pmu_gate(pmu, BIT(counter), &gate);
    gate_open(&gate);
    workload_plain.run(UINT64_C(100) * ITERATIONS);
    first = pmu_read(pmu, counter);
    wait_for_host();
    second = before.values[counter] = pmu_read(pmu, counter);
    expect(second >= first && !(pmu_overflowed(pmu) & BIT(counter)),
           "counter %u: expected at least 0x%lx and no overflow after the host acted, read 0x%lx "
           "from %s; %s",
           counter, first, second, pmu_describe(pmu, counter).text,
           pmu->driver->describe_status(pmu).text);
    workload_plain.run(ITERATIONS);
    expect_advanced(pmu, BIT(counter));
}

static void keep_records(struct recorder *recorder, bool running)
{
    static struct branch_stack stack_before, stack_after;
    const char *state = running ? "running" : "stopped";
    struct phrase control;

    recorder_configure(
        recorder, &(struct branch_filter){.types = NEAR_BRANCHES, .levels = level_bit(LEVEL_USER)});
    recorder_invalidate(recorder);
    recorder_start(recorder);
    work_in_user_mode(RECORDER_MAX_DEPTH);
    recorder_stop(recorder);
    recorder_read(recorder, &stack_before);
    if (running)
        recorder_start(recorder);
    control = recorder_describe(recorder);
    wait_for_host();
    expect(!strcmp(control.text, recorder_describe(recorder).text),
           "expected %s as before the host acted, read %s", control.text,
           recorder_describe(recorder).text);
    recorder_stop(recorder);
    recorder_read(recorder, &stack_after);
    expect(stack_after.count == stack_before.count,
           "expected the %u records of a %s recorder to stay, read %u; %s", stack_before.count,
           state, stack_after.count, control.text);
    for (uint32_t at = 0; at < stack_before.count && !case_has_failed(); at++) {
        const struct branch_record *old = &stack_before.records[at],
                                   *now = &stack_after.records[at];

        expect(
            old->source == now->source && old->target == now->target,
            "expected record %u of a %s recorder to stay 0x%lx to 0x%lx, read 0x%lx to 0x%lx; %s",
            at, state, old->source, old->target, now->source, now->target, control.text);
    }
}

CASE(preserve, records, "branch records stay, whether the recorder is stopped or running")
{
    struct recorder *recorder = need_recorder(pmu, 0);

    case_rule(host_keeps_records);
    keep_records(recorder, false);
    if (recorder->features & RECORDER_LEVEL_FILTER)
        keep_records(recorder, true);
}
