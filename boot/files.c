#include "boot/files.h"

#include "boot/info/boot_info.h"
#include "lib/glob.h"
#include "lib/string.h"

bool path_from_option(struct path *path, const char *given)
{
    /* Only the UEFI shell knows which volume is its fs0:. */
    if (glob_match("fs*:*", given))
        given = strchr(given, ':') + 1;
    format(path->text, sizeof(path->text), "%s", given);
    for (char *slash = strchr(path->text, '\\'); slash; slash = strchr(slash, '\\'))
        *slash = '/';
    return strlen(given) < sizeof(path->text);
}

const char *file_read_whole(const char *path, size_t limit, const uint8_t **bytes, size_t *size)
{
    static struct phrase too_large;
    const char *problem;

    if (boot_info.files.kind(path) == PATH_FOLDER)
        return "it is a folder";
    problem = boot_info.files.read(path, limit, bytes, size);
    if (problem || *size <= limit)
        return problem;
    too_large = phrase("the file is too large: %zu bytes, and the limit is %zu", *size, limit);
    return too_large.text;
}

const char *file_find_and_read(const char *given, size_t limit, const uint8_t **bytes, size_t *size)
{
    struct path path;
    const char *problem = path_from_option(&path, given) ? boot_info.files.choose_volume(path.text)
                                                         : "the path is longer than 255 bytes";

    return problem ? problem : file_read_whole(path.text, limit, bytes, size);
}
