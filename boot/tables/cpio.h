/* Reads a cpio archive in the "newc" format of Linux's initramfs. */
#pragma once

#include "lib/bits.h"

/* All zero is an empty one. */
struct cpio {
    const uint8_t *bytes;
    size_t size;
};

struct cpio_entry {
    const char *name;
    const uint8_t *bytes;
    size_t size;
    bool is_folder, is_link;
};

/* Checks the whole archive. Returns NULL, or what is wrong with it, as in "is compressed". */
const char *cpio_open(struct cpio *archive, const uint8_t *bytes, size_t size);

/* A folder needs no entry of its own. Doubled slashes and "./" make no difference. */
bool cpio_find(const struct cpio *archive, const char *path, struct cpio_entry *entry);

/* The names of the entries directly in a folder. */
void cpio_list(const struct cpio *archive, const char *path,
               void (*visit)(void *visitor, const char *name), void *visitor);
