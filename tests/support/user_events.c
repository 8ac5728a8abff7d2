#include "tests/support/user_events.h"

#include "lib/glob.h"
#include "lib/string.h"
#include "tests/framework/results.h"
#include "tests/framework/settings.h"
#include "tests/support/scheduler.h"

#define MOST_PMU_TYPES 16

static const struct events_catalog *catalog;

/* One entry in each for every kind of PMU. */
static struct events_pmu namings[MOST_PMU_TYPES];
static struct pmu_type {
    const struct pmu *pmu;
    struct user_event *events;
    uint32_t count, capacity;
} types[MOST_PMU_TYPES];
static uint32_t type_count;

/* The state of resolving one event= option. */
struct resolution {
    uint32_t first_group;
    uint32_t last_group;
    struct events_match latest; /* the event whose PMUs are being reported */
    bool latest_is_counted;
};

void user_events_use(const struct events_catalog *loaded)
{
    catalog = loaded;
}

static struct pmu_type *type_of(const struct pmu *pmu)
{
    for (struct pmu_type *type = types; type < types + type_count; type++) {
        if (!strcmp(type->pmu->name, pmu->name) && type->pmu->present == pmu->present &&
            !strcmp(type->pmu->model.id, pmu->model.id) &&
            type->pmu->model.hybrid_id == pmu->model.hybrid_id)
            return type;
    }
    return NULL;
}

void user_events_enrol(const struct pmu *pmu)
{
    if (!settings.events.count || type_of(pmu) || type_count == MOST_PMU_TYPES)
        return;
    namings[type_count] = pmu_naming(pmu, cpu_levels());
    types[type_count++] = (struct pmu_type){.pmu = pmu};
}

static uint32_t levels_of(uint32_t modifiers)
{
    uint32_t levels = (modifiers & EVENTS_USER ? level_bit(LEVEL_USER) : 0) |
                      (modifiers & EVENTS_KERNEL ? level_bit(LEVEL_KERNEL) : 0) |
                      (modifiers & EVENTS_HYPERVISOR ? level_bit(LEVEL_HYP) : 0);

    return levels ? levels : ALL_LEVELS;
}

static enum pmu_side side_of(const struct pmu *pmu, uint32_t modifiers)
{
    uint32_t sides = modifiers & (EVENTS_GUEST | EVENTS_HOST);

    if (!(pmu->features & PMU_SIDE_FILTER))
        return SIDE_BOTH;
    return sides == EVENTS_GUEST ? SIDE_GUEST : sides == EVENTS_HOST ? SIDE_HOST : SIDE_BOTH;
}

static struct user_event event_of(const struct pmu *pmu, const struct events_match *match)
{
    struct user_event chosen = {
        .event = pmu_event_of_match(pmu, match, 0),
        .levels = levels_of(match->modifiers),
        .side = side_of(pmu, match->modifiers),
        .precise = match->precision > 0,
        .precise_only = match->precise_only,
        .alone = match->taken_alone,
        .spare_way_count = match->way_count - 1,
    };

    if (~chosen.levels & cpu_levels())
        chosen.event.counters &= ~pmu->no_filter;
    for (uint32_t way = 1; way < match->way_count; way++)
        chosen.spare_ways[way - 1] = match->ways[way];
    return chosen;
}

static void note_meaning(const struct events_match *match, const struct pmu_event *event)
{
    struct phrase extra = {""};

    if (match->msr_term)
        extra = phrase(" %s=0x%lx", match->msr_term, match->msr_value);
    run_note("event %s on %s: config=0x%lx%s counters=0x%lx source=%s", match->spec,
             match->pmu->name, event->config, extra.text, event->counters,
             match->file      ? match->file
             : match->generic ? "generic"
                              : "raw");
    if (match->precise_only)
        run_note("event %s is documented for precise sampling only", match->spec);
    if (match->period)
        run_note("event %s: period= counts only as an option of its own", match->spec);
}

static void finish_latest(const struct resolution *resolution)
{
    if (resolution->latest.pmu && !resolution->latest_is_counted)
        run_refuse("event=%s: no counter of this machine can count it", resolution->latest.spec);
}

/* The pool frees nothing, so the list doubles. NULL without memory. */
static struct user_event *add_event(struct pmu_type *type, const struct user_event *event,
                                    const char *spec)
{
    char *name = pool_take(&machine.pool, strlen(spec) + 1, 1);

    if (name && type->count == type->capacity) {
        uint32_t capacity = 2 * type->capacity + 16;
        struct user_event *events = pool_take(&machine.pool, capacity * sizeof(*events), 8);

        if (events) {
            type->events = memcpy(events, type->events, type->count * sizeof(*events));
            type->capacity = capacity;
        }
    }
    if (!name || type->count == type->capacity) {
        if (!run_totals.refused)
            run_refuse("event=%s: no memory for more than %u events", spec, type->count);
        return NULL;
    }
    type->events[type->count] = *event;
    type->events[type->count].event.name = memcpy(name, spec, strlen(spec));
    return &type->events[type->count++];
}

static void take_match(void *context, const struct events_match *match)
{
    struct resolution *resolution = context;
    struct pmu_type *type = &types[match->pmu - namings];
    struct user_event chosen = event_of(type->pmu, match);

    if (strcmp(match->spec, resolution->latest.spec) != 0) {
        finish_latest(resolution);
        resolution->latest = *match;
        resolution->latest_is_counted = false;
    }
    if (!chosen.event.counters) {
        run_note("event %s: skipping %s: it has no counter for it", match->spec, match->pmu->name);
        return;
    }
    resolution->latest_is_counted = true;
    chosen.group = match->group ? resolution->first_group + match->group : 0;
    resolution->last_group = MAX(resolution->last_group, chosen.group);
    if (add_event(type, &chosen, match->spec))
        note_meaning(match, &chosen.event);
}

static void take_warning(void *context, const char *text)
{
    (void)context;
    run_note("event %s", text);
}

static void check_groups(const struct pmu_type *type)
{
    for (uint32_t first = 0, size; first < type->count; first += size) {
        const struct user_event *group = &type->events[first];

        for (size = 1; first + size < type->count && group->group; size++) {
            if (group[size].group != group->group)
                break;
        }
        if (!scheduler_fits(type->pmu, group, size))
            run_refuse("the group of %u events that starts with %s does not fit the counters of %s",
                       size, group->event.name, type->pmu->name);
    }
}

static void keep_match(void *kept, const struct events_match *match)
{
    *(struct events_match *)kept = *match;
}

static void ignore_warning(void *context, const char *text)
{
    (void)context;
    (void)text;
}

struct file_walk {
    const struct pmu *pmu;
    struct events_pmu naming;
    struct phrase pattern;
    const char *modifiers;
    file_event_visitor *visit;
    void *context;
};

static void visit_name(void *context, const char *name)
{
    const struct file_walk *walk = context;
    struct events_match match;
    struct events_listener listener = {keep_match, ignore_warning, &match};
    struct events_message error;
    struct user_event event;
    char spec[EVENTS_NAME_SIZE];

    if (!glob_match(walk->pattern.text, name))
        return;
    format(spec, sizeof(spec), "%s%s", name, walk->modifiers);
    if (!events_resolve(catalog, &walk->naming, 1, spec, &listener, &error)) {
        walk->visit(walk->context, spec, NULL, error.text);
        return;
    }
    event = event_of(walk->pmu, &match);
    event.event.name = spec;
    walk->visit(walk->context, spec, event.event.counters ? &event : NULL,
                "no counter of this PMU can count it");
}

void file_events_visit(const struct pmu *pmu, const char *glob, file_event_visitor *visit,
                       void *context)
{
    size_t length = span_find(span_of(glob), ':');
    struct file_walk walk = {pmu,
                             pmu_naming(pmu, cpu_levels()),
                             phrase("%.*s", (int)length, glob),
                             glob + length,
                             visit,
                             context};

    if (catalog)
        events_each_name(catalog, visit_name, &walk);
}

/* What a glob matches and the PMU cannot count is left out, since nobody named it. */
static void take_globbed(void *type, const char *name, const struct user_event *event,
                         const char *refusal)
{
    (void)refusal;
    if (event)
        add_event(type, event, name);
}

static void resolve_glob(const char *glob)
{
    uint32_t found = 0;

    for (struct pmu_type *type = types; type < types + type_count; type++) {
        uint32_t before = type->count;

        file_events_visit(type->pmu, glob, take_globbed, type);
        run_note("event %s on %s: %u events", glob, type->pmu->name, type->count - before);
        found += type->count - before;
    }
    if (!found)
        run_refuse("event=%s matches no event that events= loaded and this machine can count",
                   glob);
}

bool user_event_is_glob(const char *spec)
{
    return strchr(spec, '*') || strchr(spec, '?');
}

void user_events_check(void)
{
    uint32_t groups = 0;

    for (uint32_t at = 0; at < settings.events.count && type_count; at++) {
        struct resolution resolution = {.first_group = groups, .last_group = groups};
        struct events_listener listener = {take_match, take_warning, &resolution};
        struct events_message error;

        if (user_event_is_glob(settings.events.items[at]))
            resolve_glob(settings.events.items[at]);
        else if (!events_resolve(catalog, namings, type_count, settings.events.items[at], &listener,
                                 &error))
            run_refuse("option 'event': %s", error.text);
        finish_latest(&resolution);
        groups = resolution.last_group;
    }
    for (uint32_t at = 0; at < type_count; at++)
        check_groups(&types[at]);
}

uint32_t user_event_count(const struct pmu *pmu)
{
    const struct pmu_type *type = type_of(pmu);

    return type ? type->count : 0;
}

bool user_event_has_its_own_case(const struct pmu *pmu, const struct pmu_event *event,
                                 enum event_meaning last)
{
    for (uint32_t meaning = 0; meaning <= last; meaning++) {
        if (!strcmp(fold_name(event->name).text, pmu->events[meaning].name))
            return true;
    }
    return false;
}

bool user_event_get(const struct pmu *pmu, uint32_t index, struct user_event *result)
{
    const struct pmu_type *type = type_of(pmu);

    if (!type || index >= type->count)
        return false;
    *result = type->events[index];
    return true;
}

bool user_event_from_terms(const struct pmu *pmu, const char *terms, struct pmu_event *result)
{
    struct events_pmu naming = pmu_naming(pmu, cpu_levels());
    struct events_match match;
    struct events_listener listener = {keep_match, take_warning, &match};
    struct events_message error;

    if (!events_resolve(catalog, &naming, 1, phrase("cpu/%s/", terms).text, &listener, &error) ||
        match.fixed_counter != EVENTS_NOT_FIXED || !pmu_event_of_match(pmu, &match, 0).counters)
        return false;
    *result = (struct pmu_event){.name = "raw",
                                 .meaning = EVENT_OTHER,
                                 .config = match.ways[0].config,
                                 .counters = pmu_counters_of_kind(pmu, COUNTER_GENERAL)};
    return true;
}
