/* An adaptive record holds the groups that were asked for, and only those. */
#include "pmu/intel/pebs.h"
#include "tests/support/recording.h"
#include "tests/support/sampling.h"

#define ALL_GROUPS (PEBS_MEMORY_INFO | PEBS_GPRS | PEBS_XMMS | PEBS_LBRS)
/* What the assist that writes a record may itself add to a count of instructions. */
#define SNAPSHOT_SLACK 16

static struct sampling_unit *need_groups(struct pmu *pmu)
{
    struct sampling_unit *unit = need_sampling(pmu);

    if (!pebs.offered_groups)
        case_skip("%s has no adaptive groups here", unit->description.text);
    return unit;
}

static void check_groups(struct sampling_unit *unit, const struct pmu_event *event, uint64_t groups,
                         bool adaptive)
{
    struct sampling_setup setup = precise_setup(event);
    uint64_t expected = adaptive ? groups & pebs.offered_groups : 0;
    struct pebs_record record;

    pebs.groups = groups;
    pebs.adaptive = adaptive;
    if (!event->counters || !expect_records(unit, &setup, cpu_level(), PRECISE_RECORDS))
        return;
    record = pebs.read(unit, PRECISE_RECORDS - 1);
    expect(record.groups == expected && record.common.size == unit->record_size,
           "counter %u: expected groups 0x%lx in %lu bytes, read groups 0x%lx in %lu (%s)",
           setup.counter, expected, unit->record_size, record.groups, record.common.size,
           sampling_describe(unit).text);
    expect(!(expected & PEBS_GPRS) || workload_contains(&workload_plain, record.common.pc),
           "counter %u: expected the workload's RIP in the register group, read 0x%lx (%s)",
           setup.counter, record.common.pc, sampling_describe(unit).text);
}

CASE_FOR(intel_driver, precise, groups, "an adaptive record holds the groups that were asked for")
{
    static const uint64_t choices[] = {0,         PEBS_MEMORY_INFO, PEBS_GPRS,
                                       PEBS_XMMS, PEBS_LBRS,        ALL_GROUPS};
    struct sampling_unit *unit = need_groups(pmu);

    case_rule(sample_layout);
    for (size_t at = 0; at < ARRAY_SIZE(choices); at++)
        check_groups(unit, need_precise_event(unit), choices[at], true);
    check_groups(unit, &unit->instructions, ALL_GROUPS, true);
}

CASE_FOR(intel_driver, precise, basic, "without its adaptive bit, a counter writes basic records")
{
    struct sampling_unit *unit = need_groups(pmu);

    case_rule(sample_layout);
    need_precise_event(unit);
    check_groups(unit, &unit->branches, PEBS_MEMORY_INFO | PEBS_GPRS, false);
    check_groups(unit, &unit->instructions, PEBS_MEMORY_INFO | PEBS_GPRS, false);
}

/* The first entry of the last record's LBR group that is not as expected, or NULL. */
static const struct pebs_lbr_entry *wrong_entry(const struct sampling_unit *unit, uint64_t from,
                                                uint64_t to)
{
    const struct pebs_lbr_entry *entries = pebs.read(unit, PRECISE_RECORDS - 1).lbr;
    static const struct pebs_lbr_entry missing = {UINT64_MAX, UINT64_MAX, 0};

    if (!entries)
        return &missing;
    for (uint32_t age = 0; age < PEBS_LBR_ENTRIES; age++) {
        if (entries[age].from != from || entries[age].to != to)
            return &entries[age];
    }
    return NULL;
}

static void check_lbr_group(struct sampling_unit *unit, const struct recorder *running)
{
    uint32_t last = workload_plain.per_iteration[TALLY_INSTRUCTIONS] - 1;
    uint64_t from = running ? workload_plain.loop + workload_plain.steps[last].offset : 0;
    uint64_t to = running ? workload_plain.loop : 0;
    struct sampling_setup setup = precise_setup(need_precise_event(unit));
    const struct pebs_lbr_entry *wrong;
    bool counted;

    pebs.groups = PEBS_LBRS;
    if (running)
        recorder_start(running);
    counted = expect_records(unit, &setup, cpu_level(), PRECISE_RECORDS);
    if (running)
        recorder_stop(running);
    wrong = counted ? wrong_entry(unit, from, to) : NULL;
    if (wrong)
        case_fail("with the LBR %s: expected 0x%lx to 0x%lx in the LBR group, read 0x%lx to 0x%lx "
                  "(%s)",
                  running ? "on" : "off and empty", from, to, wrong->from, wrong->to,
                  sampling_describe(unit).text);
}

/* A guest that has no LBR must still not find its host's branches there (CVE-2024-26992). */
CASE_FOR(intel_driver, precise, lbr_group, "the LBR group holds our own branches, or none")
{
    struct sampling_unit *unit = need_groups(pmu);
    struct recorder *recorder = open_recorder(pmu);

    case_rule(sample_layout);
    if (!(pebs.offered_groups & PEBS_LBRS))
        case_skip("%s offers no LBR group", unit->description.text);
    if (recorder->driver) {
        recorder_configure(recorder,
                           &(struct branch_filter){.types = NEAR_BRANCHES, .levels = ALL_LEVELS});
        recorder_invalidate(recorder);
    }
    check_lbr_group(unit, NULL);
    if (recorder->driver && recorder->depth >= PEBS_LBR_ENTRIES)
        check_lbr_group(unit, recorder);
}

/* The snapshot's value of the one counter that was asked for. False if it holds others. */
static bool read_snapshot(const struct pebs_record *record, uint64_t *value)
{
    if (!record->snapshot || record->snapshot->general != BIT(pebs.snapshot_counter))
        return false;
    *value = record->snapshot->values[0];
    return true;
}

/* Instructions between the first and the last record: by their snapshots, and by their registers.
 */
static bool compare_snapshots(const struct sampling_unit *unit, uint64_t *counted, uint64_t *run)
{
    struct pebs_record first = pebs.read(unit, 0), last = pebs.read(unit, PRECISE_RECORDS - 1);
    uint64_t before, after;

    if (!read_snapshot(&first, &before) || !read_snapshot(&last, &after) ||
        !workload_contains(&workload_plain, first.common.pc) ||
        !workload_contains(&workload_plain, last.common.pc))
        return false;
    *counted = pmu_distance(unit->pmu, pebs.snapshot_counter, before, after);
    *run = workload_position(&workload_plain, last.common.pc,
                             first.common.loop - last.common.loop + 1, TALLY_INSTRUCTIONS) -
           workload_position(&workload_plain, first.common.pc, 1, TALLY_INSTRUCTIONS);
    return true;
}

CASE_FOR(intel_driver, precise, snapshots, "a record holds another counter's value at that moment")
{
    struct sampling_unit *unit = need_groups(pmu);
    struct sampling_setup setup = precise_setup(need_precise_event(unit));
    const struct pmu_event *instructions = need_event(pmu, EVENT_INSTRUCTIONS);
    uint64_t counted = 0, run = 0;

    case_rule(sample_holds_counters);
    pebs.groups = PEBS_GPRS | PEBS_COUNTERS;
    if (pebs_groups_in_use() != pebs.groups)
        case_skip("%s has no counter snapshots", unit->description.text);
    pebs.snapshot_counter =
        first_of(instructions->counters & unit->branches.counters & ~BIT(setup.counter));
    program_plainly(pmu, pebs.snapshot_counter, instructions);
    for_each_long_attempt(attempt) {
        if (!expect_records(unit, &setup, cpu_level(), PRECISE_RECORDS) ||
            !expect(compare_snapshots(unit, &counted, &run),
                    "expected the workload's registers and a snapshot of counter %u alone, read "
                    "groups 0x%lx (%s)",
                    pebs.snapshot_counter, pebs.read(unit, 0).groups, sampling_describe(unit).text))
            return;
        if (MAX(counted, run) - MIN(counted, run) <= SNAPSHOT_SLACK * PRECISE_RECORDS)
            return;
    }
    case_fail("counter %u: expected %lu instructions between two records' snapshots, read %lu (%s)",
              pebs.snapshot_counter, run, counted, sampling_describe(unit).text);
}
