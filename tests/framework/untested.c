#include "tests/framework/untested.h"

#include "lib/string.h"
#include "tests/framework/results.h"

/* Beyond these, a feature may be published again. */
#define REMEMBERED 128

void untested_publish(const char *prefix, const char *feature, const char *reason)
{
    static char published[REMEMBERED][80];
    static uint32_t count;
    char name[sizeof(published[0])];

    format(name, sizeof(name), "%s%s", prefix, feature);
    for (uint32_t at = 0; at < MIN(count, REMEMBERED); at++) {
        if (!strcmp(published[at], name))
            return;
    }
    memcpy(published[count++ % REMEMBERED], name, sizeof(name));
    publish(RESULT_UNTESTED, .name = name, .text = reason);
}
