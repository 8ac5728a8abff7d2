/* Each flag of matching, starting and stopping does what it says, on hardware counters. */
#include "tests/riscv/sbi_calls.h"

#define CACHE_EVENT_CODES (7 << 3)

static bool moves(const struct pmu *pmu, uint32_t counter)
{
    uint64_t before = riscv_read_csr(pmu, counter);

    work_briefly();
    return riscv_read_csr(pmu, counter) != before;
}

/* The first counter of each kind that has a steady event. */
static uint64_t one_of_each_kind(const struct pmu *pmu)
{
    uint64_t chosen = 0;

    for_each_bit(counter, pmu->present) {
        if (pmu_reference_event(pmu, counter) &&
            !(chosen & pmu_counters_of_kind(pmu, pmu->counters[counter].kind)))
            chosen |= BIT(counter);
    }
    return chosen ? chosen : need_hardware_counters(pmu);
}

/* Two of them, configured and stopped. */
static void configure_pair(const struct pmu *pmu, uint32_t *low, uint32_t *high)
{
    uint64_t counters = need_hardware_counters(pmu);

    *low = lowest_bit(counters);
    *high = lowest_bit(counters & (counters - 1));
    if (count_bits(counters) < 2)
        case_skip("this needs two counters");
    configure(pmu, *low, 0);
    configure(pmu, *high, 0);
}

/* Configured and stopped, holding a little more than its middle value. */
static void fill(const struct pmu *pmu, uint32_t counter)
{
    start_at(pmu, counter, middle_value(pmu, counter));
    sbi_must(COUNTER_STOP, counter, 1, 0);
}

CASE_FOR(riscv_driver, control, sbi_initial_value,
         "SET_INIT_VALUE reaches the upper bits of every counter")
{
    static const uint64_t patterns[] = {0x5555555555555555, 0xaaaaaaaaaaaaaaaa};

    case_rule(sbi_starts_and_stops);
    for_each_bit(counter, need_hardware_counters(pmu) | one_of_each_kind(pmu)) {
        for (size_t at = 0; at < ARRAY_SIZE(patterns); at++) {
            uint64_t value = patterns[at] & pmu->counters[counter].mask;

            start_at(pmu, counter, value);
            expect_counted_from(pmu, counter, value, "after starting it there");
            riscv_release(pmu, counter);
        }
    }
}

CASE_FOR(riscv_driver, control, sbi_start_twice, "starting or stopping a counter twice is an error")
{
    case_rule(sbi_reports_state);
    for_each_bit(counter, one_of_each_kind(pmu)) {
        start_at(pmu, counter, middle_value(pmu, counter));
        expect_sbi(SBI_ERR_ALREADY_STARTED, COUNTER_START, counter, 1, 0);
        expect_sbi(SBI_SUCCESS, COUNTER_STOP, counter, 1, 0);
        expect_sbi(SBI_ERR_ALREADY_STOPPED, COUNTER_STOP, counter, 1, 0);
        riscv_release(pmu, counter);
    }
}

CASE_FOR(riscv_driver, control, sbi_set, "a base and a mask start and stop exactly their counters")
{
    uint32_t low;
    uint32_t high;

    case_rule(sbi_starts_and_stops);
    configure_pair(pmu, &low, &high);
    sbi_must(COUNTER_START, low, 1 | BIT(high - low), 0);
    sbi_must(COUNTER_STOP, low, BIT(high - low), 0);
    expect_sbi(SBI_ERR_ALREADY_STARTED, COUNTER_START, low, 1, 0);
    expect_sbi(SBI_SUCCESS, COUNTER_START, high, 1, 0);
    sbi_must(COUNTER_STOP, 0, BIT(low) | BIT(high), 0);
    expect_sbi(SBI_ERR_ALREADY_STOPPED, COUNTER_STOP, low, 1, 0);
    expect_sbi(SBI_ERR_ALREADY_STOPPED, COUNTER_STOP, high, 1, 0);
}

CASE_FOR(riscv_driver, control, sbi_set_partly,
         "one counter in the wrong state is an error for its set")
{
    uint32_t pair[2];

    case_rule(sbi_reports_state);
    configure_pair(pmu, &pair[0], &pair[1]);
    for (uint32_t odd = 0; odd < 2; odd++) {
        uint64_t both = BIT(pair[0]) | BIT(pair[1]);

        sbi_must(COUNTER_START, pair[odd], 1, 0);
        expect_sbi(SBI_ERR_ALREADY_STARTED, COUNTER_START, 0, both, 0);
        /* Whether a failed call acts on the rest of the set is left open. */
        sbi_pmu(COUNTER_START, pair[!odd], 1, 0);
        sbi_must(COUNTER_STOP, pair[odd], 1, 0);
        expect_sbi(SBI_ERR_ALREADY_STOPPED, COUNTER_STOP, 0, both, 0);
        sbi_pmu(COUNTER_STOP, pair[!odd], 1, 0);
    }
}

/* Each starts far from the others, so that one which takes another's value shows. */
CASE_FOR(riscv_driver, control, sbi_stop_keeps, "stopping a counter keeps its own value")
{
    uint64_t counters = one_of_each_kind(pmu);

    case_rule(sbi_starts_and_stops);
    for_each_bit(counter, counters)
        start_at(pmu, counter, middle_value(pmu, counter) / (1 + pmu->counters[counter].kind));
    for_each_bit(counter, counters) {
        uint64_t before = riscv_read_csr(pmu, counter);

        sbi_must(COUNTER_STOP, counter, 1, 0);
        expect_counted_from(pmu, counter, before, "after stopping it");
    }
}

CASE_FOR(riscv_driver, control, sbi_stop_holds, "a stopped counter stands still")
{
    case_rule(sbi_starts_and_stops);
    for_each_bit(counter, one_of_each_kind(pmu)) {
        fill(pmu, counter);
        expect(!moves(pmu, counter), "counter %u: expected it to stand still, but %s runs", counter,
               pmu->counters[counter].name);
        riscv_release(pmu, counter);
    }
}

CASE_FOR(riscv_driver, control, sbi_resume,
         "without SET_INIT_VALUE a counter goes on from its value")
{
    case_rule(sbi_starts_and_stops);
    for_each_bit(counter, one_of_each_kind(pmu)) {
        uint64_t value;

        fill(pmu, counter);
        value = riscv_read_csr(pmu, counter);
        sbi_must(COUNTER_START, counter, 1, 0, 1);
        expect_counted_from(pmu, counter, value, "after starting it with no value");
        expect(moves(pmu, counter), "counter %u: expected it to run, but %s stands still", counter,
               pmu->counters[counter].name);
        riscv_release(pmu, counter);
    }
}

CASE_FOR(riscv_driver, control, sbi_clear_value,
         "CLEAR_VALUE zeroes a counter, and does not start it")
{
    case_rule(sbi_configuration_flags);
    for_each_bit(counter, one_of_each_kind(pmu)) {
        fill(pmu, counter);
        riscv_release(pmu, counter);
        configure(pmu, counter, SBI_PMU_CFG_FLAG_CLEAR_VALUE);
        expect_counted_from(pmu, counter, 0, "after CLEAR_VALUE");
        expect_sbi(SBI_ERR_ALREADY_STOPPED, COUNTER_STOP, counter, 1, 0);
        riscv_release(pmu, counter);
    }
}

CASE_FOR(riscv_driver, control, sbi_auto_start, "AUTO_START starts a counter from the value it has")
{
    case_rule(sbi_configuration_flags);
    for_each_bit(counter, one_of_each_kind(pmu)) {
        fill(pmu, counter);
        sbi_must(COUNTER_CONFIG_MATCHING, counter, 1,
                 SBI_PMU_CFG_FLAG_SKIP_MATCH | SBI_PMU_CFG_FLAG_AUTO_START,
                 steady_event_idx(pmu, counter));
        expect(moves(pmu, counter), "counter %u: expected it to run, but %s stands still", counter,
               pmu->counters[counter].name);
        expect_counted_from(pmu, counter, middle_value(pmu, counter), "after AUTO_START");
        expect_sbi(SBI_SUCCESS, COUNTER_STOP, counter, 1, 0);
        riscv_release(pmu, counter);
    }
}

CASE_FOR(riscv_driver, control, sbi_cache_event,
         "CLEAR_VALUE and AUTO_START also serve cache events")
{
    case_rule(sbi_configuration_flags);
    for (uint64_t code = 0; code < CACHE_EVENT_CODES; code++) {
        uint64_t event_idx = SBI_PMU_TYPE_CACHE | code;
        struct sbiret match = sbi_pmu(COUNTER_CONFIG_MATCHING, 0, pmu->present, 0, event_idx);
        uint32_t counter = (uint32_t)match.value;

        if (match.error || counter >= 64 || !(pmu->present & BIT(counter)))
            continue;
        sbi_must(COUNTER_START, counter, 1, SBI_PMU_START_SET_INIT_VALUE,
                 middle_value(pmu, counter));
        riscv_release(pmu, counter);
        sbi_must(COUNTER_CONFIG_MATCHING, counter, 1,
                 SBI_PMU_CFG_FLAG_CLEAR_VALUE | SBI_PMU_CFG_FLAG_AUTO_START, event_idx);
        expect_counted_from(pmu, counter, 0, "after CLEAR_VALUE");
        expect_sbi(SBI_SUCCESS, COUNTER_STOP, counter, 1, 0);
        return;
    }
    case_skip("no counter takes a cache event");
}

CASE_FOR(riscv_driver, control, sbi_skip_match, "SKIP_MATCH takes the first counter of the set")
{
    uint32_t pair[2];

    case_rule(sbi_configuration_flags);
    configure_pair(pmu, &pair[0], &pair[1]);
    for (uint32_t first = 0; first < 2; first++) {
        uint64_t mask = BIT(pair[first] - pair[0]) | BIT(pair[1] - pair[0]);
        uint64_t chosen = sbi_must(COUNTER_CONFIG_MATCHING, pair[0], mask,
                                   SBI_PMU_CFG_FLAG_SKIP_MATCH, steady_event_idx(pmu, pair[first]));

        expect(chosen == pair[first], "expected counter %u from base %u and mask 0x%lx, read %lu",
               pair[first], pair[0], mask, chosen);
    }
}

CASE_FOR(riscv_driver, control, sbi_reset, "a stop with RESET frees the counter for another event")
{
    uint64_t both = pmu->events[EVENT_INSTRUCTIONS].counters & pmu->events[EVENT_CYCLES].counters;
    uint32_t counter = lowest_bit(both);
    uint64_t chosen;

    case_rule(sbi_starts_and_stops);
    if (!both)
        case_skip("no counter takes both instructions and cycles");
    start_at(pmu, counter, middle_value(pmu, counter));
    sbi_must(COUNTER_STOP, counter, 1, SBI_PMU_STOP_FLAG_RESET);
    chosen = sbi_must(COUNTER_CONFIG_MATCHING, counter, 1, SBI_PMU_CFG_FLAG_AUTO_START,
                      SBI_PMU_HW_CPU_CYCLES);
    expect(chosen == counter && moves(pmu, counter),
           "expected counter %u to count cycles after a reset, read counter %lu and 0x%lx from %s",
           counter, chosen, riscv_read_csr(pmu, counter), pmu->counters[counter].name);
}

CASE_FOR(riscv_driver, control, sbi_shared_event,
         "two counters that accept one event both count it")
{
    uint32_t pair[2];

    case_rule(counters_independent);
    configure_pair(pmu, &pair[0], &pair[1]);
    sbi_must(COUNTER_START, 0, BIT(pair[0]) | BIT(pair[1]), 0);
    for (uint32_t at = 0; at < 2; at++)
        expect(moves(pmu, pair[at]),
               "counter %u: expected it to run beside counter %u, but %s stands still", pair[at],
               pair[!at], pmu->counters[pair[at]].name);
}
