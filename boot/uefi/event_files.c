#include "boot/uefi/event_files.h"

#include "boot/uefi/files.h"
#include "lib/glob.h"
#include "lib/string.h"
#include "tests/framework/results.h"
#include "tests/framework/settings.h"
#include "tests/support/user_events.h"

#define NAME_CAPACITY 256

/* Where one events= path was found. */
struct volume {
    EFI_HANDLE handle; /* NULL for the image's own */
    struct phrase problem;
};

union folder_entry {
    EFI_FILE_INFO info;
    uint8_t room[sizeof(EFI_FILE_INFO) + NAME_CAPACITY * sizeof(CHAR16)];
};

static void *allocate(void *context, size_t size)
{
    (void)context;
    return firmware_allocate(size);
}

static EFI_STATUS open_on(const struct volume *volume, const char *path, EFI_FILE **file)
{
    return volume->handle ? file_open_on(volume->handle, path, file)
                          : file_open(path, EFI_FILE_MODE_READ, file);
}

static const char *explain(struct volume *volume, EFI_STATUS status)
{
    volume->problem = firmware_status_name(status);
    return EFI_ERROR(status) ? volume->problem.text : NULL;
}

static enum events_path_kind path_kind(void *volume, const char *path)
{
    union folder_entry entry;
    UINTN size = sizeof(entry);
    EFI_FILE *file;

    if (EFI_ERROR(open_on(volume, path, &file)))
        return EVENTS_PATH_MISSING;

    EFI_STATUS status = file->GetInfo(file, &(EFI_GUID)EFI_FILE_INFO_ID, &size, &entry);

    file->Close(file);
    return !EFI_ERROR(status) && entry.info.Attribute & EFI_FILE_DIRECTORY ? EVENTS_PATH_FOLDER
                                                                           : EVENTS_PATH_FILE;
}

static const char *read_file(void *volume, const char *path, const char **text, size_t *size)
{
    uint8_t *bytes = NULL;
    EFI_FILE *file;
    EFI_STATUS status = open_on(volume, path, &file);

    if (!EFI_ERROR(status))
        status = file_read(file, EVENTS_FILE_LIMIT, &bytes, size);
    *text = (const char *)bytes;
    if (status != EFI_BAD_BUFFER_SIZE)
        return explain(volume, status);
    *size = EVENTS_FILE_LIMIT + 1;
    return NULL;
}

static const char *list_folder(void *volume, const char *path,
                               void (*visit)(void *visitor, const char *name), void *visitor)
{
    EFI_FILE *folder;
    EFI_STATUS status = open_on(volume, path, &folder);

    if (EFI_ERROR(status))
        return explain(volume, status);
    for (;;) {
        union folder_entry entry;
        const CHAR16 *wide_name = (const CHAR16 *)(entry.room + SIZE_OF_EFI_FILE_INFO);
        char name[NAME_CAPACITY] = "";
        UINTN size = sizeof(entry);

        status = folder->Read(folder, &size, &entry);
        if (EFI_ERROR(status) || !size)
            break;
        for (size_t at = 0; at < NAME_CAPACITY - 1 && wide_name[at]; at++)
            name[at] = (char)(wide_name[at] <= UINT8_MAX ? wide_name[at] : '?');
        visit(visitor, name);
    }
    folder->Close(folder);
    return explain(volume, status);
}

/* The image's own volume first. After a network boot, or with a second stick, it is another. */
static bool find_volume(const char *path, struct volume *volume)
{
    EFI_HANDLE *handles;
    UINTN count;

    *volume = (struct volume){0};
    if (path_kind(volume, path) != EVENTS_PATH_MISSING)
        return true;
    if (EFI_ERROR(boot_services->LocateHandleBuffer(
            ByProtocol, &(EFI_GUID)EFI_SIMPLE_FILE_SYSTEM_PROTOCOL_GUID, NULL, &count, &handles)))
        return false;
    for (UINTN at = 0; at < count && !volume->handle; at++) {
        if (path_kind(&(struct volume){.handle = handles[at]}, path) != EVENTS_PATH_MISSING)
            volume->handle = handles[at];
    }
    boot_services->FreePool(handles);
    return volume->handle != NULL;
}

/* Firmware connects only the devices that it boots from. */
static void connect_all_devices(void)
{
    EFI_HANDLE *handles;
    UINTN count;

    if (EFI_ERROR(boot_services->LocateHandleBuffer(AllHandles, NULL, NULL, &count, &handles)))
        return;
    for (UINTN at = 0; at < count; at++)
        boot_services->ConnectController(handles[at], NULL, NULL, TRUE);
    boot_services->FreePool(handles);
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
    struct volume volume;
    struct events_files files = {path_kind, read_file, list_folder, &volume};
    struct events_message error;
    char path[NAME_CAPACITY];

    /* Only the UEFI shell knows which volume is its fs0:, and every volume is searched anyway. */
    format(path, sizeof(path), "%s", glob_match("fs*:*", given) ? strchr(given, ':') + 1 : given);
    for (char *slash = strchr(path, '\\'); slash; slash = strchr(slash, '\\'))
        *slash = '/';
    if (!find_volume(path, &volume)) {
        connect_all_devices();
        if (!find_volume(path, &volume)) {
            run_refuse("option 'events': %s is on no file system that firmware can read", given);
            return;
        }
    }
    if (!events_load_path(catalog, &files, &target, path, &error))
        run_refuse("option 'events': %s", error.text);
}

void event_files_load(void)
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
