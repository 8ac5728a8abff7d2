/* What firmware left behind. State that the architecture leaves UNKNOWN is only a note. */
#include "pmu/recorder.h"
#include "tests/framework/case.h"

SUITE(firmware, 140);

static void check_running(struct pmu *pmu, void *unused)
{
    (void)unused;
    for_each_bit(counter, pmu->present & ~pmu->free_running)
        expect(!(pmu->running_at_entry & BIT(counter)),
               "counter %u: expected %s to be stopped at entry, but it was advancing. Firmware "
               "is the likely cause: it should stop its counters before it starts a boot "
               "loader; look for a setting that uses them, such as power monitoring",
               counter, pmu->counters[counter].name);
}

CASE_WITH(NULL, CASE_ONCE | CASE_NEEDS_NO_COUNTS, firmware, running,
          "no counter is advancing when firmware hands over")
{
    case_rule(firmware_leaves_counters_stopped);
    case_on_every_cpu(check_running, NULL);
}

CASE_WITH(NULL, CASE_NEEDS_NO_COUNTS | CASE_ONLY_REPORTS | CASE_NEEDS_FIRMWARE, firmware, records,
          "how many branch records firmware left behind")
{
    static struct recorder recorder;

    if (!recorder_open(&recorder, pmu))
        case_skip("%s", recorder.description);
    recorder_close(&recorder);
    case_measure(recorder.records_at_entry, "records", "firmware.stale_records");
    if (recorder.records_at_entry)
        case_note("the branch recorder held %u records at entry; firmware should invalidate them "
                  "if they can show its own addresses",
                  recorder.records_at_entry);
}
