#include "boot/uefi/files.h"

#include "lib/string.h"
#include "lib/text.h"

#define PATH_CAPACITY 256
#define READ_WRITE (EFI_FILE_MODE_READ | EFI_FILE_MODE_WRITE)
#define BYTE_ORDER_MARK 0xfeff
#define END_OF_FILE UINT64_MAX
#define COPY_CHUNK (UINT64_C(1) << 20)

struct wide_path {
    CHAR16 text[PATH_CAPACITY];
    size_t length; /* may exceed the capacity */
};

union file_info {
    EFI_FILE_INFO info;
    uint8_t room[sizeof(EFI_FILE_INFO) + PATH_CAPACITY * sizeof(CHAR16)];
};

static EFI_HANDLE chosen_volume; /* NULL for the image's own */

static void path_add(struct wide_path *path, CHAR16 unit)
{
    bool after_separator =
        path->length && path->length < PATH_CAPACITY && path->text[path->length - 1] == '\\';

    unit = unit == '/' ? '\\' : unit;
    if (unit == '\\' && after_separator)
        return;
    if (path->length < PATH_CAPACITY - 1) {
        path->text[path->length] = unit;
        path->text[path->length + 1] = 0;
    }
    path->length++;
}

static void add_image_folder(struct wide_path *path)
{
    const EFI_DEVICE_PATH *node = firmware_loaded_image()->FilePath;

    for (; node && !IsDevicePathEndType(node) && DevicePathNodeLength(node) >= 4;
         node = NextDevicePathNode(node)) {
        const uint8_t *bytes = (const uint8_t *)node;

        if (node->Type != MEDIA_DEVICE_PATH || node->SubType != MEDIA_FILEPATH_DP)
            continue;
        path_add(path, '\\');
        /* Byte by byte, since a node need not be aligned. */
        for (int32_t at = 4; at + 1 < DevicePathNodeLength(node) && (bytes[at] || bytes[at + 1]);
             at += 2)
            path_add(path, (CHAR16)(bytes[at] | bytes[at + 1] << 8));
    }
    while (path->length && path->length < PATH_CAPACITY && path->text[path->length - 1] != '\\')
        path->length--;
}

static void path_add_text(struct wide_path *path, const char *text)
{
    while (*text) {
        uint32_t code = text_next_character(&text);

        if (code > UINT16_MAX)
            path_add(path, (CHAR16)(0xd7c0 + (code >> 10)));
        path_add(path, (CHAR16)(code > UINT16_MAX ? 0xdc00 | (code & 0x3ff) : code));
    }
}

/* `handle` is NULL for the image's own volume, on which a path may be relative to its folder. */
static EFI_STATUS open_on(EFI_HANDLE handle, const char *name, UINT64 mode, EFI_FILE **file)
{
    EFI_FILE_IO_INTERFACE *volume =
        firmware_protocol(handle ? handle : firmware_loaded_image()->DeviceHandle,
                          (EFI_GUID)EFI_SIMPLE_FILE_SYSTEM_PROTOCOL_GUID);
    struct wide_path path = {0};
    EFI_STATUS status;
    EFI_FILE *root;

    path_add(&path, '\\');
    if (!handle && *name != '/')
        add_image_folder(&path);
    path_add_text(&path, name);
    if (!volume)
        return EFI_NO_MEDIA;
    if (path.length >= PATH_CAPACITY)
        return EFI_INVALID_PARAMETER;
    path.text[path.length] = 0;
    status = volume->OpenVolume(volume, &root);
    if (EFI_ERROR(status))
        return status;
    status = root->Open(root, file, path.text, mode, 0);
    root->Close(root);
    return status;
}

static const char *explain(EFI_STATUS status)
{
    static struct phrase problem;

    if (!EFI_ERROR(status))
        return NULL;
    problem = firmware_status_name(status);
    return problem.text;
}

static EFI_STATUS get_info(EFI_FILE *file, union file_info *info)
{
    UINTN size = sizeof(*info);

    return file->GetInfo(file, &(EFI_GUID)EFI_FILE_INFO_ID, &size, info);
}

static CHAR16 *name_in(union file_info *info)
{
    return (CHAR16 *)(info->room + SIZE_OF_EFI_FILE_INFO);
}

static enum path_kind kind_on(EFI_HANDLE volume, const char *path)
{
    union file_info info;
    EFI_STATUS status;
    EFI_FILE *file;

    /* Firmware has many ways of saying that there is no such file, or no file system. */
    if (EFI_ERROR(open_on(volume, path, EFI_FILE_MODE_READ, &file)))
        return PATH_MISSING;
    status = get_info(file, &info);
    file->Close(file);
    return !EFI_ERROR(status) && info.info.Attribute & EFI_FILE_DIRECTORY ? PATH_FOLDER : PATH_FILE;
}

static enum path_kind kind_of_path(const char *path)
{
    return kind_on(chosen_volume, path);
}

static const char *read_file(const char *path, size_t limit, const uint8_t **bytes, size_t *size)
{
    union file_info info;
    EFI_FILE *file;
    EFI_STATUS status = open_on(chosen_volume, path, EFI_FILE_MODE_READ, &file);
    UINTN length;

    if (EFI_ERROR(status))
        return explain(status);
    status = get_info(file, &info);
    length = EFI_ERROR(status) ? 0 : info.info.FileSize;
    if (!EFI_ERROR(status) && length <= limit) {
        uint8_t *buffer = firmware_allocate(length);

        status = buffer ? file->Read(file, &length, buffer) : EFI_OUT_OF_RESOURCES;
        *bytes = buffer;
    }
    *size = length;
    file->Close(file);
    return explain(status);
}

static const char *list_folder(const char *path, void (*visit)(void *visitor, const char *name),
                               void *visitor)
{
    EFI_FILE *folder;
    EFI_STATUS status = open_on(chosen_volume, path, EFI_FILE_MODE_READ, &folder);

    if (EFI_ERROR(status))
        return explain(status);
    for (;;) {
        union file_info entry;
        CHAR16 wide_name[PATH_CAPACITY + 1] = {BYTE_ORDER_MARK};
        char name[sizeof(wide_name) + 2];
        size_t length = 0;
        UINTN size = sizeof(entry);

        status = folder->Read(folder, &size, &entry);
        if (EFI_ERROR(status) || !size)
            break;
        for (; length < PATH_CAPACITY && name_in(&entry)[length]; length++)
            wide_name[1 + length] = name_in(&entry)[length];
        /* The decoder's room goes by its input, whose unused part comes out as spaces. */
        name[span_trim((struct span){name, text_decode(wide_name, sizeof(wide_name), name)})
                 .length] = '\0';
        visit(visitor, name);
    }
    folder->Close(folder);
    return explain(status);
}

/* The image's own volume first. After a network boot, or with a second stick, it is another. */
static bool find_volume(const char *path)
{
    EFI_HANDLE *handles;
    UINTN count;

    chosen_volume = NULL;
    if (kind_on(NULL, path) != PATH_MISSING)
        return true;
    if (EFI_ERROR(boot_services->LocateHandleBuffer(
            ByProtocol, &(EFI_GUID)EFI_SIMPLE_FILE_SYSTEM_PROTOCOL_GUID, NULL, &count, &handles)))
        return false;
    for (UINTN at = 0; at < count && !chosen_volume; at++) {
        if (kind_on(handles[at], path) != PATH_MISSING)
            chosen_volume = handles[at];
    }
    boot_services->FreePool(handles);
    return chosen_volume;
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

static const char *choose_volume(const char *path)
{
    if (find_volume(path))
        return NULL;
    connect_all_devices();
    return find_volume(path) ? NULL : "it is on no file system that firmware can read";
}

const struct boot_files firmware_files = {choose_volume, kind_of_path, read_file, list_folder};

const char *file_peek(const char *path, void *bytes, size_t *size)
{
    UINTN length = *size;
    EFI_FILE *file;
    EFI_STATUS status = open_on(NULL, path, EFI_FILE_MODE_READ, &file);

    if (EFI_ERROR(status))
        return explain(status);
    status = file->Read(file, &length, bytes);
    *size = length;
    file->Close(file);
    return explain(status);
}

static EFI_STATUS write_all(EFI_FILE *file, const void *bytes, size_t size)
{
    UINTN written = size;
    EFI_STATUS status = size ? file->Write(file, &written, (void *)bytes) : EFI_SUCCESS;

    return EFI_ERROR(status) || written == size ? status : EFI_VOLUME_FULL;
}

static EFI_STATUS copy_to(EFI_FILE *file, const char *target)
{
    uint8_t *buffer = firmware_allocate(COPY_CHUNK);
    UINTN length = COPY_CHUNK;
    EFI_FILE *copy;
    EFI_STATUS status = buffer ? open_on(NULL, target, READ_WRITE | EFI_FILE_MODE_CREATE, &copy)
                               : EFI_OUT_OF_RESOURCES;

    if (EFI_ERROR(status))
        return status;
    while (!EFI_ERROR(status) && length == COPY_CHUNK) {
        status = file->Read(file, &length, buffer);
        if (!EFI_ERROR(status))
            status = write_all(copy, buffer, length);
    }
    if (!EFI_ERROR(status))
        status = copy->Flush(copy);
    if (EFI_ERROR(status))
        copy->Delete(copy);
    else
        copy->Close(copy);
    return status;
}

/* By copying: older U-Boot cannot rename, and edk2 loses a file that it renames on a full disk. */
const char *file_move(const char *path, const char *target)
{
    EFI_FILE *file;
    EFI_STATUS status = open_on(NULL, path, READ_WRITE, &file);

    if (EFI_ERROR(status))
        return explain(status);
    status = copy_to(file, target);
    if (!EFI_ERROR(status))
        return explain(file->Delete(file) == EFI_SUCCESS ? EFI_SUCCESS : EFI_ACCESS_DENIED);
    file->Close(file);
    return explain(status);
}

const char *file_append(const char *path, const void *bytes, size_t size)
{
    EFI_FILE *file;
    EFI_STATUS status = open_on(NULL, path, READ_WRITE | EFI_FILE_MODE_CREATE, &file);

    if (EFI_ERROR(status))
        return explain(status);
    status = file->SetPosition(file, END_OF_FILE);
    if (!EFI_ERROR(status))
        status = write_all(file, bytes, size);
    if (!EFI_ERROR(status))
        status = file->Flush(file);
    file->Close(file);
    return explain(status);
}
