#include "boot/options/words.h"

#include "lib/format.h"
#include "lib/string.h"

#define NO_BREAK_SPACE 0xa0

static void decode_utf16(const uint8_t *bytes, size_t size, size_t low_byte, char *text)
{
    for (size_t at = 0; at + 1 < size; at += 2) {
        uint32_t unit = bytes[at + low_byte] | (uint32_t)bytes[at + 1 - low_byte] << 8;

        if (unit != 0xfeff)
            *text++ = (char)(unit == 0 || unit == NO_BREAK_SPACE ? ' ' : unit > 0xff ? '?' : unit);
    }
    *text = '\0';
}

static void decode_utf8(const uint8_t *bytes, size_t size, char *text)
{
    for (size_t at = 0; at < size; at++) {
        if (size - at >= 3 && !memcmp(bytes + at, "\xef\xbb\xbf", 3)) {
            at += 2;
        } else if (size - at >= 2 && !memcmp(bytes + at, "\xc2\xa0", 2)) {
            *text++ = ' ';
            at++;
        } else {
            /* 0x1a is the end-of-file mark that DOS tools append. */
            *text++ = (char)(bytes[at] == 0 || bytes[at] == 0x1a ? ' ' : bytes[at]);
        }
    }
    *text = '\0';
}

void words_decode(const uint8_t *bytes, size_t size, char *text)
{
    if (size >= 2 && (!memcmp(bytes, "\xff\xfe", 2) || (bytes[0] && !bytes[1])))
        decode_utf16(bytes, size, 0, text);
    else if (size >= 2 && (!memcmp(bytes, "\xfe\xff", 2) || (!bytes[0] && bytes[1])))
        decode_utf16(bytes, size, 1, text);
    else
        decode_utf8(bytes, size, text);
}

static bool is_blank(char letter)
{
    return letter == ' ' || letter == '\t' || letter == '\f';
}

static bool ends_line(char letter)
{
    return letter == '\n' || letter == '\r' || !letter;
}

static char *skip_blanks(char *at)
{
    while (is_blank(*at))
        at++;
    return at;
}

static char *skip_to_word(struct word_reader *reader)
{
    char *at = reader->next;

    reader->line += reader->pending == '\n' || (reader->pending == '\r' && *at != '\n');
    for (;; at++) {
        if (*at == '#' || *at == ';') {
            while (!ends_line(*at))
                at++;
        }
        if (!*at || !(is_blank(*at) || ends_line(*at)))
            return at;
        reader->line += *at == '\n' || (*at == '\r' && at[1] != '\n');
    }
}

/* "KEY= NEXT=1" is an empty value and another word; "KEY = VALUE" is one word. */
static bool starts_a_value(const char *at)
{
    if (*at == '#' || *at == ';')
        return false;
    while ((lower_case(*at) >= 'a' && lower_case(*at) <= 'z') || *at == '-')
        at++;
    return *at != '=';
}

bool words_next(struct word_reader *reader, struct word *word)
{
    char *at = skip_to_word(reader);
    char *out = at;
    char quote = 0;

    if (!*at)
        return false;
    *word = (struct word){.key = out, .line = reader->line + 1};
    while (!ends_line(*at)) {
        if (quote ? *at == quote : *at == '"' || (*at == '\'' && out == word->value)) {
            quote = (char)(quote ? 0 : *at);
            at++;
        } else if (!quote && is_blank(*at)) {
            char *after = skip_blanks(at);
            bool joins = word->value ? *after == ',' || ((out == word->value || out[-1] == ',') &&
                                                         starts_a_value(after))
                                     : *after == '=';

            if (!joins)
                break;
            at = after;
        } else if (*at == '=' && !word->value) {
            *out++ = '\0';
            word->value = out;
            at++;
        } else {
            *out++ = *at++;
        }
    }
    word->unclosed_quote = quote != 0;
    reader->pending = *at;
    reader->next = *at ? at + 1 : at;
    *out = '\0';
    return true;
}

uint32_t words_distance(const char *a, const char *b)
{
    uint32_t row[64];
    uint32_t columns = (uint32_t)MIN(strlen(b), ARRAY_SIZE(row) - 1);

    for (uint32_t column = 0; column <= columns; column++)
        row[column] = column;
    for (uint32_t done = 0; a[done] && done < ARRAY_SIZE(row) - 1; done++) {
        uint32_t diagonal = row[0]++;

        for (uint32_t column = 1; column <= columns; column++) {
            uint32_t replace = diagonal + (lower_case(a[done]) != lower_case(b[column - 1]));

            diagonal = row[column];
            row[column] = MIN(replace, MIN(diagonal, row[column - 1]) + 1);
        }
    }
    return row[columns];
}
