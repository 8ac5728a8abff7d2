#include "tools/pmutool/log/lines.h"

#include <stdint.h>
#include <string.h>

#define ESCAPE 0x1b
#define DELETE 0x7f
#define KEPT_TAIL ((size_t)1024)

/* What a log copied from a web page has for spaces. */
static const unsigned char no_break_space[] = {0xc2, 0xa0};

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

static int next_byte(FILE *file)
{
    int byte;

    do
        byte = getc_unlocked(file);
    while (byte == '\0');
    return byte;
}

/* ECMA-48. A control character ends a sequence early, so that a broken one takes no line along. */
static void skip_escape_sequence(FILE *file)
{
    int byte = next_byte(file);
    int last_inner_byte = '/';

    if (byte == '[' || byte == ']') {
        last_inner_byte = byte == '[' ? '?' : UINT8_MAX;
        byte = next_byte(file);
    }
    while (byte >= ' ' && byte <= last_inner_byte)
        byte = next_byte(file);
    if (byte != EOF && byte < ' ')
        ungetc(byte, file);
}

static size_t read_raw_line(FILE *file, struct capture_line *line)
{
    size_t length = 0;
    int byte;

    while ((byte = next_byte(file)) != EOF && byte != '\n' && byte != '\r') {
        if (byte == ESCAPE) {
            skip_escape_sequence(file);
        } else if (byte == no_break_space[1] && length &&
                   line->text[length - 1] == (char)no_break_space[0]) {
            line->text[length - 1] = ' ';
        } else if (byte == '\t' || (byte >= ' ' && byte != DELETE)) {
            if (length == CAPTURE_LINE_SIZE - 1) {
                length -= KEPT_TAIL;
                memcpy(line->text + length - KEPT_TAIL, line->text + length, KEPT_TAIL);
            }
            line->text[length++] = (char)(byte == '\t' ? ' ' : byte);
        }
    }
    line->terminated = byte != EOF;
    return length;
}

bool capture_read_line(FILE *file, struct capture_line *line)
{
    size_t length;

    do {
        length = read_raw_line(file, line);
        while (length && line->text[length - 1] == ' ')
            length--;
    } while (!length && line->terminated);
    line->text[length] = '\0';
    make_printable(line->text);
    return length > 0;
}
