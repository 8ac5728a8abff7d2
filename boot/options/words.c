#include "boot/options/words.h"

#include "lib/format.h"
#include "lib/string.h"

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
