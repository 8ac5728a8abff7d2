#include "boot/uefi/firmware.h"

#include "lib/pool.h"
#include "lib/string.h"

/* Ahead of each allocation, in a page of its own. */
struct allocation {
    struct allocation *next;
    UINTN pages;
};

EFI_HANDLE image_handle;
EFI_SYSTEM_TABLE *system_table;
EFI_BOOT_SERVICES *boot_services;

static struct allocation *allocations;

void *firmware_protocol(EFI_HANDLE handle, EFI_GUID guid)
{
    void *protocol;

    if (!handle || EFI_ERROR(boot_services->HandleProtocol(handle, &guid, &protocol)))
        return NULL;
    return protocol;
}

EFI_LOADED_IMAGE *firmware_loaded_image(void)
{
    return firmware_protocol(image_handle, (EFI_GUID)EFI_LOADED_IMAGE_PROTOCOL_GUID);
}

void *firmware_table(EFI_GUID guid)
{
    for (UINTN at = 0; at < system_table->NumberOfTableEntries; at++) {
        if (!memcmp(&system_table->ConfigurationTable[at].VendorGuid, &guid, sizeof(guid)))
            return system_table->ConfigurationTable[at].VendorTable;
    }
    return NULL;
}

void *firmware_allocate(size_t size)
{
    UINTN pages = size / PAGE_SIZE + 2;
    /* Low if possible: an x86 CPU that is starting up has only 32 bits for its page tables. */
    EFI_PHYSICAL_ADDRESS address = UINT32_MAX;
    struct allocation *allocation;

    if (EFI_ERROR(
            boot_services->AllocatePages(AllocateMaxAddress, EfiLoaderData, pages, &address)) &&
        EFI_ERROR(boot_services->AllocatePages(AllocateAnyPages, EfiLoaderData, pages, &address)))
        return NULL;
    allocation = (struct allocation *)address;
    *allocation = (struct allocation){allocations, pages};
    allocations = allocation;
    return (void *)(address + PAGE_SIZE);
}

void firmware_free_all(void)
{
    while (allocations) {
        struct allocation *allocation = allocations;

        allocations = allocation->next;
        boot_services->FreePages((uintptr_t)allocation, allocation->pages);
    }
}

struct phrase firmware_status_name(EFI_STATUS status)
{
    switch (status) {
    case EFI_NOT_FOUND:
        return phrase("no such file or folder");
    case EFI_WRITE_PROTECTED:
    case EFI_ACCESS_DENIED:
        return phrase("the volume or file is read-only");
    case EFI_VOLUME_FULL:
        return phrase("the volume is full");
    case EFI_DEVICE_ERROR:
        return phrase("the device reported an error (it may be read-only or full)");
    case EFI_NO_MEDIA:
        return phrase("the image was not loaded from a file system");
    case EFI_OUT_OF_RESOURCES:
        return phrase("out of memory");
    case EFI_INVALID_PARAMETER:
        return phrase("not a valid name for a file");
    default:
        return phrase("EFI status 0x%lx", (uint64_t)status);
    }
}

struct phrase firmware_vendor(void)
{
    const CHAR16 *vendor = system_table->FirmwareVendor;
    struct phrase name = {{0}};

    for (size_t at = 0; vendor && vendor[at] && at < 64; at++)
        name.text[at] = (char)(vendor[at] < 0x7f ? vendor[at] : '?');
    format_append(name.text, sizeof(name.text), " revision 0x%x, UEFI %u.%u",
                  system_table->FirmwareRevision, system_table->Hdr.Revision >> 16,
                  (system_table->Hdr.Revision & 0xffff) / 10);
    return name;
}
