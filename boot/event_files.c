/* Loads the files that events= names. */
#include "boot/files.h"
#include "boot/info/boot_info.h"
#include "lib/glob.h"
#include "tests/framework/outside.h"
#include "tests/framework/results.h"
#include "tests/framework/settings.h"
#include "tests/support/user_events.h"

static void *allocate(void *context, size_t size)
{
    (void)context;
    return boot_info.allocate(size);
}

static enum events_path_kind path_kind(void *context, const char *path)
{
    static const enum events_path_kind kinds[] = {[PATH_MISSING] = EVENTS_PATH_MISSING,
                                                  [PATH_FILE] = EVENTS_PATH_FILE,
                                                  [PATH_FOLDER] = EVENTS_PATH_FOLDER};

    (void)context;
    return kinds[boot_info.files.kind(path)];
}

static const char *read_file(void *context, const char *path, const char **text, size_t *size)
{
    (void)context;
    return boot_info.files.read(path, EVENTS_FILE_LIMIT, (const uint8_t **)text, size);
}

static const char *list_folder(void *context, const char *path,
                               void (*visit)(void *visitor, const char *name), void *visitor)
{
    (void)context;
    return boot_info.files.list(path, visit, visitor);
}

/* An x86's cores share one model number. Elsewhere the other cores' are not known yet. */
static struct events_machine this_machine(const struct cpu_model *model)
{
    uint32_t midr_vendors = UINT32_C(1) << EVENTS_ARM | UINT32_C(1) << EVENTS_APPLE;

    if (glob_match("0x*-*", model->id))
        return (struct events_machine){UINT32_C(1) << EVENTS_RISCV, NULL};
    if (glob_match("0x*", model->id))
        return (struct events_machine){midr_vendors, NULL};
    return (struct events_machine){UINT32_C(1) << EVENTS_INTEL | UINT32_C(1) << EVENTS_AMD,
                                   model->id};
}

static void load_path(struct events_catalog *catalog, const char *given)
{
    struct cpu_model model = cpu_model();
    struct events_machine target = this_machine(&model);
    struct events_files files = {path_kind, read_file, list_folder, NULL};
    struct events_message error;
    struct path path;
    const char *problem = path_from_option(&path, given) ? boot_info.files.choose_volume(path.text)
                                                         : "the path is longer than 255 bytes";

    if (problem)
        run_refuse("option 'events': %s: %s", given, problem);
    else if (!events_load_path(catalog, &files, &target, path.text, &error))
        run_refuse("option 'events': %s", error.text);
}

static void event_files_load(void)
{
    const struct option_list *paths = &settings.event_files;
    struct events_catalog *catalog = events_create(&(struct events_memory){allocate, NULL});

    if (!catalog) {
        run_refuse("no memory for event names");
        return;
    }
    for (uint32_t at = 0; at < paths->count; at++)
        load_path(catalog, paths->items[at]);
    if (events_load_note(catalog))
        run_note("%s", events_load_note(catalog));
    user_events_use(catalog);
}

FILE_LOADER(event_files_load);
