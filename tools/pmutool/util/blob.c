#include "tools/pmutool/util/blob.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "tools/pmutool/util/memory.h"

#define LARGEST_FILE (UINT64_C(64) << 20)

bool blob_read(const char *path, struct blob *blob)
{
    FILE *file = fopen(path, "rb");
    int error;

    if (!file)
        return false;
    /* Pages that are never written cost nothing. */
    blob->bytes = must_exist(malloc(LARGEST_FILE + 1));
    blob->size = fread(blob->bytes, 1, LARGEST_FILE + 1, file);
    error = ferror(file) ? errno : blob->size > LARGEST_FILE ? EFBIG : 0;
    fclose(file);
    errno = error;
    return !error;
}
