#include "boot/direct/initrd.h"

#include "boot/direct/ram.h"
#include "boot/tables/cpio.h"

static struct cpio archive;

void initrd_open(uint64_t base, uint64_t size)
{
    static struct phrase problem;
    const char *damage;

    if (!size)
        return;
    ram_reserve(base, size, false);
    damage = memory_view(NULL, base, size) ? cpio_open(&archive, (const uint8_t *)base, size)
                                           : "lies outside memory";
    if (damage) {
        problem = phrase("the initrd %s", damage);
        boot_info.problem = problem.text;
    }
}

static enum path_kind kind_of_path(const char *path)
{
    struct cpio_entry entry;

    if (!cpio_find(&archive, path, &entry))
        return PATH_MISSING;
    return entry.is_folder ? PATH_FOLDER : PATH_FILE;
}

static const char *choose_volume(const char *path)
{
    if (!archive.size)
        return "a direct boot takes its files from an initrd, and there is none";
    return kind_of_path(path) == PATH_MISSING ? "it is not in the initrd" : NULL;
}

static const char *read_file(const char *path, size_t limit, const uint8_t **bytes, size_t *size)
{
    struct cpio_entry entry;

    (void)limit;
    if (!cpio_find(&archive, path, &entry))
        return "no such file or folder";
    if (entry.is_link)
        return "it is a link in the initrd; pack a copy of the file";
    *bytes = entry.bytes;
    *size = entry.size;
    return NULL;
}

static const char *list_folder(const char *path, void (*visit)(void *visitor, const char *name),
                               void *visitor)
{
    cpio_list(&archive, path, visit, visitor);
    return NULL;
}

const struct boot_files initrd_files = {choose_volume, kind_of_path, read_file, list_folder};
