#include "pmu/events/catalog.h"

#define CHUNK_SIZE (256U << 10)

struct events_catalog *events_create(const struct events_memory *memory)
{
    struct events_catalog *catalog = memory->allocate(memory->context, sizeof(*catalog));

    if (!catalog)
        return NULL;
    __builtin_memset(catalog, 0, sizeof(*catalog));
    catalog->memory = *memory;
    catalog->scopes_end = &catalog->scopes;
    catalog->definitions_end = &catalog->definitions;
    return catalog;
}

void *catalog_allocate(struct events_catalog *catalog, size_t size)
{
    size = (size + 7) & ~(size_t)7;
    if (size > catalog->spare_size) {
        size_t chunk_size = size > CHUNK_SIZE ? size : CHUNK_SIZE;
        char *chunk = catalog->memory.allocate(catalog->memory.context, chunk_size);

        if (!chunk) {
            catalog->out_of_memory = true;
            return NULL;
        }
        catalog->spare = chunk;
        catalog->spare_size = chunk_size;
    }
    catalog->spare += size;
    catalog->spare_size -= size;
    return catalog->spare - size;
}

char *catalog_copy(struct events_catalog *catalog, struct span text)
{
    char *copy = catalog_allocate(catalog, text.length + 1);

    if (copy)
        span_copy(copy, text.length + 1, text);
    return copy;
}

struct events_scope *catalog_add_scope(struct events_catalog *catalog, const char *path)
{
    const char *copy = catalog_copy(catalog, span_of(path));
    struct events_scope *scope = catalog_allocate(catalog, sizeof(*scope));

    if (!copy || !scope)
        return NULL;
    *scope = (struct events_scope){.path = copy, .vendors = ALL_VENDORS};
    *catalog->scopes_end = scope;
    catalog->scopes_end = &scope->next;
    return scope;
}

void catalog_add_rule(struct events_catalog *catalog, struct events_scope *scope,
                      struct cpu_rule rule)
{
    struct cpu_rule *copy = catalog_allocate(catalog, sizeof(*copy));

    if (!copy)
        return;
    *copy = rule;
    copy->next = scope->rules;
    scope->rules = copy;
}

/* FNV-1a */
static uint32_t bucket_of(struct span name)
{
    uint32_t hash = 2166136261U;

    for (size_t i = 0; i < name.length; i++)
        hash = (hash ^ (uint8_t)lower_case(name.start[i])) * 16777619U;
    return hash % CATALOG_BUCKETS;
}

void catalog_add(struct events_catalog *catalog, const struct definition *definition)
{
    struct definition *copy = catalog_allocate(catalog, sizeof(*copy));

    if (!copy || catalog->out_of_memory)
        return;

    struct definition **bucket = &catalog->buckets[bucket_of(span_of(definition->name))];

    *copy = *definition;
    copy->next_in_bucket = *bucket;
    *bucket = copy;
    *catalog->definitions_end = copy;
    catalog->definitions_end = &copy->next;
}

const struct definition *catalog_find(const struct events_catalog *catalog, struct span name,
                                      const struct definition *previous)
{
    const struct definition *found =
        previous ? previous->next_in_bucket : catalog->buckets[bucket_of(name)];

    while (found && !span_is(name, found->name))
        found = found->next_in_bucket;
    return found;
}

const struct definition *catalog_follow(const struct events_catalog *catalog,
                                        const struct definition *definition)
{
    struct span name = span_of(definition->reference);
    const struct definition *target = NULL;

    for (const struct definition *other = catalog_find(catalog, name, NULL); other;
         other = catalog_find(catalog, name, other)) {
        if (other->reference || !(other->scope->vendors & definition->scope->vendors))
            continue;
        if (other->scope->only_for_references)
            return other;
        /* Another CPU's event of the same name is no standard. */
        if (!target && (!other->scope->rules || other->scope == definition->scope))
            target = other;
    }
    return target;
}

static bool is_listed(const struct events_catalog *catalog, const struct definition *definition)
{
    const struct definition *target =
        definition->reference ? catalog_follow(catalog, definition) : NULL;

    return !definition->is_metric && !definition->scope->only_for_references &&
           !(target && target->is_metric);
}

void events_each_name(const struct events_catalog *catalog,
                      void (*visit)(void *context, const char *name), void *context)
{
    for (const struct definition *each = catalog->definitions; each; each = each->next) {
        struct span name = span_of(each->name);
        const struct definition *earlier = catalog_find(catalog, name, each);

        if (!is_listed(catalog, each))
            continue;
        while (earlier && !is_listed(catalog, earlier))
            earlier = catalog_find(catalog, name, earlier);
        if (!earlier)
            visit(context, each->name);
    }
}

const char *events_load_note(const struct events_catalog *catalog)
{
    return catalog->note.text[0] ? catalog->note.text : NULL;
}

bool catalog_decode(struct events_catalog *catalog, const char *path, struct span *text,
                    struct events_message *error)
{
    if (text->length > EVENTS_FILE_LIMIT)
        return events_fail(error, "%s is larger than the limit of 64 MB", path);
    if (text->length + 2 > catalog->decoded_size) {
        size_t size = MAX(text->length + 2, MIN(2 * catalog->decoded_size, EVENTS_FILE_LIMIT));
        char *decoded = catalog_allocate(catalog, size);

        if (!decoded)
            return events_fail(error, "out of memory while reading %s", path);
        catalog->decoded = decoded;
        catalog->decoded_size = size;
    }
    *text =
        (struct span){catalog->decoded, text_decode(text->start, text->length, catalog->decoded)};
    return true;
}
