#include "boot/tables/cpio.h"

#include "lib/string.h"
#include "lib/text.h"

enum {
    FIELD_MODE = 14,
    FIELD_LINK_COUNT = 38,
    FIELD_FILE_SIZE = 54,
    FIELD_NAME_SIZE = 94,
    HEADER_SIZE = 110,
    ALIGNMENT = 4,

    MODE_TYPE = 0170000,
    MODE_FOLDER = 0040000,
    MODE_FILE = 0100000,
};

/* Eight hexadecimal digits. What is not a number is too large for any use. */
static uint64_t header_field(const uint8_t *header, uint32_t offset)
{
    struct span digits = {(const char *)header + offset, 8};
    uint64_t value;

    return span_number(digits, 16, &value) ? value : BIT(48);
}

static bool has_magic(const uint8_t *bytes)
{
    return !memcmp(bytes, "070701", 6) || !memcmp(bytes, "070702", 6);
}

/* Steps past one entry. False where there is no whole one. */
static bool next_entry(const struct cpio *archive, size_t *offset, struct cpio_entry *entry)
{
    const uint8_t *header;
    uint64_t name_size;
    uint64_t start;
    uint64_t type;

    if (*offset + HEADER_SIZE > archive->size || !has_magic(archive->bytes + *offset))
        return false;
    header = archive->bytes + *offset;
    name_size = header_field(header, FIELD_NAME_SIZE);
    start = align_up(*offset + HEADER_SIZE + name_size, ALIGNMENT);
    entry->size = header_field(header, FIELD_FILE_SIZE);
    if (!name_size || start + entry->size > archive->size || header[HEADER_SIZE + name_size - 1])
        return false;
    type = header_field(header, FIELD_MODE) & MODE_TYPE;
    entry->name = (const char *)header + HEADER_SIZE;
    entry->bytes = archive->bytes + start;
    entry->is_folder = type == MODE_FOLDER;
    /* Of a file with several names, only the last has the content. */
    entry->is_link = type == MODE_FILE ? !entry->size && header_field(header, FIELD_LINK_COUNT) > 1
                                       : !entry->is_folder;
    *offset = align_up(start + entry->size, ALIGNMENT);
    return true;
}

const char *cpio_open(struct cpio *archive, const uint8_t *bytes, size_t size)
{
    struct cpio whole = {bytes, size};
    struct cpio_entry entry;
    size_t end = 0;

    if (size < HEADER_SIZE || !has_magic(bytes))
        return "is not an uncompressed cpio archive; make it with cpio -o -H newc";
    for (size_t offset = 0; next_entry(&whole, &offset, &entry); end = offset) {
        if (!strcmp(entry.name, "TRAILER!!!")) {
            *archive = (struct cpio){bytes, end};
            return NULL;
        }
    }
    return "is damaged or cut short";
}

static const char *skip_separators(const char *path)
{
    while (*path == '/' || (*path == '.' && (path[1] == '/' || !path[1])))
        path++;
    return path;
}

/* The rest of a name that is the path or lies below it, or NULL. */
static const char *below(const char *name, const char *path)
{
    for (;;) {
        name = skip_separators(name);
        path = skip_separators(path);
        if (!*path)
            return name;
        for (; *path && *path != '/'; path++, name++) {
            if (*name != *path)
                return NULL;
        }
        if (*name && *name != '/')
            return NULL;
    }
}

bool cpio_find(const struct cpio *archive, const char *path, struct cpio_entry *entry)
{
    for (size_t offset = 0; next_entry(archive, &offset, entry);) {
        const char *rest = below(entry->name, path);

        if (rest) {
            entry->is_folder |= *rest != '\0';
            return true;
        }
    }
    return false;
}

void cpio_list(const struct cpio *archive, const char *path,
               void (*visit)(void *visitor, const char *name), void *visitor)
{
    struct cpio_entry entry;

    for (size_t offset = 0; next_entry(archive, &offset, &entry);) {
        const char *rest = below(entry.name, path);

        if (rest && *rest && !strchr(rest, '/'))
            visit(visitor, rest);
    }
}
