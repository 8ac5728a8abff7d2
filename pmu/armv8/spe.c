/* From EL2 the buffer is EL2's own, so that every level can be sampled. */
#include "pmu/armv8/spe.h"

#include "arch/aarch64/state.h"
#include "arch/fault.h"

#define PMSCR_E0SPE BIT(0)
#define PMSCR_EXSPE BIT(1) /* E1SPE or E2SPE */
#define PMSIRR_RND BIT(0)
#define PMSIDR_INTERVAL(id) field(id, 11, 8)
#define PMSIDR_MAX_SIZE(id) BIT(field(id, 15, 12))
#define PMSIDR_FORMAT(id) field(id, 23, 20)
#define PMBLIMITR_E BIT(0)
#define MDCR_EL2_SPE_CONTROLS (MDCR_EL2_E2PB(3) | MDCR_EL2_TPMS)

#define PERIOD_STEP 256
#define LARGEST_RECORD (SAMPLING_BUFFER_SIZE / SAMPLING_MAX_RECORDS)

struct spe_state spe;

/* Only the end of the buffer is a limit, so the records start as far from it as they may take. */
static uint64_t start;

static struct {
    uint64_t mdcr_el2, pmscr_el1, pmscr_el2, pmsicr, pmsirr, pmblimitr, pmbptr, pmbsr;
    struct spe_filter filter;
} saved;

/* From spe_sled.S: writes PMBLIMITR_EL1 and runs on. */
void spe_write_and_slide(uint64_t limit);
extern const struct sled spe_sled;

static bool spe_probe(struct sampling_unit *unit)
{
    uint64_t id;

    if (unit->pmu->driver != &armv8_driver)
        return false;
    if (!spe_version()) {
        unit->description = phrase("ID_AA64DFR0_EL1.PMSVer offers no SPE");
        return false;
    }
    unit->withheld = "spe";
    if (sysreg_read(PMBIDR_EL1) & PMBIDR_P) {
        unit->description = phrase("firmware or a hypervisor keeps SPE to itself (PMBIDR_EL1.P)");
        return false;
    }
    if (pmu_awaits_firmware(unit->pmu)) {
        unit->withheld = NULL;
        unit->description =
            phrase("firmware may trap SPE and never return, so only the last cases use it");
        return false;
    }
    id = sysreg_read(PMSIDR_EL1);
    if (PMSIDR_FORMAT(id) || PMSIDR_MAX_SIZE(id) > LARGEST_RECORD) {
        unit->description = phrase("PMSIDR_EL1 (0x%lx) gives an unknown record format", id);
        return false;
    }
    unit->description = phrase("Arm SPE");
    sysreg_read(PMBLIMITR_EL1);
    return true;
}

static void write_filter(const struct spe_filter *filter)
{
    sysreg_write(PMSFCR_EL1, filter->control);
    sysreg_write(PMSEVFR_EL1, filter->events);
    sysreg_write(PMSLATFR_EL1, filter->min_latency);
    if (spe.id & PMSIDR_FNE)
        sysreg_write(PMSNEVFR_EL1, filter->inverted_events);
}

static void write_levels(uint64_t el1, uint64_t el2)
{
    el1_write(PMSCR, el1);
    if (cpu_level() == LEVEL_HYP)
        sysreg_write(PMSCR_EL2, el2);
}

static uint64_t levels_of(const struct sampling_setup *setup, enum level level, uint64_t bit)
{
    return setup->levels & level_bit(level) ? bit : 0;
}

static uint64_t pmscr_el1, pmscr_el2; /* while profiling */

void spe_start(void)
{
    sysreg_write(PMBLIMITR_EL1, (spe.buffer + SAMPLING_BUFFER_SIZE) | PMBLIMITR_E);
    write_levels(pmscr_el1, pmscr_el2);
}

/* A buffer that is disabled before it has drained may lose records. The hint is PSB CSYNC. */
void spe_stop(void)
{
    write_levels(0, 0);
    __asm__ volatile("hint #17; dsb nsh; isb" ::: "memory");
    sysreg_write(PMBLIMITR_EL1, 0);
}

static bool spe_open(struct sampling_unit *unit)
{
    static const uint16_t least_intervals[] = {256, 256, 512, 768, 1024, 1536, 2048, 3072, 4096};

    if (!sampling_buffer())
        return false;
    spe = (struct spe_state){.id = sysreg_read(PMSIDR_EL1), .buffer = (uintptr_t)sampling_buffer()};
    saved.pmscr_el1 = el1_read(PMSCR);
    saved.pmsicr = sysreg_read(PMSICR_EL1);
    saved.pmsirr = sysreg_read(PMSIRR_EL1);
    saved.pmblimitr = sysreg_read(PMBLIMITR_EL1);
    saved.pmbptr = sysreg_read(PMBPTR_EL1);
    saved.pmbsr = sysreg_read(PMBSR_EL1);
    saved.filter = (struct spe_filter){sysreg_read(PMSFCR_EL1), sysreg_read(PMSEVFR_EL1),
                                       spe.id & PMSIDR_FNE ? sysreg_read(PMSNEVFR_EL1) : 0,
                                       sysreg_read(PMSLATFR_EL1)};
    if (cpu_level() == LEVEL_HYP) {
        saved.pmscr_el2 = sysreg_read(PMSCR_EL2);
        saved.mdcr_el2 = sysreg_read(MDCR_EL2) & MDCR_EL2_SPE_CONTROLS;
    }
    spe_stop();
    if (cpu_level() == LEVEL_HYP)
        sysreg_update(MDCR_EL2, MDCR_EL2_SPE_CONTROLS, 0);
    unit->features = SAMPLING_NAMES_INSTRUCTION | SAMPLING_DESCRIBES_OPERATION |
                     SAMPLING_LEVEL_FILTER | SAMPLING_RANDOMISES | SAMPLING_COUNTS_OPERATIONS;
    unit->instructions = (struct pmu_event){
        .name = "instructions", .meaning = EVENT_INSTRUCTIONS, .counters = BIT(0)};
    unit->branches = (struct pmu_event){.name = "branches", .meaning = EVENT_BRANCHES};
    unit->min_period =
        least_intervals[MIN(PMSIDR_INTERVAL(spe.id), ARRAY_SIZE(least_intervals) - 1)];
    unit->period_step = PERIOD_STEP;
    unit->record_size = PMSIDR_MAX_SIZE(spe.id);
    return true;
}

static void spe_close(struct sampling_unit *unit)
{
    (void)unit;
    spe_stop();
    if (cpu_level() == LEVEL_HYP)
        sysreg_update(MDCR_EL2, MDCR_EL2_SPE_CONTROLS, saved.mdcr_el2);
    write_filter(&saved.filter);
    sysreg_write(PMSICR_EL1, saved.pmsicr);
    sysreg_write(PMSIRR_EL1, saved.pmsirr);
    sysreg_write(PMBPTR_EL1, saved.pmbptr);
    sysreg_write(PMBSR_EL1, saved.pmbsr);
    sysreg_write(PMBLIMITR_EL1, saved.pmblimitr);
    write_levels(saved.pmscr_el1, saved.pmscr_el2);
}

static void spe_program(struct sampling_unit *unit)
{
    const struct sampling_setup *setup = &unit->setup;

    start = SAMPLING_BUFFER_SIZE - setup->capacity * unit->record_size;
    sampling_buffer_wipe(start, SAMPLING_BUFFER_SIZE);
    write_filter(&spe.filter);
    pmscr_el1 =
        levels_of(setup, LEVEL_USER, PMSCR_E0SPE) | levels_of(setup, LEVEL_KERNEL, PMSCR_EXSPE);
    pmscr_el2 = levels_of(setup, LEVEL_HYP, PMSCR_EXSPE);
}

/* A count of zero is loaded from the interval. Software may write no other. */
static uint64_t spe_rearm(struct sampling_unit *unit, uint64_t period)
{
    sysreg_write(PMSIRR_EL1, period | (unit->setup.randomised ? PMSIRR_RND : 0));
    sysreg_write(PMSICR_EL1, 0);
    sysreg_write(PMBPTR_EL1, spe.buffer + start);
    sysreg_write(PMBSR_EL1, 0);
    return 0;
}

static void spe_run(struct sampling_unit *unit, const struct work *work)
{
    (void)unit;
    trace_work(work);
    trace_add(TRACE_LEVEL, 0, LEVEL_COUNT);
    spe_start();
    work->run_at_level(work);
    spe_stop();
}

/* The ISB after the write is the operation that loads the count. */
static uint64_t spe_run_sled(struct sampling_unit *unit, uint64_t period)
{
    spe_rearm(unit, period);
    write_levels(pmscr_el1, pmscr_el2);
    spe_write_and_slide((spe.buffer + SAMPLING_BUFFER_SIZE) | PMBLIMITR_E);
    spe_stop();
    return period;
}

static uint64_t written_to(void)
{
    return MIN(sysreg_read(PMBPTR_EL1) - spe.buffer, SAMPLING_BUFFER_SIZE);
}

enum spe_outcome spe_record(uint32_t number, struct spe_record *record)
{
    size_t offset = start, end = written_to();
    enum spe_outcome outcome;

    while ((outcome = spe_decode(sampling_buffer(), end, &offset, record)) == SPE_RECORD &&
           number--)
        continue;
    return outcome;
}

static uint32_t spe_count(const struct sampling_unit *unit)
{
    size_t offset = start, end = written_to();
    struct spe_record record;
    uint32_t count = 0;

    (void)unit;
    while (count <= SAMPLING_MAX_RECORDS &&
           spe_decode(sampling_buffer(), end, &offset, &record) == SPE_RECORD)
        count++;
    return count;
}

static uint64_t spe_bytes(const struct sampling_unit *unit)
{
    (void)unit;
    return sysreg_read(PMBPTR_EL1) - spe.buffer - start;
}

static bool spe_rest_is_untouched(const struct sampling_unit *unit)
{
    (void)unit;
    return sampling_buffer_is_untouched(written_to(), SAMPLING_BUFFER_SIZE);
}

static struct sampling_record spe_read(const struct sampling_unit *unit, uint32_t number)
{
    struct spe_record decoded;
    const uint64_t *fields = decoded.fields;
    struct sampling_record record = {.unusable = spe_record(number, &decoded) != SPE_RECORD};

    (void)unit;
    record.unusable |= !(fields[SPE_EVENTS] & SPE_EVENT_RETIRED);
    record.instruction = fields[SPE_PC];
    record.target = fields[SPE_TARGET];
    record.data_address = fields[SPE_DATA_ADDRESS];
    if (fields[SPE_CLASS] == SPE_LOAD_OR_STORE)
        record.kind = fields[SPE_SUBCLASS] & SPE_SUBCLASS_STORE ? OPERATION_STORE : OPERATION_LOAD;
    else if (fields[SPE_CLASS] == SPE_BRANCH)
        record.kind = fields[SPE_EVENTS] & SPE_EVENT_NOT_TAKEN ? OPERATION_UNTAKEN_BRANCH
                                                               : OPERATION_TAKEN_BRANCH;
    return record;
}

static struct phrase spe_describe(const struct sampling_unit *unit)
{
    (void)unit;
    return phrase("PMSIRR_EL1=0x%lx, PMSFCR_EL1=0x%lx, PMBPTR_EL1=0x%lx, PMBSR_EL1=0x%lx",
                  sysreg_read(PMSIRR_EL1), sysreg_read(PMSFCR_EL1), sysreg_read(PMBPTR_EL1),
                  sysreg_read(PMBSR_EL1));
}

static const struct sampling_driver spe_driver = {
    .probe = spe_probe,
    .open = spe_open,
    .close = spe_close,
    .program = spe_program,
    .rearm = spe_rearm,
    .run = spe_run,
    .run_sled = spe_run_sled,
    .sled = &spe_sled,
    .count = spe_count,
    .bytes = spe_bytes,
    .rest_is_untouched = spe_rest_is_untouched,
    .read = spe_read,
    .describe = spe_describe,
};

SAMPLING_DRIVER(spe_driver);
