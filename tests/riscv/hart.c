/* What the privileged architecture and Sscofpmf promise, where no portable suite asks. */
#include "arch/fault.h"
#include "tests/riscv/sbi_calls.h"

#define CALLS 20
#define RETIRED_PER_CALL 4
#define ITERATIONS 200
#define SIP_OVERFLOWS 32
#define PERIOD 1000

void call_firmware(uint64_t iterations);
void write_sip(uint64_t iterations);

static uint64_t read_in_user_mode(const struct pmu *pmu, uint32_t counter)
{
    struct launch launch = {pmu->counters[counter].reader, 1, workload_plain.loop, 0};
    struct work work = work_at(LEVEL_USER, workload_launch, (uintptr_t)&launch);

    level_run(&work);
    return launch.reading;
}

CASE_FOR(riscv_driver, registers, scounteren, "U-mode reads a counter only if scounteren allows it")
{
    uint32_t readable = 0;

    case_rule(user_access_control);
    for_each_bit(counter, pmu->present) {
        const char *name = pmu->counters[counter].name;
        uint64_t bit = riscv_csr_bit(pmu, counter);
        uint64_t before;
        uint64_t value;

        /* Twice: control.sbi_stop_holds reports a stopped counter that changes when it is read. */
        riscv_read_csr(pmu, counter);
        before = riscv_read_csr(pmu, counter);
        csr_write(scounteren, ~bit & UINT32_MAX);
        read_in_user_mode(pmu, counter);
        expect(access_faulted(NULL), "expected U-mode's read of %s to trap with scounteren=0x%lx",
               name, csr_read(scounteren));
        /* Any bit may be read-only zero. */
        csr_write(scounteren, bit);
        if (!(csr_read(scounteren) & bit))
            continue;
        readable++;
        value = read_in_user_mode(pmu, counter);
        expect(!access_faulted(NULL) && value - before < FAR_PERIOD,
               "expected U-mode to read 0x%lx from %s with scounteren=0x%lx, read 0x%lx", before,
               name, bit, value);
    }
    if (!readable)
        case_note("scounteren lets U-mode read no counter");
}

static uint32_t need_filtered_instructions(struct pmu *pmu)
{
    const struct pmu_event *event = need_event(pmu, EVENT_INSTRUCTIONS);
    uint64_t counters = need_filters(pmu, event->counters);
    uint64_t general = counters & pmu_counters_of_kind(pmu, COUNTER_GENERAL);
    uint32_t counter = lowest_bit(general ? general : counters);

    program_plainly(pmu, counter, event);
    return counter;
}

static int64_t count_calls(struct pmu *pmu, uint32_t counter)
{
    struct work work = work_at(cpu_level(), call_firmware, CALLS);

    return count_on(pmu, counter, &work, (uint64_t)CALLS * RETIRED_PER_CALL);
}

/* Firmware runs far more than the one instruction more that count.ecall is about. */
static bool counted_firmware(int64_t counted)
{
    return counted > (int64_t)CALLS * 2 * RETIRED_PER_CALL;
}

CASE_FOR(riscv_driver, filter, sbi_machine, "SET_MINH keeps firmware's instructions out of a count")
{
    case_rule(level_filter);
    uint32_t counter = need_filtered_instructions(pmu);
    int64_t counted = count_calls(pmu, counter);

    expect(counted > 0 && !counted_firmware(counted),
           "counter %u: expected about %u instructions around %u SBI calls, read %ld from %s",
           counter, CALLS * RETIRED_PER_CALL, CALLS, counted, pmu_describe(pmu, counter).text);
}

/* The promise is about minstret. What an event of a programmable counter counts is left open. */
CASE_WITH(&riscv_driver, CASE_MAY_ONLY_REPORT, count, ecall,
          "ECALL raises an exception, so it does not retire")
{
    const struct pmu_event *event = need_event(pmu, EVENT_INSTRUCTIONS);
    uint64_t instret =
        need_filters(pmu, event->counters) & pmu_counters_of_kind(pmu, COUNTER_FIXED);
    uint32_t counter = instret ? lowest_bit(instret) : need_filtered_instructions(pmu);
    int64_t expected = (int64_t)CALLS * RETIRED_PER_CALL;
    int64_t counted;

    case_rule(ecall_does_not_retire);
    program_plainly(pmu, counter, event);
    counted = count_calls(pmu, counter);
    if (counted_firmware(counted))
        case_skip("firmware's instructions are counted too, which filter.sbi_machine reports");
    case_measure_hundredths((counted - expected) * 100 / CALLS, "instructions", "count.ecall.each");
    if (instret)
        expect(counted == expected,
               "counter %u: expected %ld instructions around %u ECALLs, read %ld from %s", counter,
               expected, CALLS, counted, pmu_describe(pmu, counter).text);
}

CASE_FOR(riscv_driver, filter, sbi_virtual,
         "SET_VSINH and SET_VUINH leave S-mode and U-mode counted")
{
    case_rule(level_filter);
    uint32_t counter = need_filtered_instructions(pmu);

    riscv_state(pmu)->counters[counter].flags |=
        SBI_PMU_CFG_FLAG_SET_VSINH | SBI_PMU_CFG_FLAG_SET_VUINH;
    for_each_bit(level, cpu_levels()) {
        struct work work = work_at((enum level)level, workload_plain.run, ITERATIONS);

        expect_count(pmu, counter, &pmu->events[EVENT_INSTRUCTIONS], &workload_plain, &work);
    }
}

CASE_FOR(riscv_driver, overflow, sbi_spurious,
         "a counter that starts from zero, given or kept, does not overflow")
{
    case_rule(interrupt_needs_overflow);
    struct listener *listener = listener_open(pmu, ROUTE_IRQ);
    uint32_t counter = need_interrupting_counter(pmu);

    configure(pmu, counter, SBI_PMU_CFG_FLAG_CLEAR_VALUE);
    sbi_must(COUNTER_START, counter, 1, 0);
    expect_interrupts(listener, counter, 0, "after starting it with no initial value");
    riscv_release(pmu, counter);
    start_at(pmu, counter, 0);
    expect_interrupts(listener, counter, 0, "after starting it at zero");
    expect(!(csr_read(CSR_SCOUNTOVF) & riscv_csr_bit(pmu, counter)),
           "counter %u: expected OF to be clear, read %s", counter,
           pmu->driver->describe_status(pmu).text);
}

/* Linux counts from half the range, and may later sample on the same counter. */
CASE_FOR(riscv_driver, overflow, after_counting,
         "a counter that has counted from half its range can still interrupt")
{
    case_rule(write_sets_period);
    struct listener *listener = listener_open(pmu, ROUTE_IRQ);
    uint32_t counter = need_interrupting_counter(pmu);

    start_overflow(pmu, counter, pmu->counters[counter].max_period);
    work_briefly();
    pmu_preset(pmu, counter, PERIOD);
    expect_interrupts(listener, counter, 1, "from a short period after the longest");
}

/* The period varies, so that some overflow falls in the very cycle of a write. */
CASE_FOR(riscv_driver, overflow, sip_write, "an overflow during a write to sip still interrupts")
{
    case_rule(overflow_interrupts);
    struct listener *listener = listener_open(pmu, ROUTE_IRQ);
    uint32_t counter = need_interrupting_counter(pmu);
    struct work work = work_at(cpu_level(), write_sip, PERIOD / 4);
    struct counts counts;

    program_interrupting(pmu, counter);
    for (uint32_t overflow = 0; overflow < SIP_OVERFLOWS; overflow++) {
        pmu_preset(pmu, counter, PERIOD + overflow);
        count_window(pmu, BIT(counter), &work, &counts);
        if (counts.of[counter] < PERIOD + overflow)
            case_skip("the writes cause too few %s", pmu_reference_event(pmu, counter)->name);
        if (!expect(listener_await(listener, overflow + 1),
                    "counter %u: expected LCOFIP to outlast writes to sip, read %s", counter,
                    pmu->driver->describe_status(pmu).text))
            return;
    }
}
