/* The firmware's services, as boot/uefi uses them. */
#pragma once

#include <efi.h>

#include "lib/format.h"

extern EFI_HANDLE image_handle;
extern EFI_SYSTEM_TABLE *system_table;
extern EFI_BOOT_SERVICES *boot_services;

/* NULL when the handle lacks it. */
void *firmware_protocol(EFI_HANDLE handle, EFI_GUID guid);
EFI_LOADED_IMAGE *firmware_loaded_image(void);
void *firmware_table(EFI_GUID guid);

/* Memory that stays ours after boot services, and is freed by firmware_free_all(). */
void *firmware_allocate(size_t size);
void firmware_free_all(void);

struct phrase firmware_status_name(EFI_STATUS status);
struct phrase firmware_vendor(void);
