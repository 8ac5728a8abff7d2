/* What only SPE has: packets, filters, buffer management events, and an owner. */
#include "pmu/armv8/spe.h"

#include "arch/fault.h"
#include "tests/armv8/sysreg_checks.h"
#include "tests/support/sampling.h"

#define SPE_CASE(name, summary) ARMV8_CASE(precise, name, summary)

#define FILTERED_SAMPLES 16
#define PERIODS_TO_FILL 64
#define EC_BUFFER 0x00
#define EC_STAGE_1_FAULT 0x24
#define BUFFER_FILLED 1
#define IS_TRANSLATION_FAULT(status) ((PMBSR_MSS(status) & ~UINT32_C(3)) == 4)
/* Past the 48 bits that our tables translate. */
#define UNMAPPED_ADDRESS BIT(48)

enum {
    E2PB_EL2_OWNS = 0,
    E2PB_EL1_OWNS_AND_TRAPS = 2,
    E2PB_EL1_OWNS = 3
};

static struct sampling_setup dense_setup(const struct sampling_unit *unit)
{
    struct sampling_setup setup = precise_setup(&unit->instructions);

    setup.period = unit->min_period;
    setup.randomised = true;
    return setup;
}

static bool check_fields(struct survey *survey, const struct sampling_unit *unit,
                         const struct sampling_record *sample, uint32_t number)
{
    uint64_t needed = BIT(SPE_PC) | BIT(SPE_EVENTS) | BIT(SPE_CLASS) | BIT(SPE_TOTAL_LATENCY);
    struct spe_record record;

    spe_record(number, &record);
    return expect(
        (record.present & needed) == needed && record.fields[SPE_LEVEL] == survey->level,
        "expected the record of 0x%lx to have a type, events, a latency and the level %s, "
        "read fields 0x%lx and EL%lu (%s)",
        sample->instruction, level_name(survey->level), record.present, record.fields[SPE_LEVEL],
        sampling_describe(unit).text);
}

SPE_CASE(spe_packets, "the buffer holds whole records of known packets, which name their level")
{
    struct sampling_unit *unit = need_sampling(pmu);

    case_rule(sample_layout);
    for_each_bit(level, cpu_levels()) {
        struct survey survey = {.workload = &workload_operations,
                                .level = (enum level)level,
                                .wanted = FILTERED_SAMPLES,
                                .visit = check_fields};
        struct spe_record record;

        survey_records(unit, dense_setup(unit), &survey);
        expect(spe_record(UINT32_MAX, &record) == SPE_END,
               "expected only padding after %u records, read an unknown packet or part of a record "
               "(%s)",
               sampling_count(unit), sampling_describe(unit).text);
    }
}

struct filter_trial {
    struct spe_filter filter;
    const char *passes;
    bool (*is_right)(const struct spe_filter *filter, const uint64_t *fields);
};

static bool check_filtered(struct survey *survey, const struct sampling_unit *unit,
                           const struct sampling_record *sample, uint32_t number)
{
    const struct filter_trial *trial = survey->context;
    struct spe_record record;

    spe_record(number, &record);
    return expect(trial->is_right(&trial->filter, record.fields),
                  "expected only %s, read a record of 0x%lx with class %lu, subclass 0x%lx, events "
                  "0x%lx and latency %lu (%s)",
                  trial->passes, sample->instruction, record.fields[SPE_CLASS],
                  record.fields[SPE_SUBCLASS], record.fields[SPE_EVENTS],
                  record.fields[SPE_TOTAL_LATENCY], sampling_describe(unit).text);
}

/* The loop has something that passes in one step of nine at least, so some records must come. */
static void check_filter(struct sampling_unit *unit, struct filter_trial trial)
{
    struct survey survey = {.workload = &workload_operations,
                            .level = cpu_level(),
                            .wanted = FILTERED_SAMPLES,
                            .visit = check_filtered,
                            .context = &trial};

    spe.filter = trial.filter;
    retry_long_while(attempt, !survey.inside)
        survey_records(unit, dense_setup(unit), &survey);
    expect(survey.inside, "expected records of %s, read none (%s)", trial.passes,
           sampling_describe(unit).text);
}

static struct sampling_unit *need_filter(struct pmu *pmu, uint64_t offered, const char *name)
{
    struct sampling_unit *unit = need_sampling(pmu);

    case_rule(sample_filter);
    if (!(spe.id & offered))
        case_skip("PMSIDR_EL1 offers no filter by %s", name);
    return unit;
}

static bool has_type(const struct spe_filter *filter, const uint64_t *fields)
{
    if (fields[SPE_CLASS] == SPE_LOAD_OR_STORE)
        return filter->control &
               (fields[SPE_SUBCLASS] & SPE_SUBCLASS_STORE ? PMSFCR_ST : PMSFCR_LD);
    return fields[SPE_CLASS] == SPE_BRANCH && filter->control & PMSFCR_B;
}

SPE_CASE(spe_type_filter, "the filter by type passes only branches, loads or stores")
{
    struct sampling_unit *unit = need_filter(pmu, PMSFCR_FT, "type");

    check_filter(unit,
                 (struct filter_trial){{.control = PMSFCR_FT | PMSFCR_B}, "branches", has_type});
    check_filter(unit,
                 (struct filter_trial){{.control = PMSFCR_FT | PMSFCR_LD}, "loads", has_type});
    check_filter(unit,
                 (struct filter_trial){{.control = PMSFCR_FT | PMSFCR_ST}, "stores", has_type});
}

static bool has_events(const struct spe_filter *filter, const uint64_t *fields)
{
    return (fields[SPE_EVENTS] & filter->events) == filter->events &&
           !(fields[SPE_EVENTS] & filter->inverted_events);
}

/* Every version can filter on a miss of the first-level cache, which the plain loop never has. */
SPE_CASE(spe_event_filter, "the filter by events passes only operations with them, or without")
{
    struct sampling_unit *unit = need_filter(pmu, PMSFCR_FE, "events");
    struct sampling_setup setup = precise_setup(&unit->instructions);

    check_filter(unit, (struct filter_trial){{PMSFCR_FE, .events = SPE_EVENT_RETIRED},
                                             "operations that retire",
                                             has_events});
    spe.filter = (struct spe_filter){PMSFCR_FE, .events = SPE_EVENT_L1D_REFILL};
    expect_records(unit, &setup, cpu_level(), 0);
    if (!(spe.id & PMSIDR_FNE))
        return;
    check_filter(unit, (struct filter_trial){{PMSFCR_FE, .events = SPE_EVENT_NOT_TAKEN},
                                             "branches that are not taken",
                                             has_events});
    check_filter(unit, (struct filter_trial){{PMSFCR_FNE, .inverted_events = SPE_EVENT_NOT_TAKEN},
                                             "what is no untaken branch",
                                             has_events});
}

static bool note_latency(struct survey *survey, const struct sampling_unit *unit,
                         const struct sampling_record *sample, uint32_t number)
{
    struct spe_record record;
    uint64_t *sum = survey->context;

    (void)unit, (void)sample;
    spe_record(number, &record);
    *sum += record.fields[SPE_TOTAL_LATENCY];
    return true;
}

static bool is_slow(const struct spe_filter *filter, const uint64_t *fields)
{
    return fields[SPE_TOTAL_LATENCY] >= filter->min_latency;
}

/* No latency is promised, so the threshold is the mean of what this core shows unfiltered. */
SPE_CASE(spe_latency_filter, "the filter by latency passes only operations that take so long")
{
    struct sampling_unit *unit = need_filter(pmu, PMSFCR_FL, "latency");
    uint64_t sum = 0;
    struct survey survey = {.workload = &workload_operations,
                            .level = cpu_level(),
                            .wanted = 4 * FILTERED_SAMPLES,
                            .visit = note_latency,
                            .context = &sum};

    survey_records(unit, dense_setup(unit), &survey);
    if (!sum)
        case_skip("no record has a latency, which other cases of this suite report");
    check_filter(unit,
                 (struct filter_trial){{PMSFCR_FL, .min_latency = MAX(sum / survey.inside, 1)},
                                       "operations of at least the mean latency",
                                       is_slow});
}

static struct sampling_setup small_buffer(const struct sampling_unit *unit)
{
    struct sampling_setup setup = precise_setup(&unit->instructions);

    setup.capacity = PRECISE_RECORDS / 2;
    return setup;
}

SPE_CASE(spe_buffer_events, "PMBSR_EL1 tells a full buffer from a fault on it")
{
    struct sampling_unit *unit = need_sampling(pmu);
    struct sampling_setup setup = small_buffer(unit);
    uint64_t status;

    case_rule(spe_reports_events);
    sampling_program(unit, &setup);
    precise_run(unit, cpu_level(), PERIODS_TO_FILL * setup.period);
    status = sysreg_read(PMBSR_EL1);
    expect(status & PMBSR_S && PMBSR_EC(status) == EC_BUFFER && PMBSR_MSS(status) == BUFFER_FILLED,
           "expected S, with the status of a full buffer, after %u records (%s)",
           sampling_count(unit), sampling_describe(unit).text);

    spe.buffer = UNMAPPED_ADDRESS;
    sampling_program(unit, &setup);
    precise_run(unit, cpu_level(), events_for_records(&setup));
    status = sysreg_read(PMBSR_EL1);
    expect(status & PMBSR_S && PMBSR_EC(status) == EC_STAGE_1_FAULT &&
               IS_TRANSLATION_FAULT(status) && !unit->driver->bytes(unit),
           "expected S, a stage 1 translation fault and no progress on an unmapped buffer (%s)",
           sampling_describe(unit).text);
}

static void serve_buffer(struct interruption *interruption, void *context)
{
    (void)interruption;
    spe_stop();
    *(volatile uint64_t *)context |= sysreg_read(PMBSR_EL1);
    sysreg_write(PMBSR_EL1, 0);
}

SPE_CASE(spe_interrupt, "a full buffer raises the interrupt that firmware's tables name")
{
    struct sampling_unit *unit = need_sampling(pmu);
    struct sampling_setup setup = small_buffer(unit);
    volatile uint64_t status = 0;

    case_rule(sample_interrupts);
    if (sample_interrupt.unavailable(ROUTE_IRQ))
        case_skip_untested("spe-interrupt", "%s", sample_interrupt.unavailable(ROUTE_IRQ));
    sampling_program(unit, &setup);
    interrupt_connect(&sample_interrupt, ROUTE_IRQ, serve_buffer, (void *)&status, READER_NONE,
                      PRECISE_RECORDS);
    interrupts_unmask();
    precise_run(unit, cpu_level(), PERIODS_TO_FILL * setup.period);
    wait_for(status & PMBSR_S);
    interrupt_disconnect(&sample_interrupt);
    if (!((status | sysreg_read(PMBSR_EL1)) & PMBSR_S))
        case_skip("the buffer never asks for service, which precise.spe_buffer_events reports");
    expect(status & PMBSR_S, "expected %s, to fire for a full buffer, but it did not (%s)",
           sample_interrupt.describe(ROUTE_IRQ).text, sampling_describe(unit).text);
}

static void set_owner(uint64_t e2pb, uint64_t tpms)
{
    sysreg_update(MDCR_EL2, MDCR_EL2_E2PB(3) | MDCR_EL2_TPMS, MDCR_EL2_E2PB(e2pb) | tpms);
}

static void read_pointer(uint64_t unused)
{
    (void)unused;
    sysreg_read(PMBPTR_EL1);
}

static void read_interval(uint64_t unused)
{
    (void)unused;
    sysreg_read(PMSIRR_EL1);
}

static void expect_trap(void (*access)(uint64_t), const char *name, bool expected)
{
    struct work work = work_at(LEVEL_KERNEL, access, 0);
    struct fault fault;

    level_run(&work);
    expect((access_faulted(&fault) && fault.taken_to == LEVEL_HYP) == expected,
           "expected %s trap to EL2 from MRS %s in EL1; MDCR_EL2=0x%lx", expected ? "a" : "no",
           name, sysreg_read(MDCR_EL2));
}

SPE_CASE(spe_owner, "a buffer that EL1 owns takes nothing of EL2, and EL2 can trap each register")
{
    struct sampling_unit *unit = need_sampling(pmu);
    struct sampling_setup setup = precise_setup(&unit->instructions);

    case_rule(spe_obeys_owner);
    need_el2();
    set_owner(E2PB_EL1_OWNS, 0);
    expect_records(unit, &setup, LEVEL_HYP, 0);
    expect_records(unit, &setup, LEVEL_KERNEL, PRECISE_RECORDS);
    for (uint64_t tpms = 0; tpms <= MDCR_EL2_TPMS; tpms += MDCR_EL2_TPMS) {
        for_each_bit(e2pb, BIT(E2PB_EL2_OWNS) | BIT(E2PB_EL1_OWNS_AND_TRAPS) | BIT(E2PB_EL1_OWNS)) {
            set_owner(e2pb, tpms);
            expect_trap(read_pointer, "PMBPTR_EL1", e2pb != E2PB_EL1_OWNS);
            expect_trap(read_interval, "PMSIRR_EL1", tpms);
        }
    }
}
