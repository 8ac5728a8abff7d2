#include "tools/pmutool/util/status.h"

#include <stdarg.h>
#include <stdio.h>

#include "tools/pmutool/util/printable.h"

static const struct {
    unsigned gravity;
    const char *headline;
} statuses[] = {
    [STATUS_PASS] = {0, "PASS"},         [STATUS_NOTHING_RAN] = {1, "NOTHING TESTED"},
    [STATUS_FAIL] = {2, "FAIL"},         [STATUS_ERROR] = {3, "ERROR"},
    [STATUS_USAGE] = {4, "USAGE ERROR"},
};

enum status graver_status(enum status a, enum status b)
{
    return statuses[a].gravity >= statuses[b].gravity ? a : b;
}

const char *status_headline(enum status status)
{
    return statuses[status].headline;
}

enum status complain(const char *format, ...)
{
    va_list arguments;
    char text[8192];

    va_start(arguments, format);
    vsnprintf(text, sizeof(text), format, arguments);
    va_end(arguments);
    make_printable(text);
    fprintf(stderr, "pmutool: %s\n", text);
    return STATUS_USAGE;
}
