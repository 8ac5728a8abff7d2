#include "lib/text.h"

#define COMPARED_LENGTH 96
#define BYTE_ORDER_MARK 0xfeff
#define NO_BREAK_SPACE 0xa0
#define DOS_END_OF_FILE 0x1a

uint32_t digit_value(char character)
{
    char lower = lower_case(character);

    if (lower >= '0' && lower <= '9')
        return (uint32_t)(lower - '0');
    return lower >= 'a' && lower <= 'f' ? (uint32_t)(lower - 'a' + 10) : 16;
}

struct span span_of(const char *text)
{
    struct span span = {text, 0};

    while (text[span.length])
        span.length++;
    return span;
}

struct span span_from(struct span span, size_t offset)
{
    if (offset > span.length)
        offset = span.length;
    return offset ? (struct span){span.start + offset, span.length - offset} : span;
}

static bool is_blank(char character)
{
    return character == ' ' || character == '\t' || character == '\r' || character == '\n';
}

struct span span_trim(struct span span)
{
    while (span.length && is_blank(span.start[0]))
        span = span_from(span, 1);
    while (span.length && is_blank(span.start[span.length - 1]))
        span.length--;
    return span;
}

static size_t common_prefix(struct span span, const char *text)
{
    size_t same = 0;

    while (same < span.length && text[same] &&
           lower_case(span.start[same]) == lower_case(text[same]))
        same++;
    return same;
}

bool span_is(struct span span, const char *text)
{
    size_t same = common_prefix(span, text);

    return same == span.length && !text[same];
}

bool span_starts_with(struct span span, const char *prefix)
{
    return !prefix[common_prefix(span, prefix)];
}

bool span_ends_with(struct span span, const char *suffix)
{
    size_t length = span_of(suffix).length;

    return length <= span.length && span_is(span_from(span, span.length - length), suffix);
}

bool span_contains(struct span span, struct span part)
{
    for (size_t at = 0; at + part.length <= span.length; at++)
        if (common_prefix((struct span){span.start + at, part.length}, part.start) == part.length)
            return true;
    return false;
}

size_t span_find(struct span span, char character)
{
    size_t at = 0;

    while (at < span.length && span.start[at] != character)
        at++;
    return at;
}

size_t span_find_last(struct span span, char character)
{
    for (size_t at = span.length; at--;)
        if (span.start[at] == character)
            return at;
    return span.length;
}

struct span span_split(struct span *rest, char separator)
{
    struct span first = {rest->start, span_find(*rest, separator)};

    *rest = first.length < rest->length ? span_from(*rest, first.length + 1) : (struct span){0};
    return first;
}

bool span_number(struct span span, uint32_t base, uint64_t *value)
{
    if (span_starts_with(span, "0x")) {
        span = span_from(span, 2);
        base = 16;
    }
    *value = 0;
    for (size_t i = 0; i < span.length; i++) {
        uint32_t digit = digit_value(span.start[i]);

        if (digit >= base || __builtin_mul_overflow(*value, base, value) ||
            __builtin_add_overflow(*value, digit, value))
            return false;
    }
    return span.length > 0;
}

void span_copy(char *to, size_t size, struct span span)
{
    size_t length = span.length < size ? span.length : size - 1;

    for (size_t i = 0; i < length; i++)
        to[i] = span.start[i];
    to[length] = '\0';
}

bool number_parse(const char **text, uint64_t *value)
{
    bool hexadecimal = span_starts_with((struct span){*text, **text ? 2 : 0}, "0x");
    struct span digits = {*text, hexadecimal ? 2 : 0};

    while (digit_value(digits.start[digits.length]) < (hexadecimal ? 16 : 10))
        digits.length++;
    if (!span_number(digits, 10, value))
        return false;
    *text += digits.length;
    return true;
}

bool number_parse_range(const char *text, uint64_t *low, uint64_t *high)
{
    if (!number_parse(&text, low))
        return false;
    *high = *low;
    if (*text == '-') {
        text++;
        if (!number_parse(&text, high))
            return false;
    }
    return !*text && *low <= *high;
}

uint32_t edit_distance(struct span left, struct span right)
{
    uint32_t row[COMPARED_LENGTH + 1];
    uint32_t rows = MIN((uint32_t)left.length, COMPARED_LENGTH);
    uint32_t columns = MIN((uint32_t)right.length, COMPARED_LENGTH);

    for (uint32_t column = 0; column <= columns; column++)
        row[column] = column;
    for (uint32_t i = 0; i < rows; i++) {
        uint32_t diagonal = row[0]++;

        for (uint32_t j = 0; j < columns; j++) {
            uint32_t replaced =
                diagonal + (lower_case(left.start[i]) != lower_case(right.start[j]));

            diagonal = row[j + 1];
            row[j + 1] = MIN(replaced, MIN(row[j], row[j + 1]) + 1);
        }
    }
    return row[columns];
}

static bool reads_as_space(uint32_t code)
{
    return !code || code == NO_BREAK_SPACE || code == DOS_END_OF_FILE;
}

static size_t put_utf8(uint32_t code, char *text)
{
    size_t length = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;

    for (size_t at = length; --at; code >>= 6)
        text[at] = (char)(0x80 | (code & 0x3f));
    text[0] = (char)(length == 1 ? code : code | 0xf00 >> length);
    return length;
}

static size_t decode_utf16(const uint8_t *bytes, size_t size, size_t low_byte, char *text)
{
    size_t length = 0;
    uint32_t lead = 0;

    for (size_t at = 0; at + 1 < size; at += 2) {
        uint32_t code = bytes[at + low_byte] | (uint32_t)bytes[at + 1 - low_byte] << 8;
        /* Each unit still to come needs a byte. Only a file of mostly wide characters lacks room.
         */
        bool fits = length + 4 + (size - at - 2) / 2 <= size + 1;

        if (code >> 10 == 0x37)
            code = lead ? 0x10000 + ((lead & 0x3ff) << 10 | (code & 0x3ff)) : '?';
        lead = code >> 10 == 0x36 ? code : 0;
        if (code != BYTE_ORDER_MARK && !lead)
            length += put_utf8(reads_as_space(code)  ? ' '
                               : code < 0x80 || fits ? code
                                                     : '?',
                               text + length);
    }
    return length;
}

static size_t decode_utf8(const uint8_t *bytes, size_t size, char *text)
{
    size_t length = 0;

    for (size_t at = 0; at < size; at++) {
        if (bytes[at] == 0xef && size - at >= 3 && bytes[at + 1] == 0xbb && bytes[at + 2] == 0xbf) {
            at += 2;
        } else if (bytes[at] == 0xc2 && size - at >= 2 && bytes[at + 1] == NO_BREAK_SPACE) {
            text[length++] = ' ';
            at++;
        } else {
            text[length++] =
                (char)(bytes[at] < 0x80 && reads_as_space(bytes[at]) ? ' ' : bytes[at]);
        }
    }
    return length;
}

size_t text_decode(const void *file, size_t size, char *text)
{
    const uint8_t *bytes = file;
    uint32_t first = size < 2 ? 0 : (uint32_t)bytes[0] << 8 | bytes[1];
    size_t length;

    /* Without a mark, UTF-16 shows by the NUL in its first character. */
    if (first == 0xfffe || (first > 0xff && !(first & 0xff)))
        length = decode_utf16(bytes, size, 0, text);
    else if (first == BYTE_ORDER_MARK || (first && first <= 0xff))
        length = decode_utf16(bytes, size, 1, text);
    else
        length = decode_utf8(bytes, size, text);
    text[length] = '\0';
    return length;
}

uint32_t text_next_character(const char **text)
{
    const uint8_t *bytes = (const uint8_t *)(*text)++;
    uint32_t more = bytes[0] >= 0xf0 ? 3 : bytes[0] >= 0xe0 ? 2 : bytes[0] >= 0xc2;
    uint32_t code = bytes[0] & 0x3fU >> more;

    for (uint32_t at = 1; at <= more; at++) {
        if (bytes[at] >> 6 != 2)
            return bytes[0];
        code = code << 6 | (bytes[at] & 0x3f);
    }
    *text += more;
    return more ? code : bytes[0];
}
