#include "lib/log_format.h"

#include "lib/glob.h"
#include "lib/string.h"

#define FNV_OFFSET_BASIS UINT32_C(0x811c9dc5)
#define FNV_PRIME UINT32_C(0x01000193)

const char *log_after_word(const char *text, const char *word)
{
    size_t length = strlen(word);

    if (strncmp(text, word, length) != 0 || (text[length] && text[length] != ' '))
        return NULL;
    return text + length + (text[length] == ' ');
}

static bool has_data(const char *line)
{
    if (line[0] != '#')
        return log_after_word(line, "ok") || log_after_word(line, "not ok");
    return !log_after_word(line, "# " LOG_WORD_PROGRESS) &&
           !log_after_word(line, "# " LOG_WORD_CHECKSUM);
}

/* 32-bit FNV-1a. Captures drop the spaces at the end of a line, so those are left out. */
bool log_checksum_add(struct log_checksum *checksum, const char *line)
{
    size_t length = strlen(line);

    while (length && line[length - 1] == ' ')
        length--;
    if (length <= strlen("#") || !has_data(line))
        return false;
    if (!checksum->lines++)
        checksum->hash = FNV_OFFSET_BASIS;
    for (size_t at = 0; at <= length; at++)
        checksum->hash = (checksum->hash ^ (at < length ? (uint8_t)line[at] : '\n')) * FNV_PRIME;
    return true;
}

bool log_rule_is_listed(const char *glob, const char *rule)
{
    return glob ? glob_match(glob, rule) : strcmp(rule, "skid_within_limit") != 0;
}
