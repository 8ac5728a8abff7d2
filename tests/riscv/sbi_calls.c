#include "tests/riscv/sbi_calls.h"

static struct phrase describe_call(enum sbi_pmu_function function,
                                   const struct sbi_arguments *arguments)
{
    static const struct {
        const char *name;
        uint32_t arguments;
    } functions[SBI_PMU_FUNCTIONS] = {
        {"num_counters", 0},       {"counter_get_info", 1},   {"counter_config_matching", 5},
        {"counter_start", 4},      {"counter_stop", 3},       {"counter_fw_read", 1},
        {"counter_fw_read_hi", 1}, {"snapshot_set_shmem", 3}, {"event_get_info", 4},
    };
    struct phrase call;

    if (function >= SBI_PMU_FUNCTIONS)
        return phrase("function 0x%x of the PMU extension", function);
    call = phrase("sbi_pmu_%s(", functions[function].name);
    for (uint32_t at = 0; at < functions[function].arguments; at++)
        format_append(call.text, sizeof(call.text), "%s0x%lx", at ? ", " : "", arguments->a[at]);
    format_append(call.text, sizeof(call.text), ")");
    return call;
}

bool sbi_expect(enum sbi_error error, enum sbi_pmu_function function,
                const struct sbi_arguments *arguments, uint64_t *value)
{
    struct sbiret result = sbi_ecall(SBI_EXT_PMU, function, arguments);

    if (value)
        *value = result.value;
    return expect(result.error == error, "expected %s from %s, read %s", sbi_error_name(error).text,
                  describe_call(function, arguments).text, sbi_error_name(result.error).text);
}

uint64_t sbi_require(enum sbi_pmu_function function, const struct sbi_arguments *arguments)
{
    uint64_t value;

    if (!sbi_expect(SBI_SUCCESS, function, arguments, &value))
        case_end();
    return value;
}

void expect_no_match(uint64_t set, uint64_t event_idx, const char *why)
{
    struct sbi_arguments arguments = {{0, set, 0, event_idx}};
    struct sbiret result = sbi_ecall(SBI_EXT_PMU, SBI_PMU_COUNTER_CONFIG_MATCHING, &arguments);

    expect(result.error == SBI_ERR_NOT_SUPPORTED || result.error == SBI_ERR_INVALID_PARAM,
           "expected no counter from %s, since %s; read %s",
           describe_call(SBI_PMU_COUNTER_CONFIG_MATCHING, &arguments).text, why,
           result.error ? sbi_error_name(result.error).text
                        : phrase("counter %lu", result.value).text);
}

void need_sbi_version(const struct pmu *pmu, uint32_t major, const char *what)
{
    if (pmu->version < SBI_VERSION(major, 0))
        case_skip("%s came with SBI %u.0", what, major);
}

uint64_t need_hardware_counters(const struct pmu *pmu)
{
    uint64_t general = pmu_counters_of_kind(pmu, COUNTER_GENERAL);
    uint64_t usable = 0;

    for_each_bit(counter, pmu->present)
        usable |= pmu_reference_event(pmu, counter) ? BIT(counter) : 0;
    if (!usable)
        case_skip("no counter has an event that is sure to occur");
    return usable & general ? usable & general : usable;
}

uint64_t need_firmware_counters(const struct pmu *pmu)
{
    uint64_t counters = riscv_state(pmu)->firmware_counters;

    if (!counters)
        case_skip("this SBI implementation has no firmware counters");
    return counters;
}

uint32_t need_hardware_counter(const struct pmu *pmu)
{
    return lowest_bit(need_hardware_counters(pmu));
}

uint32_t need_firmware_counter(const struct pmu *pmu)
{
    return lowest_bit(need_firmware_counters(pmu));
}

uint64_t steady_event_idx(const struct pmu *pmu, uint32_t counter)
{
    if (!(pmu->present & BIT(counter)))
        return SBI_PMU_FW_SET_TIMER;
    return pmu_reference_event(pmu, counter)->config;
}

void configure(const struct pmu *pmu, uint32_t counter, uint64_t flags)
{
    uint64_t event_idx = steady_event_idx(pmu, counter);
    uint64_t chosen;

    if (event_idx == SBI_PMU_FW_SET_TIMER && !sbi_has(SBI_EXT_TIME))
        case_skip("without the TIME extension, no firmware event is sure to occur");
    chosen = sbi_must(COUNTER_CONFIG_MATCHING, 0, BIT(counter), flags, event_idx);
    if (!expect(chosen == counter, "expected counter %u, the only one in the set, read %lu",
                counter, chosen))
        case_end();
}

void start_at(const struct pmu *pmu, uint32_t counter, uint64_t value)
{
    configure(pmu, counter, 0);
    sbi_must(COUNTER_START, counter, 1, SBI_PMU_START_SET_INIT_VALUE, value);
}

uint64_t counter_value(const struct pmu *pmu, uint32_t counter)
{
    return pmu->present & BIT(counter) ? riscv_read_csr(pmu, counter)
                                       : sbi_must(COUNTER_FW_READ, counter);
}

uint64_t middle_value(const struct pmu *pmu, uint32_t counter)
{
    return pmu->present & BIT(counter) ? BIT(pmu->counters[counter].width - 1) : BIT(30);
}

bool expect_counted_from(const struct pmu *pmu, uint32_t counter, uint64_t start, const char *when)
{
    uint64_t value = counter_value(pmu, counter);
    bool hardware = pmu->present & BIT(counter);

    return expect(value - start < (hardware ? MIN(FAR_PERIOD, middle_value(pmu, counter) / 4) : 1),
                  "counter %u: expected 0x%lx%s %s, read 0x%lx from %s", counter, start,
                  hardware ? " or a little more" : "", when, value,
                  hardware ? pmu->counters[counter].name : "sbi_pmu_counter_fw_read");
}

void cause_firmware_events(uint64_t count)
{
    while (count--)
        sbi_set_timer(UINT64_MAX);
}
