/* The two optional functions that share memory: the snapshot page and event information. */
#include "lib/string.h"
#include "tests/riscv/sbi_calls.h"

#define UNTOUCHED_BYTE 0x5a
#define UNTOUCHED UINT64_C(0x5a5a5a5a5a5a5a5a)
#define PERIOD 500
#define RESERVED_EVENT_IDX_BIT (UINT32_C(1) << 20)

static struct sbi_pmu_snapshot snapshot __attribute__((aligned(PAGE_SIZE)));
static struct sbi_pmu_event_info entries[EVENT_OTHER] __attribute__((aligned(16)));

static void disable_snapshot(void *unused)
{
    (void)unused;
    sbi_pmu(SNAPSHOT_SET_SHMEM, UINT64_MAX, UINT64_MAX, 0);
}

static void need_snapshot(const struct pmu *pmu)
{
    need_sbi_version(pmu, 2, "the snapshot page");
    case_defer(disable_snapshot, NULL);
    if (sbi_pmu(SNAPSHOT_SET_SHMEM, UINT64_MAX, UINT64_MAX, 0).error == SBI_ERR_NOT_SUPPORTED)
        case_skip("this SBI implementation has no snapshot page, which is optional");
    sbi_must(SNAPSHOT_SET_SHMEM, (uintptr_t)&snapshot, 0, 0);
    memset(&snapshot, UNTOUCHED_BYTE, sizeof(snapshot));
    snapshot.counter_overflow_bitmap = 0;
}

/* An address above 2^64. An implementation with limits of its own may call that a failure. */
static void expect_bad_address(enum sbi_pmu_function function,
                               const struct sbi_arguments *arguments)
{
    if (sbi_ecall(SBI_EXT_PMU, function, arguments).error != SBI_ERR_FAILED)
        sbi_expect(SBI_ERR_INVALID_ADDRESS, function, arguments, NULL);
}

static void expect_no_shmem(const struct pmu *pmu)
{
    uint32_t counter = need_hardware_counter(pmu);

    configure(pmu, counter, 0);
    expect_sbi(SBI_ERR_NO_SHMEM, COUNTER_START, counter, 1, SBI_PMU_START_FLAG_INIT_SNAPSHOT);
    sbi_pmu(COUNTER_START, counter, 1, 0);
    expect_sbi(SBI_ERR_NO_SHMEM, COUNTER_STOP, counter, 1, SBI_PMU_STOP_FLAG_TAKE_SNAPSHOT);
}

CASE_FOR(riscv_driver, control, sbi_snapshot_absent,
         "the snapshot flags fail while there is no page")
{
    case_rule(sbi_snapshot);
    need_sbi_version(pmu, 2, "the snapshot page");
    expect_no_shmem(pmu);
}

CASE_FOR(riscv_driver, control, sbi_snapshot_page,
         "a bad snapshot page is refused, and a good one can be withdrawn")
{
    case_rule(sbi_snapshot);
    /* Two pages, since an implementation that takes the misaligned address writes a page there. */
    static uint8_t spare[2 * PAGE_SIZE] __attribute__((aligned(PAGE_SIZE)));
    uintptr_t page = (uintptr_t)spare;

    need_snapshot(pmu);
    expect_sbi(SBI_ERR_INVALID_PARAM, SNAPSHOT_SET_SHMEM, page + PAGE_SIZE / 2, 0, 0);
    expect_sbi(SBI_ERR_INVALID_PARAM, SNAPSHOT_SET_SHMEM, page, 0, 1);
    expect_bad_address(SBI_PMU_SNAPSHOT_SET_SHMEM, &(struct sbi_arguments){{page, 1}});
    sbi_must(SNAPSHOT_SET_SHMEM, UINT64_MAX, UINT64_MAX, 0);
    expect_no_shmem(pmu);
}

/* A hardware and a firmware counter, where there is one. */
static uint64_t snapshot_counters(const struct pmu *pmu)
{
    uint64_t firmware = sbi_has(SBI_EXT_TIME) ? riscv_state(pmu)->firmware_counters : 0;

    return BIT(need_hardware_counter(pmu)) | (firmware & -firmware);
}

CASE_FOR(riscv_driver, control, sbi_snapshot_take,
         "TAKE_SNAPSHOT saves the stopped counters, relative to the base")
{
    uint64_t counters = snapshot_counters(pmu);
    uint32_t base = (uint32_t)__builtin_ctzll(counters);

    case_rule(sbi_snapshot);
    need_snapshot(pmu);
    for_each_bit(counter, counters)
        start_at(pmu, counter, middle_value(pmu, counter));
    sbi_must(COUNTER_STOP, base, counters >> base, SBI_PMU_STOP_FLAG_TAKE_SNAPSHOT);
    for (uint32_t slot = 0; slot < ARRAY_SIZE(snapshot.counter_values); slot++) {
        bool stopped = counters >> base & BIT(slot);

        expect_register(phrase("counter_values[%u]", slot).text, snapshot.counter_values[slot],
                        stopped ? counter_value(pmu, base + slot) : UNTOUCHED,
                        stopped ? "as the counter has it" : "to be left alone");
    }
    expect_register("counter_overflow_bitmap", snapshot.counter_overflow_bitmap, 0,
                    "with no overflow");
}

CASE_FOR(riscv_driver, control, sbi_snapshot_init,
         "INIT_SNAPSHOT starts counters from the page, which it only reads")
{
    uint64_t counters = snapshot_counters(pmu);
    uint32_t base = (uint32_t)__builtin_ctzll(counters);

    case_rule(sbi_snapshot);
    need_snapshot(pmu);
    for_each_bit(counter, counters) {
        configure(pmu, counter, SBI_PMU_CFG_FLAG_CLEAR_VALUE);
        snapshot.counter_values[counter - base] = middle_value(pmu, counter);
    }
    sbi_must(COUNTER_START, base, counters >> base, SBI_PMU_START_FLAG_INIT_SNAPSHOT);
    work_briefly();
    for_each_bit(counter, counters)
        expect_counted_from(pmu, counter, middle_value(pmu, counter), "after INIT_SNAPSHOT");
    sbi_must(COUNTER_STOP, base, counters >> base, 0);
    for_each_bit(counter, counters)
        expect_register(phrase("counter_values[%u]", counter - base).text,
                        snapshot.counter_values[counter - base], middle_value(pmu, counter),
                        "after a stop without TAKE_SNAPSHOT");
}

CASE_FOR(riscv_driver, overflow, sbi_snapshot,
         "the snapshot flags an overflow, relative to the base")
{
    uint32_t counter;
    struct listener *listener;

    case_rule(sbi_snapshot);
    need_snapshot(pmu);
    listener = listener_open(pmu, ROUTE_IRQ);
    counter = need_interrupting_counter(pmu);
    start_at(pmu, counter, pmu->counters[counter].mask - PERIOD);
    if (!listener_await(listener, 1))
        case_skip("the counter does not interrupt, which overflow.interrupt_general reports");
    sbi_must(COUNTER_STOP, counter, 1, SBI_PMU_STOP_FLAG_TAKE_SNAPSHOT);
    expect_register("counter_overflow_bitmap", snapshot.counter_overflow_bitmap, 1,
                    "for the counter at the base");
}

static void need_event_info(const struct pmu *pmu)
{
    need_sbi_version(pmu, 3, "sbi_pmu_event_get_info");
    entries[0] = (struct sbi_pmu_event_info){.event_idx = SBI_PMU_HW_CPU_CYCLES};
    if (sbi_pmu(EVENT_GET_INFO, (uintptr_t)entries, 0, 1, 0).error == SBI_ERR_NOT_SUPPORTED)
        case_skip("this SBI implementation has no sbi_pmu_event_get_info");
}

CASE_FOR(riscv_driver, registers, sbi_event_info, "event_get_info agrees with matching")
{
    const struct pmu_event *asked[EVENT_OTHER];
    uint32_t count = 0;

    case_rule(sbi_event_info);
    need_event_info(pmu);
    for (const struct pmu_event *event = pmu->events; event < pmu->events + EVENT_OTHER; event++) {
        if (!event->config)
            continue;
        asked[count] = event;
        entries[count++] = (struct sbi_pmu_event_info){field(event->config, 19, 0), UINT32_MAX, 0};
    }
    sbi_must(EVENT_GET_INFO, (uintptr_t)entries, 0, count, 0);
    for (uint32_t at = 0; at < count; at++)
        expect_register("the entry's output", entries[at].output, asked[at]->counters != 0,
                        phrase("for %s", asked[at]->name).text);
}

CASE_FOR(riscv_driver, registers, sbi_event_info_memory,
         "event_get_info refuses bad flags and addresses")
{
    case_rule(sbi_event_info);
    uintptr_t address = (uintptr_t)entries;

    need_event_info(pmu);
    expect_sbi(SBI_ERR_INVALID_PARAM, EVENT_GET_INFO, address, 0, 1, 1);
    expect_sbi(SBI_ERR_INVALID_PARAM, EVENT_GET_INFO, address + 8, 0, 1, 0);
    expect_bad_address(SBI_PMU_EVENT_GET_INFO, &(struct sbi_arguments){{address, 1, 1}});
}

CASE_FOR(riscv_driver, registers, sbi_event_info_reserved,
         "event_get_info refuses a reserved bit in event_idx")
{
    case_rule(sbi_event_info);
    need_event_info(pmu);
    entries[0].event_idx |= RESERVED_EVENT_IDX_BIT;
    expect_sbi(SBI_ERR_INVALID_PARAM, EVENT_GET_INFO, (uintptr_t)entries, 0, 1, 0);
}
