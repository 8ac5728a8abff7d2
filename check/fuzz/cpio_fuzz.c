/* Any bytes, as an initrd. */
#include <assert.h>
#include <string.h>

#include "boot/tables/cpio.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void find_listed(void *context, const char *name)
{
    const struct cpio *archive = context;
    struct cpio_entry entry;
    bool found = cpio_find(archive, name, &entry);

    assert(found && !strchr(name, '/'));
    assert(entry.bytes >= archive->bytes &&
           entry.bytes + entry.size <= archive->bytes + archive->size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct cpio archive;

    if (!cpio_open(&archive, data, size))
        cpio_list(&archive, "/", find_listed, &archive);
    return 0;
}
