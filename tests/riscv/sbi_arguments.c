/* What the SBI says of its counters, and that it refuses what the specification tells it to. */
#include "tests/riscv/sbi_calls.h"

#define UNASSIGNED_FUNCTION 0x7fff
#define UNDEFINED_GENERAL_EVENT 0x7fff
#define UNDEFINED_EVENT_TYPE 0x90000
#define UNDEFINED_CACHE_OPERATION (SBI_PMU_TYPE_CACHE | 3 << 1)

CASE_WITH(&riscv_driver, CASE_NEEDS_NO_COUNTS, registers, sbi_info,
          "each counter is described with a counter CSR of its own, and no reserved bit")
{
    case_rule(sbi_describes_counters);
    uint64_t count = sbi_must(NUM_COUNTERS, 0);
    uint64_t seen = 0;

    for (uint32_t index = 0; index < MIN(count, PMU_MAX_COUNTERS); index++) {
        struct sbiret info = sbi_pmu(COUNTER_GET_INFO, index);
        uint32_t csr = COUNTER_INFO_CSR(info.value);

        if (info.error) {
            expect_sbi(SBI_ERR_INVALID_PARAM, COUNTER_GET_INFO, index);
            continue;
        }
        expect(!(info.value & COUNTER_INFO_RESERVED),
               "counter %u: expected no reserved bit, read 0x%lx from counter_info", index,
               info.value);
        if (info.value & COUNTER_INFO_FIRMWARE)
            continue;
        if (expect(csr - CSR_CYCLE < COUNTER_CSRS && !(seen & BIT(csr - CSR_CYCLE)),
                   "counter %u: expected a counter CSR of its own, read 0x%lx from counter_info",
                   index, info.value))
            seen |= BIT(csr - CSR_CYCLE);
        expect(csr > CSR_INSTRET || COUNTER_INFO_WIDTH(info.value) == 64,
               "counter %u: expected CSR 0x%x to be 64 bits wide, read 0x%lx from counter_info",
               index, csr, info.value);
    }
    case_measure(count_bits(riscv_state(pmu)->firmware_counters), "counters",
                 "probe.firmware.counters");
}

CASE_FOR(riscv_driver, registers, sbi_info_invalid, "there is no counter beyond the last")
{
    case_rule(sbi_describes_counters);
    expect_sbi(SBI_ERR_INVALID_PARAM, COUNTER_GET_INFO, riscv_state(pmu)->counter_count);
    expect_sbi(SBI_ERR_INVALID_PARAM, COUNTER_GET_INFO, UINT64_MAX);
}

CASE_FOR(riscv_driver, registers, sbi_wide_index, "a counter_idx is not cut to 32 bits")
{
    case_rule(sbi_describes_counters);
    expect_sbi(SBI_ERR_INVALID_PARAM, COUNTER_GET_INFO, BIT(32) + lowest_bit(pmu->present));
}

CASE_FOR(riscv_driver, registers, sbi_unknown_function, "an unassigned function is not supported")
{
    case_rule(sbi_refuses_unknown_function);
    sbi_expect(SBI_ERR_NOT_SUPPORTED, UNASSIGNED_FUNCTION, &(struct sbi_arguments){{0}}, NULL);
}

/* Each call would succeed on `counter` alone. */
static void expect_invalid_set(struct pmu *pmu, uint32_t counter, uint64_t base, uint64_t mask)
{
    expect_sbi(SBI_ERR_INVALID_PARAM, COUNTER_CONFIG_MATCHING, base, mask, 0,
               steady_event_idx(pmu, counter));
    pmu_reset(pmu);
    configure(pmu, counter, 0);
    expect_sbi(SBI_ERR_INVALID_PARAM, COUNTER_START, base, mask, 0);
    pmu_reset(pmu);
    start_at(pmu, counter, 0);
    expect_sbi(SBI_ERR_INVALID_PARAM, COUNTER_STOP, base, mask, 0);
}

static void expect_invalid_offset(struct pmu *pmu, uint64_t invalid)
{
    uint32_t counter = need_hardware_counter(pmu);

    if (invalid < riscv_state(pmu)->counter_count || invalid - counter >= 64)
        case_skip("there are so many counters that no such mask reaches beyond them");
    expect_invalid_set(pmu, counter, counter, 1 | BIT(invalid - counter));
}

CASE_FOR(riscv_driver, registers, sbi_set_beyond,
         "a set that ends past the last counter is invalid")
{
    case_rule(sbi_refuses_invalid_set);
    expect_invalid_offset(pmu, riscv_state(pmu)->counter_count);
}

CASE_FOR(riscv_driver, registers, sbi_set_top_bit, "so is one whose mask reaches index 64 or more")
{
    case_rule(sbi_refuses_invalid_set);
    expect_invalid_offset(pmu, need_hardware_counter(pmu) + 63);
}

/* KVM's check of the set wraps too. It then indexes its counters with -1, and the host oopses. */
CASE_WITH(&riscv_driver, CASE_RISKY, registers, sbi_set_wraps,
          "so is one whose base and mask wrap around")
{
    case_rule(sbi_refuses_invalid_set);
    uint32_t counter = need_hardware_counter(pmu);

    expect_invalid_set(pmu, counter, UINT64_MAX, BIT(counter) << 1 | 1);
}

/* The specification does not say whether such an index makes a set invalid. */
CASE_WITH(&riscv_driver, CASE_ONLY_REPORTS, registers, sbi_set_hole,
          "whether a set with an index that has no counter_info is refused")
{
    uint32_t counter = need_hardware_counter(pmu);

    for (uint32_t index = 0; index < MIN(riscv_state(pmu)->counter_count, 64); index++) {
        if (sbi_pmu(COUNTER_GET_INFO, index).error) {
            struct sbiret result = sbi_pmu(COUNTER_CONFIG_MATCHING, 0, BIT(counter) | BIT(index), 0,
                                           steady_event_idx(pmu, counter));

            case_measure(result.error != 0, "boolean", "registers.sbi_set_hole.refused");
            return;
        }
    }
    case_skip("every index below the number of counters is valid");
}

CASE_FOR(riscv_driver, registers, sbi_set_empty, "matching finds no counter in an empty set")
{
    uint32_t counter = need_hardware_counter(pmu);

    case_rule(sbi_matches_within_set);
    expect_no_match(0, steady_event_idx(pmu, counter), "the set is empty");
    expect_no_match(0, SBI_PMU_HW_CPU_CYCLES, "the set is empty");
    /* What these two return for it is not specified. */
    case_measure(sbi_pmu(COUNTER_START, counter, 0, 0).error &&
                     sbi_pmu(COUNTER_STOP, counter, 0, 0).error,
                 "boolean", "registers.sbi_set_empty.refused");
}

CASE_FOR(riscv_driver, registers, sbi_reserved_flags, "each reserved flag is an invalid parameter")
{
    case_rule(sbi_refuses_reserved_flags);
    uint32_t counter = need_hardware_counter(pmu);

    need_sbi_version(pmu, 3, "the duty to refuse reserved flags");
    for (uint32_t bit = 2; bit < 64 && !case_has_failed(); bit++) {
        pmu_reset(pmu);
        if (bit >= 8)
            expect_sbi(SBI_ERR_INVALID_PARAM, COUNTER_CONFIG_MATCHING, counter, 1, BIT(bit),
                       steady_event_idx(pmu, counter));
        riscv_release(pmu, counter);
        configure(pmu, counter, 0);
        expect_sbi(SBI_ERR_INVALID_PARAM, COUNTER_START, counter, 1, BIT(bit));
        sbi_pmu(COUNTER_START, counter, 1, 0);
        expect_sbi(SBI_ERR_INVALID_PARAM, COUNTER_STOP, counter, 1, BIT(bit));
    }
}

CASE_FOR(riscv_driver, registers, sbi_match, "matching picks a counter of the set, at any base")
{
    case_rule(sbi_matches_within_set);
    uint64_t counters = need_hardware_counters(pmu);

    for_each_bit(first, counters) {
        uint64_t set = counters & ~low_bits(first);

        for (uint32_t base = 0; base <= first; base += MAX(first, 1)) {
            uint64_t chosen = sbi_must(COUNTER_CONFIG_MATCHING, base, set >> base, 0,
                                       steady_event_idx(pmu, first));

            if (!expect(chosen < 64 && set & BIT(chosen),
                        "expected a counter of base %u and mask 0x%lx, read %lu", base, set >> base,
                        chosen))
                return;
            riscv_release(pmu, (uint32_t)chosen);
        }
    }
}

CASE_FOR(riscv_driver, registers, sbi_match_none,
         "matching never leaves the set or takes a started counter")
{
    uint64_t firmware = riscv_state(pmu)->firmware_counters;

    case_rule(sbi_matches_within_set);
    for (enum counter_kind kind = 0; kind < COUNTER_KINDS; kind++) {
        uint32_t counter = lowest_bit(pmu_counters_of_kind(pmu, kind));

        if (!pmu_counters_of_kind(pmu, kind) || !pmu_reference_event(pmu, counter))
            continue;
        start_at(pmu, counter, 0);
        expect_no_match(BIT(counter), steady_event_idx(pmu, counter), "the only one is started");
        pmu_reset(pmu);
    }
    if (firmware)
        expect_no_match(firmware, SBI_PMU_HW_CPU_CYCLES, "they are firmware counters");
}

CASE_FOR(riscv_driver, registers, sbi_match_undefined,
         "no hardware counter takes an undefined event")
{
    case_rule(sbi_matches_within_set);
    expect_no_match(pmu->present, SBI_PMU_HW_NO_EVENT, "event_idx cannot be zero");
    expect_no_match(pmu->present, UNDEFINED_GENERAL_EVENT, "the code is undefined");
    expect_no_match(pmu->present, UNDEFINED_CACHE_OPERATION, "the operation is undefined");
    expect_no_match(pmu->present, UNDEFINED_EVENT_TYPE, "the type is undefined");
    expect_sbi(SBI_ERR_NOT_SUPPORTED, COUNTER_CONFIG_MATCHING, 0, pmu->present, 0,
               SBI_PMU_FW_SET_TIMER);
}
