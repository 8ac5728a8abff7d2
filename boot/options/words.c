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

    while ((reader->pending == '#' || reader->pending == ';') && !ends_line(*at))
        at++;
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

/* "200; tight" has a comment, while "rack#3" and "C#" are whole values. */
static bool starts_comment(const char *at)
{
    return (*at == ';' && (is_blank(at[1]) || ends_line(at[1]))) || (*at == '#' && is_blank(at[1]));
}

static bool goes_on_after_blank(const struct word_reader *reader, const struct word *word,
                                const char *end, const char *after)
{
    if (!word->value)
        return *after == '=';
    if (*after == ',')
        return true;
    if (end == word->value)
        return starts_a_value(after);
    return end[-1] == ',' && starts_a_value(after) &&
           !(reader->starts_with_flag && reader->starts_with_flag(after));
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

            if (!goes_on_after_blank(reader, word, out, after))
                break;
            at = after;
        } else if (!quote && starts_comment(at)) {
            char *comment = skip_blanks(at + 1);

            word->hides_option = *at == ';' && !strchr("#;", *comment) && !starts_a_value(comment);
            break;
        } else if (*at == '=' && !word->value) {
            *out++ = '\0';
            word->value = out;
            at++;
        } else {
            word->bare_semicolon |= !quote && word->value && *at == ';';
            *out++ = *at++;
        }
    }
    word->unclosed_quote = quote != 0;
    reader->pending = *at;
    reader->next = *at ? at + 1 : at;
    *out = '\0';
    return true;
}
