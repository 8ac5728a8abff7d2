/* Files on the firmware's volumes. Boot services must be alive. */
#pragma once

#include "boot/info/boot_info.h"
#include "boot/uefi/firmware.h"

extern const struct boot_files firmware_files;

/* As in struct resident_firmware. */
const char *file_peek(const char *path, void *bytes, size_t *size);
const char *file_move(const char *path, const char *target);
const char *file_append(const char *path, const void *bytes, size_t size);
