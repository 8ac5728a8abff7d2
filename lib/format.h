/* printf for the image, without floating point. Output is cut to fit and always terminated. */
#pragma once

#include <stdarg.h>

#include "lib/text.h"

void format(char *buffer, size_t size, const char *pattern, ...) PRINTF_LIKE(3);
void format_list(char *buffer, size_t size, const char *pattern, va_list arguments);
void format_append(char *buffer, size_t size, const char *pattern, ...) PRINTF_LIKE(3);

/* A short string by value, for use as an argument: phrase("ctr%u", n).text */
struct phrase {
    char text[128];
};

struct phrase phrase(const char *pattern, ...) PRINTF_LIKE(1);

/* Lower case, with everything outside [a-z0-9] turned into '_'. */
struct phrase fold_name(const char *name);

/* In a function that is like printf: formats the arguments after `pattern` into an array. */
#define FORMAT_ARGUMENTS(array, pattern)                                                           \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, pattern);                                                              \
        format_list(array, sizeof(array), pattern, arguments);                                     \
        va_end(arguments);                                                                         \
    } while (0)

/* The ending of a noun for this many: "%u record%s" */
static inline const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}
