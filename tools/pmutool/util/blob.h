/* A whole binary file in memory. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct blob {
    uint8_t *bytes;
    size_t size;
};

/* Sets errno on failure, to EFBIG past 64 MiB. The caller frees the bytes. */
bool blob_read(const char *path, struct blob *blob);
