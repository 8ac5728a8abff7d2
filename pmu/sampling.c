#include "pmu/sampling.h"

#include "lib/string.h"

#define UNTOUCHED 0x5a

extern const struct sampling_driver *const sampling_drivers_start[], *const sampling_drivers_end[];

bool sampling_probe(struct sampling_unit *unit, struct pmu *pmu)
{
    struct sampling_unit none = {
        .pmu = pmu, .description = phrase("%.80s has no precise sampling", pmu->description)};

    for (const struct sampling_driver *const *driver = sampling_drivers_start;
         driver < sampling_drivers_end; driver++) {
        *unit = (struct sampling_unit){
            .pmu = pmu, .driver = *driver, .most_records = SAMPLING_MAX_RECORDS};
        if ((*driver)->probe(unit))
            return true;
        if (unit->description.text[0]) {
            none.description = unit->description;
            none.withheld = unit->withheld;
        }
    }
    *unit = none;
    return false;
}

void sampling_program(struct sampling_unit *unit, const struct sampling_setup *setup)
{
    unit->setup = *setup;
    unit->driver->program(unit);
    unit->driver->rearm(unit, setup->period);
}

uint8_t *sampling_buffer(void)
{
    static uint8_t *buffer;

    if (!buffer)
        buffer = pool_take_raw(&machine.pool, SAMPLING_BUFFER_SIZE, SAMPLING_BUFFER_SIZE);
    return buffer;
}

void sampling_buffer_wipe(uint64_t from, uint64_t to)
{
    memset(sampling_buffer() + from, UNTOUCHED, to - from);
}

bool sampling_buffer_is_untouched(uint64_t from, uint64_t to)
{
    const volatile uint8_t *buffer = sampling_buffer();

    while (from < to && buffer[from] == UNTOUCHED)
        from++;
    return from >= to;
}
