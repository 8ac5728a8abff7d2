/* Files on the volume that the image came from. Boot services must be alive. */
#pragma once

#include "boot/uefi/firmware.h"

/* Either slash separates. A path that starts with neither is relative to the image's folder. */
EFI_STATUS file_open(const char *path, UINT64 mode, EFI_FILE **file);

/* For reading, from the root of any volume. */
EFI_STATUS file_open_on(EFI_HANDLE volume, const char *path, EFI_FILE **file);

/* Reads an open file whole into firmware_allocate()'s memory, and closes it. */
EFI_STATUS file_read(EFI_FILE *file, size_t limit, uint8_t **bytes, size_t *size);

/* Replaces the file only once the new content is safely beside it. */
EFI_STATUS file_write(const char *path, const void *bytes, size_t size);
