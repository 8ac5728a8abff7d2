#include "tools/pmutool/util/printable.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define DELETE 0x7f

/* The length of the printable character that starts here, or 0. */
static size_t printable_length(const unsigned char *bytes)
{
    static const uint32_t lowest_for_length[] = {0, 0, 0xa0, 0x800, 0x10000};

    if (bytes[0] < 0x80)
        return bytes[0] >= ' ' && bytes[0] != DELETE;
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4)
        return 0;

    size_t length = 2U + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
    uint32_t code = bytes[0] & (0x7fU >> length);

    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3fU);
    }
    bool surrogate = code >= 0xd800 && code <= 0xdfff;
    bool noncharacter = code == 0xfffe || code == 0xffff || code > 0x10ffff;

    return code < lowest_for_length[length] || surrogate || noncharacter ? 0 : length;
}

void make_printable(char *text)
{
    while (*text) {
        size_t length = printable_length((const unsigned char *)text);

        if (length)
            text += length;
        else
            *text++ = '?';
    }
}
