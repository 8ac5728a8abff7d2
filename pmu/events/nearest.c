/* Suggestions for a name that is not known. */
#include "pmu/events/selector.h"

#define SUGGESTIONS 3

struct search {
    struct span wanted;
    const char *names[SUGGESTIONS];
    uint32_t distances[SUGGESTIONS];
};

static void consider(struct search *search, const char *name)
{
    uint32_t distance = edit_distance(search->wanted, span_of(name));

    /* Part of a name is as good a clue as a slip of two or three letters. */
    if (search->wanted.length >= 3 && span_contains(span_of(name), search->wanted))
        distance = MIN(distance, 2 + distance / 16);
    if (distance > 2 + search->wanted.length / 2)
        return;
    for (size_t i = 0; i < SUGGESTIONS; i++)
        if (search->names[i] && span_is(span_of(name), search->names[i]))
            return;
    for (size_t i = SUGGESTIONS; i-- && (!search->names[i] || distance < search->distances[i]);) {
        if (i + 1 < SUGGESTIONS) {
            search->names[i + 1] = search->names[i];
            search->distances[i + 1] = search->distances[i];
        }
        search->names[i] = name;
        search->distances[i] = distance;
    }
}

void events_append_nearest(const struct events_catalog *catalog, struct pmu_list pmus,
                           struct span name, struct events_message *message)
{
    struct search search = {.wanted = name};

    for (enum events_generic generic = EVENTS_CYCLES; generic < EVENTS_GENERICS; generic++)
        consider(&search, events_generic_name(generic));
    for (const struct definition *each = catalog->definitions; each; each = each->next) {
        bool is_usable = false;

        for (size_t i = 0; i < pmus.count && !is_usable && !each->unit && !each->refusal; i++)
            is_usable = events_fit(each, &pmus.pmus[i], pmus) > 0;
        if (is_usable)
            consider(&search, each->name);
    }
    for (size_t i = 0; i < SUGGESTIONS && search.names[i]; i++)
        events_append(message, "%s%s", i ? ", " : "; nearest: ", search.names[i]);
}
