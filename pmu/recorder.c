#include "pmu/recorder.h"

#include "arch/fault.h"
#include "lib/string.h"

/* Canonical with 48-bit addresses and wider ones. */
#define HIGH_HALF UINT64_C(0xffff800000000000)

extern const struct recorder_driver *const recorder_drivers_start[], *const recorder_drivers_end[];

static const struct recorder_driver *find_driver(struct recorder *recorder)
{
    for (const struct recorder_driver *const *at = recorder_drivers_start;
         at < recorder_drivers_end; at++) {
        if ((*at)->probe(recorder))
            return *at;
        if (recorder->description[0])
            return NULL;
    }
    format(recorder->description, sizeof(recorder->description),
           "pmutest has no driver for one on this kind of CPU");
    return NULL;
}

bool recorder_open(struct recorder *recorder, struct pmu *pmu)
{
    struct fault fault;

    memset(recorder, 0, sizeof(*recorder));
    recorder->pmu = pmu;
    recorder->high_half = HIGH_HALF;
    recorder->driver = find_driver(recorder);
    if (recorder->driver) {
        recorder->driver->save(recorder);
        recorder_read(recorder, &recorder->saved_stack);
        if (!pmu->recorder_seen)
            pmu->records_at_entry = recorder->saved_stack.count;
        pmu->recorder_seen = true;
        recorder->records_at_entry = pmu->records_at_entry;
    }
    if (access_faulted(&fault)) {
        if (recorder->driver)
            recorder->driver->restore(recorder);
        access_faulted(NULL);
        format_append(recorder->description, sizeof(recorder->description),
                      " is advertised, but %s", fault_describe(&fault).text);
        recorder->driver = NULL;
        recorder->broken = true;
    }
    return recorder->driver != NULL;
}

void recorder_close(struct recorder *recorder)
{
    if (!recorder->driver)
        return;
    recorder_configure(recorder, &(struct branch_filter){.types = ALL_BRANCHES});
    recorder->driver->restore(recorder);
    recorder->driver = NULL;
}

void recorder_configure(struct recorder *recorder, const struct branch_filter *filter)
{
    recorder->driver->configure(recorder, filter);
}

void recorder_start(const struct recorder *recorder)
{
    recorder->driver->write_toggle(recorder, recorder->toggle.open);
}

void recorder_stop(const struct recorder *recorder)
{
    recorder->driver->write_toggle(recorder, recorder->toggle.close);
}

void recorder_read(const struct recorder *recorder, struct branch_stack *stack)
{
    stack->count = stack->discarded = 0;
    recorder->driver->read(recorder, stack);
    for (uint32_t at = 0; at < stack->count / 2; at++) {
        struct branch_record newer = stack->records[at];

        stack->records[at] = stack->records[stack->count - 1 - at];
        stack->records[stack->count - 1 - at] = newer;
    }
}

void recorder_invalidate(const struct recorder *recorder)
{
    if (recorder->features & RECORDER_WRITABLE)
        recorder->driver->invalidate(recorder);
}

void recorder_load(const struct recorder *recorder, const struct branch_stack *stack)
{
    if (!(recorder->features & RECORDER_WRITABLE))
        return;
    recorder->driver->invalidate(recorder);
    recorder->driver->load(recorder, stack);
}

struct branch_record *branch_stack_add(struct branch_stack *stack, uint64_t source, uint64_t target)
{
    struct branch_record *record = &stack->records[stack->count++];

    *record = (struct branch_record){
        .source = source, .target = target, .types = ALL_BRANCHES, .target_levels = ALL_LEVELS};
    return record;
}
