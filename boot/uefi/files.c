#include "boot/uefi/files.h"

#include "lib/string.h"

#define PATH_CAPACITY 256
#define READ_WRITE (EFI_FILE_MODE_READ | EFI_FILE_MODE_WRITE)

struct path {
    CHAR16 text[PATH_CAPACITY];
    size_t length; /* may exceed the capacity */
};

union file_info {
    EFI_FILE_INFO info;
    uint8_t room[sizeof(EFI_FILE_INFO) + PATH_CAPACITY * sizeof(CHAR16)];
};

static void path_add(struct path *path, CHAR16 unit)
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

static void add_image_folder(struct path *path)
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

static void path_resolve(struct path *path, const char *name)
{
    path->length = 0;
    path_add(path, '\\');
    if (*name != '/' && *name != '\\')
        add_image_folder(path);
    while (*name)
        path_add(path, (uint8_t)*name++);
}

static EFI_STATUS open_path_on(EFI_HANDLE handle, struct path *path, UINT64 mode, EFI_FILE **file)
{
    EFI_FILE_IO_INTERFACE *volume =
        firmware_protocol(handle, (EFI_GUID)EFI_SIMPLE_FILE_SYSTEM_PROTOCOL_GUID);
    EFI_STATUS status;
    EFI_FILE *root;

    if (!volume)
        return EFI_NO_MEDIA;
    if (path->length >= PATH_CAPACITY)
        return EFI_INVALID_PARAMETER;
    status = volume->OpenVolume(volume, &root);
    if (EFI_ERROR(status))
        return status;
    status = root->Open(root, file, path->text, mode, 0);
    root->Close(root);
    return status;
}

static EFI_STATUS open_path(struct path *path, UINT64 mode, EFI_FILE **file)
{
    return open_path_on(firmware_loaded_image()->DeviceHandle, path, mode, file);
}

EFI_STATUS file_open_on(EFI_HANDLE volume, const char *path, EFI_FILE **file)
{
    struct path resolved = {0};

    path_add(&resolved, '\\');
    while (*path)
        path_add(&resolved, (uint8_t)*path++);
    return open_path_on(volume, &resolved, EFI_FILE_MODE_READ, file);
}

EFI_STATUS file_open(const char *path, UINT64 mode, EFI_FILE **file)
{
    struct path resolved;

    path_resolve(&resolved, path);
    return open_path(&resolved, mode, file);
}

static EFI_STATUS get_info(EFI_FILE *file, union file_info *info)
{
    UINTN size = sizeof(*info);
    EFI_STATUS status = file->GetInfo(file, &(EFI_GUID)EFI_FILE_INFO_ID, &size, info);

    if (!EFI_ERROR(status) && info->info.Attribute & EFI_FILE_DIRECTORY)
        return EFI_INVALID_PARAMETER;
    return status;
}

EFI_STATUS file_read(EFI_FILE *file, size_t limit, uint8_t **bytes, size_t *size)
{
    union file_info info;
    EFI_STATUS status = get_info(file, &info);

    if (!EFI_ERROR(status) && info.info.FileSize > limit)
        status = EFI_BAD_BUFFER_SIZE;
    if (!EFI_ERROR(status)) {
        UINTN length = info.info.FileSize;

        *bytes = firmware_allocate(length);
        status = *bytes ? file->Read(file, &length, *bytes) : EFI_OUT_OF_RESOURCES;
        *size = length;
    }
    file->Close(file);
    return status;
}

static EFI_STATUS fill(EFI_FILE *file, const void *bytes, size_t size)
{
    UINTN written = size;
    EFI_STATUS status = file->Write(file, &written, (void *)bytes);

    if (EFI_ERROR(status))
        return status;
    return written == size ? file->Flush(file) : EFI_VOLUME_FULL;
}

/* Deleting is the way to truncate that every firmware has. A folder is never deleted. */
static EFI_STATUS create(struct path *path, const void *bytes, size_t size)
{
    union file_info info;
    EFI_STATUS status;
    EFI_FILE *file;

    if (!EFI_ERROR(open_path(path, READ_WRITE, &file))) {
        status = get_info(file, &info);
        if (EFI_ERROR(status)) {
            file->Close(file);
            return status;
        }
        file->Delete(file);
    }
    status = open_path(path, READ_WRITE | EFI_FILE_MODE_CREATE, &file);
    if (EFI_ERROR(status))
        return status;
    status = fill(file, bytes, size);
    if (EFI_ERROR(status))
        file->Delete(file);
    else
        file->Close(file);
    return status;
}

EFI_STATUS file_write(const char *path, const void *bytes, size_t size)
{
    struct path target;
    struct path spare;
    EFI_STATUS status;
    EFI_FILE *file;

    path_resolve(&target, path);
    if (EFI_ERROR(open_path(&target, EFI_FILE_MODE_READ, &file)))
        return create(&target, bytes, size);
    file->Close(file);
    spare = target;
    path_add(&spare, '~');
    status = create(&spare, bytes, size);
    if (!EFI_ERROR(status))
        status = create(&target, bytes, size);
    if (!EFI_ERROR(status) && !EFI_ERROR(open_path(&spare, READ_WRITE, &file)))
        file->Delete(file);
    return status;
}
