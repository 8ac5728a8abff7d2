/* The firmware's services, as the rest of boot/ uses them. */
#pragma once

#include <efi.h>

#include "lib/format.h"

#define DEVICE_TREE_GUID                                                                           \
    {                                                                                              \
        0xb1b621d5, 0xf19c, 0x41a5,                                                                \
        {                                                                                          \
            0x83, 0x0b, 0xd9, 0x15, 0x2c, 0x69, 0xaa, 0xe0                                         \
        }                                                                                          \
    }

extern EFI_HANDLE image_handle;
extern EFI_SYSTEM_TABLE *system_table;

/* NULL once boot services have been left. */
extern EFI_BOOT_SERVICES *boot_services;

/* NULL when the handle lacks it. */
void *firmware_protocol(EFI_HANDLE handle, EFI_GUID guid);
EFI_LOADED_IMAGE *firmware_loaded_image(void);
void *firmware_table(EFI_GUID guid);

/* Memory that stays ours after boot services, and is freed by firmware_free_all(). */
void *firmware_allocate(size_t size);
void firmware_free_all(void);

/* Text on one of the firmware's own consoles, which may be NULL. */
void firmware_print(SIMPLE_TEXT_OUTPUT_INTERFACE *output, const char *text, size_t length);

struct phrase firmware_status_name(EFI_STATUS status);
struct phrase firmware_vendor(void);
