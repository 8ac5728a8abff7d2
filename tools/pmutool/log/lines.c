#include "tools/pmutool/log/lines.h"

#include <stdint.h>
#include <string.h>

#define ESCAPE 0x1b
#define DELETE 0x7f
#define KEPT_TAIL ((size_t)1024)

/* What a log copied from a web page has for spaces. */
static const unsigned char no_break_space[] = {0xc2, 0xa0};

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
