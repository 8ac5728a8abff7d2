#include "pmu/naming.h"

#include "lib/string.h"

#define INTEL_FIXED_COUNTER(number) BIT(32 + (number))
#define INTEL_ANY_THREAD BIT(21)
#define ARM_PMUV3P1 4
#define ARM_NARROW_EVENT_BITS 10

static const enum event_meaning meanings[EVENTS_GENERICS] = {
    [EVENTS_NOT_GENERIC] = EVENT_OTHER,
    [EVENTS_CYCLES] = EVENT_CYCLES,
    [EVENTS_INSTRUCTIONS] = EVENT_INSTRUCTIONS,
    [EVENTS_BRANCHES] = EVENT_BRANCHES,
    [EVENTS_BRANCH_MISSES] = EVENT_BRANCH_MISSES,
    [EVENTS_CACHE_REFERENCES] = EVENT_CACHE_REFERENCES,
    [EVENTS_CACHE_MISSES] = EVENT_CACHE_MISSES,
    [EVENTS_REF_CYCLES] = EVENT_REF_CYCLES,
};

static enum events_vendor vendor_of(const struct pmu_driver *driver)
{
    return driver->family == FAMILY_INTEL   ? EVENTS_INTEL
           : driver->family == FAMILY_AMD   ? EVENTS_AMD
           : driver->family == FAMILY_ARM   ? EVENTS_ARM
           : driver->family == FAMILY_APPLE ? EVENTS_APPLE
                                            : EVENTS_RISCV;
}

struct events_pmu pmu_naming(const struct pmu *pmu, uint32_t levels)
{
    struct events_pmu naming = events_default_pmu(vendor_of(pmu->driver));

    format(naming.name, sizeof(naming.name), "%s", pmu->name);
    format(naming.cpu_id, sizeof(naming.cpu_id), "%s", pmu->model.id);
    naming.hybrid_id = pmu->model.hybrid_id;
    naming.general_counters = count_bits(pmu_counters_of_kind(pmu, COUNTER_GENERAL));
    if (!(levels & level_bit(LEVEL_HYP)))
        naming.modifiers &= ~(uint32_t)EVENTS_HYPERVISOR;
    /* Host-only needs no filter where no guest runs. */
    if (!(pmu->features & PMU_SIDE_FILTER))
        naming.modifiers &= ~(uint32_t)EVENTS_GUEST;
    for (enum events_generic generic = EVENTS_CYCLES; generic < EVENTS_GENERICS; generic++) {
        if (!pmu->events[meanings[generic]].counters)
            naming.missing_generics |= UINT32_C(1) << generic;
    }
    return naming;
}

static const struct pmu_event *known_event(const struct pmu *pmu, uint64_t config, uint64_t fixed)
{
    for (const struct pmu_event *known = pmu->events; known < pmu->events + EVENT_OTHER; known++) {
        if (fixed ? known->counters & fixed : known->counters && known->config == config)
            return known;
    }
    return NULL;
}

static struct pmu_event fixed_event(const struct pmu *pmu, const struct events_match *match)
{
    uint64_t fixed = INTEL_FIXED_COUNTER(match->fixed_counter) & pmu->present;
    struct pmu_event event = {
        .meaning = EVENT_OTHER, .config = match->ways[0].config, .counters = fixed};
    const struct pmu_event *known = known_event(pmu, match->general_config, fixed);

    if (match->general_config) {
        event.config = match->general_config;
        event.counters |= pmu_counters_of_kind(pmu, COUNTER_GENERAL);
    }
    if (known && !(event.config & INTEL_ANY_THREAD))
        event.meaning = known->meaning;
    return event;
}

struct pmu_event pmu_event_of_match(const struct pmu *pmu, const struct events_match *match,
                                    uint32_t way)
{
    if (match->generic)
        return pmu->events[meanings[match->generic]];
    if (match->fixed_counter != EVENTS_NOT_FIXED)
        return fixed_event(pmu, match);

    struct pmu_event event = {
        .meaning = EVENT_OTHER,
        .config = match->ways[way].config,
        .counters = match->counters & pmu_counters_of_kind(pmu, COUNTER_GENERAL),
        .extra_register = match->ways[way].msr,
        .extra_value = match->msr_value,
    };
    /* The SBI numbers its generic events apart from the core's own selectors. */
    const struct pmu_event *known =
        match->pmu->vendor == EVENTS_RISCV ? NULL : known_event(pmu, event.config, 0);

    if (known) {
        event.meaning = known->meaning;
        /* A selector that the driver knows stays on the counters that the driver gives it. */
        event.counters = event.counters & known->counters ?: known->counters & match->counters;
    }
    /* The upper bits would be dropped, and another event counted. */
    if (match->pmu->vendor == EVENTS_ARM && pmu->version < ARM_PMUV3P1 &&
        event.config >> ARM_NARROW_EVENT_BITS)
        event.counters = 0;
    return event;
}
