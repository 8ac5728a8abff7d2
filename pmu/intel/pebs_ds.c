/* PEBS through the DS area: record formats 0 to 3, and the adaptive formats 4 to 6. */
#include "arch/fault.h"
#include "pmu/intel/pebs.h"

#define IA32_MISC_ENABLE 0x1a0
#define IA32_PEBS_ENABLE 0x3f1
#define MSR_PEBS_DATA_CFG 0x3f2
#define IA32_DS_AREA 0x600

#define CPUID_1_ECX_DTES64 BIT(2)
#define CPUID_1_ECX_PDCM BIT(15)
#define CPUID_1_EDX_DS BIT(21)
#define MISC_ENABLE_PEBS_UNAVAILABLE BIT(12)
#define PERF_CAPABILITIES_PEBS_TRAP BIT(6)
#define PERF_CAPABILITIES_PEBS_BASELINE BIT(14)
#define EVTSEL_ADAPTIVE_RECORD BIT(34)
#define FIXED_ADAPTIVE_RECORD(number) BIT(32 + 4 * (number))

#define FORMAT_32_COUNTERS 5
#define FORMAT_SNAPSHOTS 6
#define FORMAT_LAST 6

#define DATA_CFG_GROUPS UINT64_C(0x3f)
#define DATA_CFG_LBR_ENTRIES(count) ((uint64_t)((count)-1) << 24)
#define DATA_CFG_GENERAL_COUNTER(number) BIT(32 + (number))

/* Room for the most and largest records. */
#define BUFFER_SIZE (3 * PAGE_SIZE)

/* Sizes and places, in quadwords. */
enum {
    LEGACY_RIP = 1,
    LEGACY_RDI = 7,
    LEGACY_STATUS = 18,
    LEGACY_EVENTING_IP = 22,

    BASIC_HEADER = 0,
    BASIC_EVENTING_IP = 1,
    BASIC_COUNTERS = 2,
    BASIC_SIZE = 4,
    MEMORY_INFO_SIZE = 4,
    GPRS_SIZE = 18,
    XMMS_SIZE = 32,
    LBRS_SIZE = 3 * PEBS_LBR_ENTRIES,
    COUNTERS_SIZE = 3,
};

/* CPUs are tested one at a time, so they share it. */
static volatile struct ds_area {
    uint64_t bts_base, bts_index, bts_maximum, bts_threshold;
    uint64_t pebs_base, pebs_index, pebs_maximum, pebs_threshold;
    uint64_t counter_reset[48];
} * ds_area;

static struct {
    uint64_t enable, ds_area, data_cfg;
} saved;

static struct pebs_record read_record(const struct sampling_unit *unit, uint32_t number);

static bool pebs_probe(struct sampling_unit *unit)
{
    const struct pmu *pmu = unit->pmu;
    struct phrase *description = &unit->description;
    uint32_t record_format = PERF_CAPABILITIES_PEBS_FORMAT(pmu->capabilities);
    struct cpuid features = cpuid(1, 0);

    if (pmu->driver != &intel_driver || record_format == PEBS_FORMAT_ARCHITECTURAL)
        return false;
    if (!(features.edx & CPUID_1_EDX_DS) || !(features.ecx & CPUID_1_ECX_DTES64))
        *description = phrase("CPUID offers no 64-bit DS area for PEBS");
    else if (pmu->version < 2 || !(features.ecx & CPUID_1_ECX_PDCM))
        *description = phrase("PEBS needs PMU version 2 and IA32_PERF_CAPABILITIES");
    else if (msr_read(IA32_MISC_ENABLE) & MISC_ENABLE_PEBS_UNAVAILABLE || access_faulted(NULL))
        *description = phrase("IA32_MISC_ENABLE says that PEBS is unavailable");
    else if (record_format > FORMAT_LAST)
        *description = phrase("pmutest has no driver for PEBS format %u", record_format);
    else if (!record_format && x86_is_guest() && !msr_read(IA32_PEBS_ENABLE) &&
             access_faulted(NULL))
        *description = phrase("the hypervisor hides PEBS; under QEMU, try -cpu host,migratable=no");
    else {
        *description = phrase("PEBS format %u", record_format);
        msr_write(IA32_DS_AREA, msr_read(IA32_DS_AREA));
        msr_write(IA32_PEBS_ENABLE, msr_read(IA32_PEBS_ENABLE));
        return true;
    }
    return false;
}

/* Silvermont to Goldmont Plus, and Xeon Phi. */
static bool is_early_atom(void)
{
    static const uint8_t models[] = {0x37, 0x4a, 0x4c, 0x4d, 0x57, 0x5a,
                                     0x5c, 0x5f, 0x75, 0x7a, 0x85};
    struct x86_model cpu = x86_model();

    for (size_t at = 0; at < ARRAY_SIZE(models); at++) {
        if (cpu.family == 6 && cpu.model == models[at])
            return true;
    }
    return false;
}

/* Before PEBS_BASELINE, only some encodings of an event are precise, on some counters. */
static void choose_events(struct sampling_unit *unit)
{
    const struct pmu *pmu = unit->pmu;

    unit->instructions = pmu->events[EVENT_INSTRUCTIONS];
    unit->branches = pmu->events[EVENT_BRANCHES];
    if (pebs.offered_groups) {
        unit->instructions.counters &= BIT(INTEL_FIRST_FIXED);
    } else if (pebs.format >= PEBS_FORMAT_ADAPTIVE) {
        /* KVM hides PEBS_BASELINE, and with it the fixed counter that samples instructions. */
        unit->instructions.counters = 0;
        unit->branches.counters &= BIT(0);
    } else if (!pebs.format || is_early_atom()) {
        unit->instructions.counters &= BIT(0);
        unit->branches.counters &= pebs.format ? BIT(0) : 0;
    } else {
        unit->instructions.config = 0x01c0; /* INST_RETIRED.PREC_DIST */
        unit->instructions.counters &= BIT(1);
        unit->branches.config = 0x04c4; /* BR_INST_RETIRED.ALL_BRANCHES_PEBS */
        unit->branches.counters &= low_bits(4);
    }
}

static bool pebs_open(struct sampling_unit *unit)
{
    const struct pmu *pmu = unit->pmu;

    if (!ds_area)
        ds_area = pool_take(&machine.pool, sizeof(*ds_area), PAGE_SIZE);
    if (!ds_area || !sampling_buffer())
        return false;
    pebs = (struct pebs_state){.format = PERF_CAPABILITIES_PEBS_FORMAT(pmu->capabilities),
                               .threshold_flag = GLOBAL_STATUS_OVF_BUF,
                               .read = read_record,
                               .groups = PEBS_GPRS,
                               .adaptive = true};
    saved.enable = msr_read(IA32_PEBS_ENABLE);
    saved.ds_area = msr_read(IA32_DS_AREA);
    if (pebs.format >= PEBS_FORMAT_ADAPTIVE &&
        pmu->capabilities & PERF_CAPABILITIES_PEBS_BASELINE) {
        pebs.offered_groups = PEBS_MEMORY_INFO | PEBS_GPRS | PEBS_XMMS | PEBS_LBRS |
                              (pebs.format >= FORMAT_SNAPSHOTS ? PEBS_COUNTERS : 0);
        saved.data_cfg = msr_read(MSR_PEBS_DATA_CFG);
    }
    unit->features =
        SAMPLING_LEVEL_FILTER | SAMPLING_FIXED_SIZE |
        (pebs.format >= PEBS_FORMAT_EVENTING_IP ? SAMPLING_NAMES_INSTRUCTION : 0) |
        (pebs.format < PEBS_FORMAT_ADAPTIVE || pebs.offered_groups ? SAMPLING_HOLDS_STATE : 0) |
        (pmu->capabilities & PERF_CAPABILITIES_PEBS_TRAP ? SAMPLING_STATE_IS_AFTER : 0);
    unit->min_period = PEBS_MIN_PERIOD;
    unit->period_step = PEBS_PERIOD_STEP;
    choose_events(unit);
    msr_write(IA32_PEBS_ENABLE, 0);
    msr_write(IA32_DS_AREA, (uintptr_t)ds_area);
    return true;
}

static void pebs_close(struct sampling_unit *unit)
{
    (void)unit;
    msr_write(IA32_PERF_GLOBAL_CTRL, 0);
    msr_write(IA32_PEBS_ENABLE, 0);
    if (pebs.offered_groups)
        msr_write(MSR_PEBS_DATA_CFG, saved.data_cfg);
    msr_write(IA32_DS_AREA, saved.ds_area);
    msr_write(IA32_PEBS_ENABLE, saved.enable);
}

/* Where a group starts in an adaptive record; past PEBS_COUNTERS, the record's length. */
static uint32_t offset_of_group(uint64_t groups, uint64_t group)
{
    uint64_t before = groups & (group - 1);

    return BASIC_SIZE + (before & PEBS_MEMORY_INFO ? MEMORY_INFO_SIZE : 0U) +
           (before & PEBS_GPRS ? GPRS_SIZE : 0U) + (before & PEBS_XMMS ? XMMS_SIZE : 0U) +
           (before & PEBS_LBRS ? LBRS_SIZE : 0U) + (before & PEBS_COUNTERS ? COUNTERS_SIZE : 0U);
}

static uint64_t record_size(void)
{
    static const uint8_t legacy[PEBS_FORMAT_ADAPTIVE] = {18, 22, 24, 25};

    return sizeof(uint64_t) * (pebs.format < PEBS_FORMAT_ADAPTIVE
                                   ? legacy[pebs.format]
                                   : offset_of_group(pebs_groups_in_use(), 2 * PEBS_COUNTERS));
}

static uint32_t reset_slot(uint32_t counter)
{
    if (counter < INTEL_FIRST_FIXED || pebs.format >= FORMAT_32_COUNTERS)
        return counter;
    return 8 + counter - INTEL_FIRST_FIXED;
}

static void program_counter(struct sampling_unit *unit)
{
    const struct sampling_setup *setup = &unit->setup;
    bool adaptive = pebs.adaptive && pebs.offered_groups;
    bool fixed = setup->counter >= INTEL_FIRST_FIXED;
    struct pmu_event event = *setup->event;

    event.config |= adaptive && !fixed ? EVTSEL_ADAPTIVE_RECORD : 0;
    pmu_program(unit->pmu, setup->counter,
                &(struct pmu_setup){.event = &event, .levels = setup->levels});
    if (adaptive && fixed)
        msr_write(IA32_FIXED_CTR_CTRL,
                  msr_read(IA32_FIXED_CTR_CTRL) |
                      FIXED_ADAPTIVE_RECORD(setup->counter - INTEL_FIRST_FIXED));
}

/* Even the largest buffer of format 0 stays within the one page that Core 2 can take. */
static void pebs_program(struct sampling_unit *unit)
{
    const struct sampling_setup *setup = &unit->setup;
    uint64_t base = (uintptr_t)sampling_buffer();

    msr_write(IA32_PEBS_ENABLE, 0);
    unit->record_size = record_size();
    sampling_buffer_wipe(0, BUFFER_SIZE);
    ds_area->pebs_base = base;
    ds_area->pebs_maximum = base + setup->capacity * unit->record_size;
    ds_area->pebs_threshold = base + MIN(setup->threshold, setup->capacity + 1) * unit->record_size;
    ds_area->counter_reset[reset_slot(setup->counter)] =
        -setup->reload & low_bits(unit->pmu->counters[setup->counter].width);
    if (pebs.offered_groups)
        msr_write(MSR_PEBS_DATA_CFG,
                  pebs.groups |
                      (pebs.groups & PEBS_LBRS ? DATA_CFG_LBR_ENTRIES(PEBS_LBR_ENTRIES) : 0) |
                      (pebs.groups & PEBS_COUNTERS ? DATA_CFG_GENERAL_COUNTER(pebs.snapshot_counter)
                                                   : 0));
    program_counter(unit);
}

/* Disabling PEBS drops an assist that the last run left armed. */
static uint64_t pebs_rearm(struct sampling_unit *unit, uint64_t period)
{
    uint32_t counter = unit->setup.counter;
    uint64_t preset;

    msr_write(IA32_PEBS_ENABLE, 0);
    ds_area->pebs_index = ds_area->pebs_base;
    pmu_acknowledge(unit->pmu, BIT(counter) | GLOBAL_STATUS_OVF_BUF);
    preset = pmu_preset(unit->pmu, counter, period);
    msr_write(IA32_PEBS_ENABLE, BIT(counter));
    return preset;
}

static uint64_t pebs_bytes(const struct sampling_unit *unit)
{
    (void)unit;
    return ds_area->pebs_index - ds_area->pebs_base;
}

static uint32_t pebs_count(const struct sampling_unit *unit)
{
    return (uint32_t)MIN(pebs_bytes(unit) / unit->record_size, SAMPLING_MAX_RECORDS + 1);
}

static bool pebs_rest_is_untouched(const struct sampling_unit *unit)
{
    return sampling_buffer_is_untouched(pebs_bytes(unit), BUFFER_SIZE);
}

static struct pebs_record read_record(const struct sampling_unit *unit, uint32_t number)
{
    const uint64_t *words = (const uint64_t *)(ds_area->pebs_base + number * unit->record_size);
    uint64_t groups = pebs_groups_in_use();
    struct pebs_record record = {0};

    if (pebs.format < PEBS_FORMAT_ADAPTIVE) {
        record.common.pc = words[LEGACY_RIP];
        record.common.loop = words[LEGACY_RDI];
        record.counters = pebs.format >= PEBS_FORMAT_STATUS ? words[LEGACY_STATUS] : 0;
        record.common.instruction =
            pebs.format >= PEBS_FORMAT_EVENTING_IP ? words[LEGACY_EVENTING_IP] : 0;
        return record;
    }
    record.common.size = field(words[BASIC_HEADER], 63, 48);
    record.groups = words[BASIC_HEADER] & DATA_CFG_GROUPS;
    record.common.instruction = words[BASIC_EVENTING_IP];
    record.counters = words[BASIC_COUNTERS];
    if (groups & PEBS_GPRS) {
        record.common.pc = words[offset_of_group(groups, PEBS_GPRS) + PEBS_GPRS_RIP];
        record.common.loop = words[offset_of_group(groups, PEBS_GPRS) + PEBS_GPRS_RDI];
    }
    if (groups & PEBS_LBRS)
        record.lbr = (const struct pebs_lbr_entry *)&words[offset_of_group(groups, PEBS_LBRS)];
    if (groups & PEBS_COUNTERS)
        record.snapshot =
            (const struct pebs_snapshot *)&words[offset_of_group(groups, PEBS_COUNTERS)];
    return record;
}

static struct phrase pebs_describe(const struct sampling_unit *unit)
{
    struct phrase text =
        phrase("%.50s, IA32_PEBS_ENABLE=0x%lx",
               unit->pmu->driver->describe_control(unit->pmu, unit->setup.counter).text,
               msr_read(IA32_PEBS_ENABLE));

    if (pebs.offered_groups)
        format_append(text.text, sizeof(text.text), ", MSR_PEBS_DATA_CFG=0x%lx",
                      msr_read(MSR_PEBS_DATA_CFG));
    return text;
}

static const struct sampling_driver pebs_driver = {
    .probe = pebs_probe,
    .open = pebs_open,
    .close = pebs_close,
    .program = pebs_program,
    .rearm = pebs_rearm,
    .run = pebs_run,
    .count = pebs_count,
    .bytes = pebs_bytes,
    .rest_is_untouched = pebs_rest_is_untouched,
    .read = pebs_read,
    .describe = pebs_describe,
};

SAMPLING_DRIVER(pebs_driver);
