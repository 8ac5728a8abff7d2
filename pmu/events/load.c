/* Which files a path means: itself, a folder's, or those that a mapfile gives for the machine. */
#include "pmu/events/cpu_id.h"
#include "pmu/events/mapfile.h"

#define MAPFILE_NAME "mapfile.csv"
#define MAPFILE_LIMIT (1U << 20)
#define DEEPEST_FOLDER 3

struct loader {
    struct events_catalog *catalog;
    const struct events_files *files;
    const struct events_machine *machine;
    struct events_message *error;
    uint32_t count; /* events read, and mapfiles consulted */
};

struct folder_entry {
    struct folder_entry *next;
    const char *path;
};

struct listing {
    struct loader *loader;
    const char *folder;
    struct folder_entry *entries;
};

/* An allocation that failed gives "", which names no file; the load then fails as a whole. */
static const char *join(struct loader *loader, struct span folder, struct span name)
{
    size_t slash = folder.length && !span_ends_with(folder, "/");
    size_t size = folder.length + slash + name.length + 1;
    char *path = catalog_allocate(loader->catalog, size);

    if (!path)
        return "";
    span_copy(path, size, folder);
    path[folder.length] = '/';
    span_copy(path + folder.length + slash, name.length + 1, name);
    return path;
}

static struct span folder_of(struct span path)
{
    size_t slash = span_find_last(path, '/');

    return slash == path.length ? span_of(".") : (struct span){path.start, slash ? slash : 1};
}

static struct span last_part(struct span path)
{
    size_t slash = span_find_last(path, '/');

    return slash == path.length ? path : span_from(path, slash + 1);
}

static enum events_path_kind kind_of(const struct loader *loader, const char *path)
{
    return loader->files->kind(loader->files->context, path);
}

static int compare_paths(const char *left, const char *right)
{
    while (*left && *left == *right) {
        left++;
        right++;
    }
    return (uint8_t)*left - (uint8_t)*right;
}

/* Sorted, so that no result depends on the file system's order. */
static void add_to_listing(void *visitor, const char *name)
{
    struct listing *listing = visitor;
    struct folder_entry **place = &listing->entries;
    struct folder_entry *entry = catalog_allocate(listing->loader->catalog, sizeof(*entry));

    if (!entry || name[0] == '.')
        return;
    entry->path = join(listing->loader, span_of(listing->folder), span_of(name));
    while (*place && compare_paths((*place)->path, entry->path) < 0)
        place = &(*place)->next;
    entry->next = *place;
    *place = entry;
}

static bool list_folder(struct loader *loader, const char *folder, struct folder_entry **entries)
{
    struct listing listing = {loader, folder, NULL};
    const char *problem =
        loader->files->list(loader->files->context, folder, add_to_listing, &listing);

    *entries = listing.entries;
    return !problem || events_fail(loader->error, "cannot list %s: %s", folder, problem);
}

static bool read_text(struct loader *loader, const char *path, struct span *text)
{
    const char *problem =
        loader->files->read(loader->files->context, path, &text->start, &text->length);

    if (problem)
        return events_fail(loader->error, "cannot read %s: %s", path, problem);
    return catalog_decode(loader->catalog, path, text, loader->error);
}

static bool is_json_file(const struct loader *loader, const char *path)
{
    return span_ends_with(span_of(path), ".json") && kind_of(loader, path) == EVENTS_PATH_FILE;
}

static bool read_into(struct loader *loader, struct events_scope *scope, const char *path)
{
    struct span text;

    return scope && read_text(loader, path, &text) &&
           catalog_read_json(loader->catalog, scope, path, text, &loader->count, loader->error);
}

static bool read_folder_into(struct loader *loader, struct events_scope *scope, const char *folder)
{
    struct folder_entry *entry;

    if (!list_folder(loader, folder, &entry))
        return false;
    for (; entry; entry = entry->next)
        if (is_json_file(loader, entry->path) && !read_into(loader, scope, entry->path))
            return false;
    return true;
}

static struct events_scope *find_scope(const struct loader *loader, const char *path)
{
    struct events_scope *scope = loader->catalog->scopes;

    while (scope && compare_paths(scope->path, path) != 0)
        scope = scope->next;
    return scope;
}

/* Linux keeps what ArchStdEvent refers to at the architecture's root, above the CPU's folder. */
static bool load_standard_events(struct loader *loader, struct events_scope *user,
                                 struct span folder)
{
    static const struct {
        const char *name;
        enum events_vendor vendor;
        bool is_architectural;
    } standards[] = {
        {"common-and-microarch.json", EVENTS_ARM, true},
        {"recommended.json", EVENTS_ARM, false},
        {"sbsa.json", EVENTS_ARM, false},
        {"riscv-sbi-firmware.json", EVENTS_RISCV, true},
    };

    for (uint32_t up = 0; user->has_references && up <= DEEPEST_FOLDER; up++) {
        for (size_t i = 0; i < ARRAY_SIZE(standards); i++) {
            const char *path = join(loader, folder, span_of(standards[i].name));

            if (kind_of(loader, path) != EVENTS_PATH_FILE)
                continue;
            user->vendor_hints |= VENDOR_BIT(standards[i].vendor);
            if (find_scope(loader, path))
                continue;

            struct events_scope *scope = catalog_add_scope(loader->catalog, path);

            if (!scope)
                return false;
            scope->only_for_references = true;
            scope->is_architectural = standards[i].is_architectural;
            scope->vendors = VENDOR_BIT(standards[i].vendor);
            if (!read_into(loader, scope, path))
                return false;
        }
        if (user->rules)
            break; /* a mapfile's folder is the root */
        folder = span_of(join(loader, folder, span_of("..")));
    }
    return true;
}

/* Intel names a hybrid CPU's files PRODUCT_COREcove_core.json and PRODUCT_COREmont_core.json. */
static struct events_scope *add_file_scope(struct events_catalog *catalog, const char *path)
{
    struct events_scope *scope = catalog_add_scope(catalog, path);
    struct span core_name = last_part(span_of(path));

    span_split(&core_name, '_');
    if (scope && span_ends_with(core_name, "cove_core.json"))
        scope->role = ROLE_CORE;
    else if (scope && span_ends_with(core_name, "mont_core.json"))
        scope->role = ROLE_ATOM;
    return scope;
}

static bool row_is_for_machine(const struct mapfile_row *row, const struct events_machine *machine)
{
    if (!(machine->vendors & VENDOR_BIT(row->vendor)))
        return false;
    if (!machine->cpu_id)
        return true;
    if (row->vendor == EVENTS_ARM)
        return cpu_id_midr(row->pattern) == cpu_id_midr(span_of(machine->cpu_id));
    return cpu_id_matches(row->pattern, machine->cpu_id);
}

static bool load_row(struct loader *loader, struct span folder, const struct mapfile_row *row)
{
    struct events_catalog *catalog = loader->catalog;
    const char *listed = join(loader, folder, row->target);
    const char *path = listed;
    struct cpu_rule rule = {.hybrid_id = row->hybrid_id};

    /* People copy the one file that they need next to the mapfile. */
    if (kind_of(loader, path) == EVENTS_PATH_MISSING)
        path = join(loader, folder, last_part(row->target));
    if (kind_of(loader, path) == EVENTS_PATH_MISSING) {
        if (loader->machine->cpu_id)
            events_fail(&catalog->note, "the mapfile gives %s for %s, but it is not there", listed,
                        loader->machine->cpu_id);
        return true;
    }
    if (row->vendor == EVENTS_ARM)
        rule.midr = cpu_id_midr(row->pattern);
    else
        rule.pattern = catalog_copy(catalog, row->pattern);

    struct events_scope *scope = find_scope(loader, path);

    if (scope && scope->rules) {
        catalog_add_rule(catalog, scope, rule);
        return true;
    }
    scope = catalog_add_scope(catalog, path);
    if (!scope)
        return false;
    scope->vendors = VENDOR_BIT(row->vendor);
    scope->role = row->role;
    catalog_add_rule(catalog, scope, rule);
    return (kind_of(loader, path) == EVENTS_PATH_FOLDER ? read_folder_into(loader, scope, path)
                                                        : read_into(loader, scope, path)) &&
           load_standard_events(loader, scope, folder);
}

static bool load_mapfile(struct loader *loader, const char *path)
{
    struct span rest;
    struct mapfile_row row;
    bool has_rows = false;
    bool has_match = false;

    if (!read_text(loader, path, &rest))
        return false;
    if (rest.length > MAPFILE_LIMIT)
        return events_fail(loader->error, "%s is larger than a mapfile's limit of 1 MB", path);
    rest.start = catalog_copy(loader->catalog, rest);
    loader->count++;

    for (struct mapfile_reader reader = {.rest = rest};
         rest.start && mapfile_next_row(&reader, &row);) {
        has_rows = true;
        if (!row_is_for_machine(&row, loader->machine))
            continue;
        has_match = true;
        if (!load_row(loader, folder_of(span_of(path)), &row))
            return false;
        /* Patterns overlap, and the first wins. A hybrid CPU has a row for each kind of core. */
        if (loader->machine->cpu_id && row.role == ROLE_ANY)
            break;
    }
    if (!has_match && (has_rows || !loader->catalog->note.text[0]))
        events_fail(&loader->catalog->note, "%s has no row of core events for %s", path,
                    loader->machine->cpu_id ? loader->machine->cpu_id : "a supported CPU");
    return true;
}

/* Linux splits one CPU's events over bare arrays. Any other file stands alone. */
static bool load_loose_files(struct loader *loader, const char *folder,
                             const struct folder_entry *entry)
{
    struct events_scope *topics = NULL;

    for (; entry; entry = entry->next) {
        struct events_scope *scope;
        struct span text;

        if (!is_json_file(loader, entry->path))
            continue;
        if (!read_text(loader, entry->path, &text))
            return false;
        if (!span_starts_with(span_trim(text), "["))
            scope = add_file_scope(loader->catalog, entry->path);
        else
            scope = topics = topics ? topics : catalog_add_scope(loader->catalog, folder);
        if (!scope || !catalog_read_json(loader->catalog, scope, entry->path, text, &loader->count,
                                         loader->error))
            return false;
    }
    return !topics || load_standard_events(loader, topics, span_of(folder));
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by DEEPEST_FOLDER */
static bool load_folder(struct loader *loader, const char *folder, uint32_t depth)
{
    struct folder_entry *entries;
    uint32_t count_before = loader->count;

    if (!list_folder(loader, folder, &entries))
        return false;
    for (const struct folder_entry *entry = entries; entry; entry = entry->next)
        if (span_is(last_part(span_of(entry->path)), MAPFILE_NAME))
            return load_mapfile(loader, entry->path);
    if (!load_loose_files(loader, folder, entries))
        return false;
    if (loader->count > count_before || depth == DEEPEST_FOLDER)
        return true;
    for (const struct folder_entry *entry = entries; entry; entry = entry->next)
        if (kind_of(loader, entry->path) == EVENTS_PATH_FOLDER &&
            !load_folder(loader, entry->path, depth + 1))
            return false;
    return true;
}

static struct events_scope *add_named_scope(struct events_catalog *catalog, const char *path)
{
    struct events_scope *scope = add_file_scope(catalog, path);

    if (scope)
        scope->named_by_user = true;
    return scope;
}

static bool finish(const struct loader *loader, const char *path, bool loaded)
{
    if (loader->catalog->out_of_memory)
        return events_fail(loader->error, "%s: out of memory", path);
    if (loaded && !loader->count)
        return events_fail(loader->error, "%s holds no events in Intel's, Linux's or Arm's format",
                           path);
    return loaded;
}

bool events_load_text(struct events_catalog *catalog, const char *path, const char *text,
                      size_t size, struct events_message *error)
{
    struct loader loader = {.catalog = catalog, .error = error};
    struct events_scope *scope = add_named_scope(catalog, path);
    struct span file = {text, size};

    return finish(&loader, path,
                  scope && catalog_decode(catalog, path, &file, error) &&
                      catalog_read_json(catalog, scope, path, file, &loader.count, error));
}

bool events_load_path(struct events_catalog *catalog, const struct events_files *files,
                      const struct events_machine *machine, const char *path,
                      struct events_message *error)
{
    struct loader loader = {catalog, files, machine, error, 0};

    if (kind_of(&loader, path) == EVENTS_PATH_FOLDER)
        return finish(&loader, path, load_folder(&loader, path, 0));
    if (span_ends_with(span_of(path), ".csv"))
        return finish(&loader, path, load_mapfile(&loader, path));

    struct events_scope *scope = add_named_scope(catalog, path);

    return finish(&loader, path,
                  read_into(&loader, scope, path) &&
                      load_standard_events(&loader, scope, folder_of(span_of(path))));
}
