/* An adaptive record holds the groups that were asked for, and only those. */
#include "pmu/intel/pebs.h"
#include "tests/support/recording.h"
#include "tests/support/sampling.h"

#define LBR_ENTRIES 8
#define LBR_GROUP (PEBS_LBRS | PEBS_LBR_ENTRIES(LBR_ENTRIES))
#define ALL_GROUPS (PEBS_MEMORY_INFO | PEBS_GPRS | PEBS_XMMS | LBR_GROUP)

static struct sampling_unit *need_groups(struct pmu *pmu)
{
    struct sampling_unit *unit = need_sampling(pmu);

    if (!pebs.has_groups)
        case_skip("PEBS format %u has no adaptive groups here", pebs.format);
    return unit;
}

static bool in_workload(uint64_t address)
{
    return address >= workload_plain.loop && address < workload_plain.end;
}

static void check_groups(struct sampling_unit *unit, const struct pmu_event *event, uint64_t groups,
                         bool adaptive)
{
    struct sampling_setup setup = precise_setup(event);
    uint64_t expected = adaptive ? groups : 0;
    struct pebs_record record;

    pebs.groups = groups;
    pebs.adaptive = adaptive;
    if (!event->counters || !expect_records(unit, &setup, cpu_level(), PRECISE_RECORDS))
        return;
    record = pebs_record(unit, PRECISE_RECORDS - 1);
    expect(record.groups == expected && record.common.size == unit->record_size,
           "counter %u: expected groups 0x%lx in %lu bytes, read groups 0x%lx in %lu (%s)",
           setup.counter, expected, unit->record_size, record.groups, record.common.size,
           sampling_describe(unit).text);
    expect(!(expected & PEBS_GPRS) || in_workload(record.common.pc),
           "counter %u: expected the workload's RIP in the register group, read 0x%lx (%s)",
           setup.counter, record.common.pc, sampling_describe(unit).text);
}

CASE_FOR(intel_driver, precise, groups, "an adaptive record holds the groups that were asked for")
{
    static const uint64_t choices[] = {0,         PEBS_MEMORY_INFO, PEBS_GPRS,
                                       PEBS_XMMS, LBR_GROUP,        ALL_GROUPS};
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
    const struct pebs_lbr_entry *entries = pebs_record(unit, PRECISE_RECORDS - 1).lbr;

    for (uint32_t age = 0; age < LBR_ENTRIES; age++) {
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

    pebs.groups = LBR_GROUP;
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
    if (recorder->driver) {
        recorder_configure(recorder,
                           &(struct branch_filter){.types = NEAR_BRANCHES, .levels = ALL_LEVELS});
        recorder_invalidate(recorder);
    }
    check_lbr_group(unit, NULL);
    if (recorder->driver && recorder->depth >= LBR_ENTRIES)
        check_lbr_group(unit, recorder);
}
