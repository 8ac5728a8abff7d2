#include "pmu/sampling.h"

extern const struct sampling_driver *const sampling_drivers_start[], *const sampling_drivers_end[];

bool sampling_probe(struct sampling_unit *unit, struct pmu *pmu)
{
    struct phrase why_not = phrase("%.80s has no precise sampling", pmu->description);

    for (const struct sampling_driver *const *driver = sampling_drivers_start;
         driver < sampling_drivers_end; driver++) {
        *unit = (struct sampling_unit){.pmu = pmu, .driver = *driver};
        if ((*driver)->probe(unit))
            return true;
        if (unit->description.text[0])
            why_not = unit->description;
    }
    *unit = (struct sampling_unit){.pmu = pmu, .description = why_not};
    return false;
}

void sampling_program(struct sampling_unit *unit, const struct sampling_setup *setup)
{
    unit->setup = *setup;
    unit->driver->program(unit);
    unit->driver->rearm(unit, setup->period);
}

uint32_t sampling_count(const struct sampling_unit *unit)
{
    return (uint32_t)MIN(unit->driver->bytes(unit) / unit->record_size, SAMPLING_MAX_RECORDS + 1);
}
