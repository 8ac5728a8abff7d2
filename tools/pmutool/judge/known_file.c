/* Reading known lists. */
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "tools/pmutool/judge/known.h"
#include "tools/pmutool/util/printable.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"

/* The two functions below return what is wrong with the line, or NULL. */
static const char *add_section(struct known_lists *lists, char *line)
{
    size_t length = before_suffix(line, "]");
    char *rest = line + 1;

    if (!length)
        return "a line that starts with [ must end with ]";
    line[length] = '\0';
    LIST_APPEND(&lists->sections, (struct known_section){0});
    while (*rest) {
        const char *condition = take_word(&rest), *equals = strchr(condition, '=');

        if (!equals || equals == condition || !equals[1])
            return "a condition is KEY=VALUE or KEY!=VALUE, with no space inside";
        LIST_APPEND(&lists->sections.items[lists->sections.count - 1].conditions,
                    copy_text(condition));
    }
    return NULL;
}

static const char *add_entry(struct known_lists *lists, char *line, const char *path)
{
    char *cases = take_word(&line), *rules = strchr(cases, ':');

    if (strpbrk(cases, ",;#=\"'") || rules == cases || (rules && !rules[1]))
        return "an entry is one CASE-GLOB:RULE-GLOB, a space and the reason";
    if (rules)
        *rules++ = '\0';

    char *reason = *line ? copy_text(line) : format_text("listed in %s", path);

    make_printable(reason);
    LIST_APPEND(&lists->sections.items[lists->sections.count - 1].entries,
                (struct known_entry){copy_text(cases), rules ? copy_text(rules) : NULL, reason});
    return NULL;
}

static char *trimmed(char *line)
{
    char *at;

    if (after_prefix(line, BYTE_ORDER_MARK))
        line += strlen(BYTE_ORDER_MARK);
    while ((at = strstr(line, NO_BREAK_SPACE))) {
        *at = ' ';
        memmove(at + 1, at + 2, strlen(at + 1));
    }
    while ((at = strpbrk(line, "\t\r\n")))
        *at = ' ';
    for (at = line + strlen(line); at > line && at[-1] == ' ';)
        *--at = '\0';
    return line + strspn(line, " ");
}

bool known_read_file(struct known_lists *lists, const char *path)
{
    FILE *file = fopen(path, "r");
    const char *problem = NULL;
    char *buffer = NULL;
    size_t size = 0, number = 0;
    ssize_t length;

    /* What comes before the first conditions applies always. */
    LIST_APPEND(&lists->sections, (struct known_section){0});
    while (file && !problem && (length = getline(&buffer, &size, file)) > 0) {
        const char *carriage_return = strchr(buffer, '\r');

        number++;
        if (strlen(buffer) != (size_t)length || strchr(buffer, '\033')) {
            problem = "this is not plain UTF-8 text";
        } else if (carriage_return && carriage_return[strspn(carriage_return, "\r\n")]) {
            problem = "lines must end with LF or CRLF";
        } else {
            char *line = trimmed(buffer);

            if (*line && *line != '#')
                problem = *line == '[' ? add_section(lists, line) : add_entry(lists, line, path);
        }
    }
    bool unreadable = !file || ferror(file);

    if (unreadable)
        complain("cannot read %s: %s", path, strerror(errno));
    else if (problem)
        complain("%s, line %zu: %s", path, number, problem);
    if (file)
        fclose(file);
    free(buffer);
    return !unreadable && !problem;
}

static int is_list(const struct dirent *entry)
{
    return before_suffix(entry->d_name, ".txt") > 0;
}

bool known_read_folder(struct known_lists *lists, const char *folder)
{
    struct dirent **names = NULL;
    int count = scandir(folder, &names, is_list, alphasort);
    bool good = count >= 0 || errno == ENOENT;

    if (!good)
        complain("cannot read %s: %s", folder, strerror(errno));
    for (int i = 0; i < count; i++) {
        char *path = format_text("%s/%s", folder, names[i]->d_name);

        good = good && known_read_file(lists, path);
        free(path);
        free(names[i]);
    }
    free(names);
    return good;
}

void known_free(struct known_lists *lists)
{
    for (size_t i = 0; i < lists->sections.count; i++) {
        struct known_section *section = &lists->sections.items[i];

        texts_free(&section->conditions);
        for (size_t j = 0; j < section->entries.count; j++) {
            free(section->entries.items[j].cases);
            free(section->entries.items[j].rules);
            free(section->entries.items[j].reason);
        }
        free(section->entries.items);
    }
    free(lists->sections.items);
    free(lists->facts.items);
    *lists = (struct known_lists){0};
}
