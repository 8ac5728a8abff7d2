#include "pmu/intel/pebs.h"

struct pebs_state pebs;

void pebs_run(struct sampling_unit *unit, const struct work *work)
{
    uint64_t snapshot = pebs_groups_in_use() & PEBS_COUNTERS ? BIT(pebs.snapshot_counter) : 0;
    struct gate gate;

    pmu_gate(unit->pmu, BIT(unit->setup.counter) | snapshot, &gate);
    window_run(&gate, work);
}

struct sampling_record pebs_read(const struct sampling_unit *unit, uint32_t number)
{
    return pebs.read(unit, number).common;
}
