/* Firmware counters, which count what the SBI implementation itself does. */
#include "tests/riscv/sbi_calls.h"

#define EVENTS 5
#define RESERVED_FIRMWARE_EVENT (SBI_PMU_TYPE_FIRMWARE | 30)

CASE_FOR(riscv_driver, firmware, sbi_counts,
         "each firmware counter counts exactly, while it is started")
{
    case_rule(sbi_firmware_counts);
    for_each_bit(counter, need_firmware_counters(pmu)) {
        uint64_t start = middle_value(pmu, counter) + counter;

        start_at(pmu, counter, start);
        cause_firmware_events(EVENTS);
        expect_counted_from(pmu, counter, start + EVENTS, "after calls of sbi_set_timer");
        sbi_must(COUNTER_STOP, counter, 1, 0);
        cause_firmware_events(EVENTS);
        expect_counted_from(pmu, counter, start + EVENTS, "while it is stopped");
        sbi_must(COUNTER_START, counter, 1, 0);
        cause_firmware_events(1);
        expect_counted_from(pmu, counter, start + EVENTS + 1, "after resuming it");
        riscv_release(pmu, counter);
    }
}

CASE_FOR(riscv_driver, firmware, sbi_window,
         "a firmware event counts as event= would have it count")
{
    struct pmu_event event = {.name = "calls of sbi_set_timer",
                              .meaning = EVENT_OTHER,
                              .config = CONFIG_FIRMWARE_EVENT | field(SBI_PMU_FW_SET_TIMER, 15, 0)};
    struct work work = work_at(cpu_level(), cause_firmware_events, EVENTS);
    uint32_t counter = lowest_bit(pmu->present);
    int64_t counted;

    case_rule(sbi_firmware_counts);
    configure(pmu, need_firmware_counter(pmu), 0);
    pmu_reset(pmu);
    program_plainly(pmu, counter, &event);
    counted = count_on(pmu, counter, &work, EVENTS);
    expect(counted == EVENTS, "expected %u %s, read %ld from a firmware counter (%s)", EVENTS,
           event.name, counted, pmu->driver->describe_control(pmu, counter).text);
}

CASE_FOR(riscv_driver, firmware, sbi_flags, "CLEAR_VALUE and AUTO_START serve a firmware counter")
{
    case_rule(sbi_configuration_flags);
    uint32_t counter = need_firmware_counter(pmu);

    start_at(pmu, counter, middle_value(pmu, counter));
    riscv_release(pmu, counter);
    configure(pmu, counter, SBI_PMU_CFG_FLAG_CLEAR_VALUE | SBI_PMU_CFG_FLAG_AUTO_START);
    cause_firmware_events(EVENTS);
    expect_counted_from(pmu, counter, EVENTS, "after CLEAR_VALUE and AUTO_START");
}

CASE_FOR(riscv_driver, firmware, sbi_other_event, "a firmware counter ignores other events")
{
    case_rule(sbi_firmware_counts);
    uint32_t counter = need_firmware_counter(pmu);

    if (sbi_pmu(COUNTER_CONFIG_MATCHING, 0, BIT(counter), 0, SBI_PMU_FW_ILLEGAL_INSN).error)
        case_skip("this SBI implementation does not count illegal instructions");
    sbi_must(COUNTER_START, counter, 1, SBI_PMU_START_SET_INIT_VALUE, 1);
    cause_firmware_events(EVENTS);
    expect_counted_from(pmu, counter, 1, "illegal instructions after calls of sbi_set_timer");
}

CASE_FOR(riscv_driver, firmware, sbi_match_base, "matching honours counter_idx_base for them")
{
    case_rule(sbi_matches_within_set);
    uint32_t counter = need_firmware_counter(pmu);
    uint64_t chosen;

    configure(pmu, counter, 0);
    riscv_release(pmu, counter);
    chosen = sbi_must(COUNTER_CONFIG_MATCHING, counter, 1, 0, SBI_PMU_FW_SET_TIMER);
    expect(chosen == counter, "expected counter %u, the only one in the set, read %lu", counter,
           chosen);
}

CASE_FOR(riscv_driver, firmware, sbi_match_reserved, "no firmware counter takes a reserved event")
{
    case_rule(sbi_matches_within_set);
    expect_no_match(need_firmware_counters(pmu), RESERVED_FIRMWARE_EVENT, "the code is reserved");
}

CASE_FOR(riscv_driver, firmware, sbi_start_twice, "starting or stopping one twice is an error")
{
    case_rule(sbi_reports_state);
    uint32_t counter = need_firmware_counter(pmu);

    start_at(pmu, counter, 0);
    expect_sbi(SBI_ERR_ALREADY_STARTED, COUNTER_START, counter, 1, 0);
    sbi_must(COUNTER_STOP, counter, 1, 0);
    expect_sbi(SBI_ERR_ALREADY_STOPPED, COUNTER_STOP, counter, 1, 0);
}

/* The specification does not say what two counters on one event do. */
CASE_WITH(&riscv_driver, CASE_ONLY_REPORTS, firmware, sbi_shared_event,
          "whether two of them on one event keep a count each")
{
    case_rule(sbi_firmware_counts);
    uint32_t first = need_firmware_counter(pmu);
    uint64_t others = need_firmware_counters(pmu) & ~BIT(first);
    uint32_t second = lowest_bit(others);

    if (!others)
        case_skip("this needs two firmware counters");
    start_at(pmu, first, 0);
    /* An implementation that has one count for an event can say so. */
    if (sbi_pmu(COUNTER_CONFIG_MATCHING, 0, BIT(second), 0, SBI_PMU_FW_SET_TIMER).error ||
        sbi_pmu(COUNTER_START, second, 1, SBI_PMU_START_SET_INIT_VALUE, middle_value(pmu, second))
            .error)
        case_skip("a second counter is refused for the same event");
    cause_firmware_events(EVENTS);
    case_measure(counter_value(pmu, first) == EVENTS &&
                     counter_value(pmu, second) == middle_value(pmu, second) + EVENTS,
                 "boolean", "firmware.sbi_shared_event.separate");
}

static void expect_unreadable(const struct pmu *pmu, enum sbi_pmu_function function)
{
    uint32_t hardware = need_hardware_counter(pmu);

    configure(pmu, hardware, 0);
    sbi_expect(SBI_ERR_INVALID_PARAM, function, &(struct sbi_arguments){{hardware}}, NULL);
    sbi_expect(SBI_ERR_INVALID_PARAM, function,
               &(struct sbi_arguments){{riscv_state(pmu)->counter_count}}, NULL);
}

CASE_FOR(riscv_driver, firmware, sbi_read_invalid, "fw_read refuses hardware and invalid counters")
{
    case_rule(sbi_firmware_read);
    expect_unreadable(pmu, SBI_PMU_COUNTER_FW_READ);
}

CASE_FOR(riscv_driver, firmware, sbi_read_hi, "fw_read_hi gives zero on RV64")
{
    case_rule(sbi_firmware_read);
    uint32_t counter = need_firmware_counter(pmu);
    uint64_t high;

    need_sbi_version(pmu, 2, "sbi_pmu_counter_fw_read_hi");
    start_at(pmu, counter, BIT(32) | 1);
    high = sbi_must(COUNTER_FW_READ_HI, counter);
    expect(!high, "counter %u: expected 0, read 0x%lx from sbi_pmu_counter_fw_read_hi", counter,
           high);
}

CASE_FOR(riscv_driver, firmware, sbi_read_hi_invalid,
         "fw_read_hi refuses hardware and invalid counters")
{
    case_rule(sbi_firmware_read);
    need_sbi_version(pmu, 2, "sbi_pmu_counter_fw_read_hi");
    expect_unreadable(pmu, SBI_PMU_COUNTER_FW_READ_HI);
}
