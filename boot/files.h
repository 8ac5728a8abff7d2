/* Reading files before the take-over. Each returns a problem, or NULL. */
#pragma once

#include "lib/format.h"

/* A path as a user writes it, with '/' for either slash. False when it is too long. */
struct path {
    char text[256];
};

bool path_from_option(struct path *path, const char *given);

/* From the volume that was chosen last. */
const char *file_read_whole(const char *path, size_t limit, const uint8_t **bytes, size_t *size);

/* From any volume, by a path as a user writes it. */
const char *file_find_and_read(const char *given, size_t limit, const uint8_t **bytes,
                               size_t *size);
