#include "tools/pmutool/util/memory.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tools/pmutool/util/status.h"

void *must_exist(void *allocation)
{
    if (!allocation)
        exit((int)complain("out of memory or temporary space: %s", strerror(errno)));
    return allocation;
}

void *grow_array(void *items, size_t count, size_t item_size)
{
    if (count & (count - 1))
        return items;
    return must_exist(reallocarray(items, count ? 2 * count : 1, item_size));
}

char *copy_text(const char *text)
{
    return must_exist(strdup(text));
}

char *format_text(const char *format, ...)
{
    va_list arguments;
    char *text;

    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return must_exist(length < 0 ? NULL : text);
}
