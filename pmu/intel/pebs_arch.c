/*
 * Architectural PEBS. CPUID leaf 0x23 describes it, two MSRs take the place of the DS area, and
 * each counter has its own groups and reload value. The layouts are those of Linux's
 * asm/perf_event.h.
 */
#include "pmu/intel/pebs.h"

#define IA32_PEBS_BASE 0x3f4
#define IA32_PEBS_INDEX 0x3f5

#define CPUID_23_PEBS_GROUPS_SUBLEAF 4
#define CPUID_23_PEBS_COUNTERS_SUBLEAF 5

/* IA32_PEBS_BASE: the buffer is 4 KiB times two to this power. */
#define BASE_SIZE_ORDER lowest_bit(SAMPLING_BUFFER_SIZE / PAGE_SIZE)
/* IA32_PEBS_INDEX has both offsets in units of 16 bytes. */
#define INDEX_OFFSET(index) ((uint64_t)field(index, 26, 4) * 16)
#define INDEX_THRESHOLD_ENABLE BIT(32)
#define INDEX_THRESHOLD(bytes) ((uint64_t)(bytes) / 16 << 36)

/* IA32_PMC_GPn_CFG_C and IA32_PMC_FXn_CFG_C. A record's header has the groups in the same places.
 */
#define CFG_C_IN_SNAPSHOTS BIT(35)
#define CFG_C_GENERAL_SNAPSHOT BIT(36)
#define CFG_C_8_LBRS BIT(40)
#define CFG_C_XMMS BIT(49)
#define CFG_C_GPRS BIT(61)
#define CFG_C_MEMORY_INFO BIT(62)
#define CFG_C_ENABLE BIT(63)

#define HEADER_BYTES(header) field(header, 15, 0)
#define HEADER_CONTINUED BIT(31)
#define HEADER_SNAPSHOTS (UINT64_C(0x1f) << 35)
#define HEADER_BASIC BIT(63)

/* Sizes and places, in quadwords. */
enum {
    HEADER_SIZE = 2,
    BASIC_EVENTING_IP = 0,
    BASIC_COUNTERS = 1,
    BASIC_SIZE = 6,
    LBR_HEADER_SIZE = 6,
};

/* In the order that a record has them. */
static const struct group {
    uint64_t group, control, in_header;
    uint32_t size;
} groups[] = {
    {PEBS_MEMORY_INFO, CFG_C_MEMORY_INFO, CFG_C_MEMORY_INFO, 8},
    {PEBS_GPRS, CFG_C_GPRS, CFG_C_GPRS, 20},
    {PEBS_XMMS, CFG_C_XMMS, CFG_C_XMMS, 2 + 32},
    {PEBS_LBRS, CFG_C_8_LBRS, CFG_C_8_LBRS, LBR_HEADER_SIZE + 3 * PEBS_LBR_ENTRIES},
    /* One value, and as much again, since the index moves by 16 bytes. */
    {PEBS_COUNTERS, CFG_C_GENERAL_SNAPSHOT, HEADER_SNAPSHOTS, 2 + 2},
};

#define for_each_group(each)                                                                       \
    for (const struct group *each = groups; (each) < groups + ARRAY_SIZE(groups); (each)++)

/* The buffer has no limit but its end, so the records start as far from that as they may take. */
static struct {
    uint64_t start, capable;
    uint64_t saved_base, saved_index, saved_controls[PMU_MAX_COUNTERS];
} state;

static bool arch_probe(struct sampling_unit *unit)
{
    uint32_t subleaves = BIT(CPUID_23_PEBS_GROUPS_SUBLEAF) | BIT(CPUID_23_PEBS_COUNTERS_SUBLEAF);

    if (unit->pmu->driver != &intel_driver ||
        PERF_CAPABILITIES_PEBS_FORMAT(unit->pmu->capabilities) != PEBS_FORMAT_ARCHITECTURAL)
        return false;
    if ((intel_extended_leaf(0).eax & subleaves) != subleaves) {
        unit->withheld = "pebs";
        unit->description =
            phrase("PEBS is architectural, but CPUID leaf 0x23 does not describe it");
        return false;
    }
    unit->description = phrase("architectural PEBS");
    msr_write(IA32_PEBS_BASE, msr_read(IA32_PEBS_BASE));
    msr_write(IA32_PEBS_INDEX, msr_read(IA32_PEBS_INDEX));
    return true;
}

static uint64_t written_to(void)
{
    return MIN(INDEX_OFFSET(msr_read(IA32_PEBS_INDEX)), SAMPLING_BUFFER_SIZE);
}

static void read_fragment(const uint64_t *words, struct pebs_record *record)
{
    uint64_t header = words[0];
    const uint64_t *end = words + HEADER_BYTES(header) / sizeof(*words);

    words += HEADER_SIZE;
    if (header & HEADER_BASIC && words + BASIC_SIZE <= end) {
        record->common.instruction = words[BASIC_EVENTING_IP];
        record->counters = words[BASIC_COUNTERS];
        words += BASIC_SIZE;
    }
    for_each_group(each)
    {
        /* The last may lack its padding. */
        if (!(header & each->in_header) || words + each->size - 1 > end)
            continue;
        record->groups |= each->group;
        if (each->group == PEBS_GPRS) {
            record->common.pc = words[PEBS_GPRS_RIP];
            record->common.loop = words[PEBS_GPRS_RDI];
        } else if (each->group == PEBS_LBRS) {
            record->lbr = (const struct pebs_lbr_entry *)&words[LBR_HEADER_SIZE];
        } else if (each->group == PEBS_COUNTERS) {
            record->snapshot = (const struct pebs_snapshot *)words;
        }
        words += each->size;
    }
}

/* A record may come in fragments, with empty ones between. False unless a whole one is there. */
static bool next_record(uint64_t *offset, uint64_t end, struct pebs_record *record)
{
    *record = (struct pebs_record){.common.size = HEADER_SIZE * sizeof(uint64_t)};
    while (*offset < end) {
        const uint64_t *words = (const uint64_t *)(sampling_buffer() + *offset);
        uint64_t bytes = HEADER_BYTES(words[0]);
        bool is_empty = !(words[0] >> 16);

        if (bytes < HEADER_SIZE * sizeof(uint64_t) || bytes % 8 || *offset + bytes > end)
            return false;
        *offset += bytes;
        if (is_empty)
            continue;
        read_fragment(words, record);
        record->common.size += bytes - HEADER_SIZE * sizeof(uint64_t);
        if (!(words[0] & HEADER_CONTINUED))
            return true;
    }
    return false;
}

static struct pebs_record read_record(const struct sampling_unit *unit, uint32_t number)
{
    uint64_t offset = state.start, end = written_to();
    struct pebs_record record;

    (void)unit;
    while (next_record(&offset, end, &record) && number--)
        continue;
    return record;
}

static uint32_t arch_count(const struct sampling_unit *unit)
{
    uint64_t offset = state.start, end = written_to();
    struct pebs_record record;
    uint32_t count = 0;

    (void)unit;
    while (count <= SAMPLING_MAX_RECORDS && next_record(&offset, end, &record))
        count++;
    return count;
}

static void disable_all(void)
{
    for_each_bit(counter, state.capable)
        msr_write(intel_counter_msr(counter, IA32_PMC_CFG_C), 0);
}

static bool arch_open(struct sampling_unit *unit)
{
    const struct pmu *pmu = unit->pmu;
    uint64_t offered = (uint64_t)intel_extended_leaf(CPUID_23_PEBS_GROUPS_SUBLEAF).ebx << 32;
    struct cpuid counters = intel_extended_leaf(CPUID_23_PEBS_COUNTERS_SUBLEAF);

    if (!sampling_buffer())
        return false;
    pebs = (struct pebs_state){.format = PEBS_FORMAT_ARCHITECTURAL,
                               .threshold_flag = GLOBAL_STATUS_ARCH_PEBS,
                               .read = read_record,
                               .groups = PEBS_GPRS,
                               .adaptive = true};
    for_each_group(each) pebs.offered_groups |= offered & each->control ? each->group : 0;
    state.capable = (counters.eax | (uint64_t)counters.ecx << INTEL_FIRST_FIXED) & pmu->present;
    state.saved_base = msr_read(IA32_PEBS_BASE);
    state.saved_index = msr_read(IA32_PEBS_INDEX);
    for_each_bit(counter, state.capable)
        state.saved_controls[counter] = msr_read(intel_counter_msr(counter, IA32_PMC_CFG_C));
    unit->features = SAMPLING_NAMES_INSTRUCTION | SAMPLING_STATE_IS_AFTER | SAMPLING_LEVEL_FILTER |
                     (pebs.offered_groups & PEBS_GPRS ? SAMPLING_HOLDS_STATE : 0);
    unit->min_period = PEBS_MIN_PERIOD;
    unit->period_step = PEBS_PERIOD_STEP;
    unit->instructions = pmu->events[EVENT_INSTRUCTIONS];
    unit->instructions.counters &= state.capable & BIT(INTEL_FIRST_FIXED);
    unit->branches = pmu->events[EVENT_BRANCHES];
    unit->branches.counters &= state.capable;
    disable_all();
    msr_write(IA32_PEBS_BASE, (uintptr_t)sampling_buffer() | BASE_SIZE_ORDER);
    return true;
}

static void arch_close(struct sampling_unit *unit)
{
    (void)unit;
    msr_write(IA32_PERF_GLOBAL_CTRL, 0);
    disable_all();
    msr_write(IA32_PEBS_BASE, state.saved_base);
    msr_write(IA32_PEBS_INDEX, state.saved_index);
    for_each_bit(counter, state.capable)
        msr_write(intel_counter_msr(counter, IA32_PMC_CFG_C), state.saved_controls[counter]);
}

static void arch_program(struct sampling_unit *unit)
{
    const struct sampling_setup *setup = &unit->setup;
    uint64_t words = HEADER_SIZE + BASIC_SIZE;

    disable_all();
    for_each_group(each) words += pebs_groups_in_use() & each->group ? each->size : 0;
    unit->record_size = words * sizeof(uint64_t);
    /* Where the limit is not under test, there is room for the headers of fragments too. */
    state.start = setup->capacity < SAMPLING_MAX_RECORDS
                      ? SAMPLING_BUFFER_SIZE - setup->capacity * unit->record_size
                      : 0;
    sampling_buffer_wipe(state.start, state.start + setup->capacity * unit->record_size);
    if (pebs_groups_in_use() & PEBS_COUNTERS)
        msr_write(intel_counter_msr(pebs.snapshot_counter, IA32_PMC_CFG_C), CFG_C_IN_SNAPSHOTS);
    pmu_program(unit->pmu, setup->counter,
                &(struct pmu_setup){.event = setup->event, .levels = setup->levels});
}

static uint64_t arch_rearm(struct sampling_unit *unit, uint64_t period)
{
    const struct sampling_setup *setup = &unit->setup;
    uint32_t control_register = intel_counter_msr(setup->counter, IA32_PMC_CFG_C);
    uint64_t control = CFG_C_ENABLE | (uint32_t)-MIN(setup->reload, INT32_MAX);
    uint64_t index = state.start;
    uint64_t preset;

    for_each_group(each) control |= pebs_groups_in_use() & each->group ? each->control : 0;
    if (setup->threshold != SAMPLING_NO_THRESHOLD)
        index |= INDEX_THRESHOLD_ENABLE |
                 INDEX_THRESHOLD(state.start + setup->threshold * unit->record_size);
    msr_write(control_register, 0);
    msr_write(IA32_PEBS_INDEX, index);
    pmu_acknowledge(unit->pmu, BIT(setup->counter) | GLOBAL_STATUS_ARCH_PEBS);
    preset = pmu_preset(unit->pmu, setup->counter, period);
    msr_write(control_register, control);
    return preset;
}

static uint64_t arch_bytes(const struct sampling_unit *unit)
{
    (void)unit;
    return INDEX_OFFSET(msr_read(IA32_PEBS_INDEX)) - state.start;
}

static bool arch_rest_is_untouched(const struct sampling_unit *unit)
{
    return sampling_buffer_is_untouched(written_to(),
                                        state.start + unit->setup.capacity * unit->record_size);
}

static struct phrase arch_describe(const struct sampling_unit *unit)
{
    uint32_t counter = unit->setup.counter;

    return phrase("%.40s, CFG_C=0x%lx, IA32_PEBS_INDEX=0x%lx",
                  unit->pmu->driver->describe_control(unit->pmu, counter).text,
                  msr_read(intel_counter_msr(counter, IA32_PMC_CFG_C)), msr_read(IA32_PEBS_INDEX));
}

static const struct sampling_driver arch_pebs_driver = {
    .probe = arch_probe,
    .open = arch_open,
    .close = arch_close,
    .program = arch_program,
    .rearm = arch_rearm,
    .run = pebs_run,
    .count = arch_count,
    .bytes = arch_bytes,
    .rest_is_untouched = arch_rest_is_untouched,
    .read = pebs_read,
    .describe = arch_describe,
};

SAMPLING_DRIVER(arch_pebs_driver);
