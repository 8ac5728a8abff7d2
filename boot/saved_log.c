#include "boot/saved_log.h"

#include "boot/console/console.h"
#include "boot/files.h"
#include "boot/info/boot_info.h"
#include "lib/string.h"
#include "lib/text.h"
#include "tests/framework/results.h"

#define LOG_START "# " LOG_BEGIN
/* Which leaves room for a number. */
#define LONGEST_PATH 200

static struct {
    struct path path;
    bool is_open;
    struct phrase problem; /* why it stopped growing */
} saved;

/* The parts of FOLDER/STEM.EXTENSION, and the highest N of STEM.N.EXTENSION in that folder. */
struct numbering {
    const char *name, *extension;
    uint64_t highest;
};

static void note_number(void *context, const char *name)
{
    struct numbering *numbering = context;
    struct span stem = {numbering->name, (size_t)(numbering->extension - numbering->name)};
    uint64_t number;

    if (strlen(name) <= stem.length || name[stem.length] != '.' ||
        !span_contains((struct span){name, stem.length}, stem))
        return;
    name += stem.length + 1;
    if (number_parse(&name, &number) && number < UINT64_MAX &&
        span_is(span_of(name), numbering->extension))
        numbering->highest = MAX(numbering->highest, number);
}

static const char *keep_earlier_log(const char *path)
{
    struct numbering numbering = {.name = path};
    struct path other;
    const char *problem;

    for (const char *at = path; *at; at++) {
        if (*at == '/')
            numbering = (struct numbering){.name = at + 1};
        else if (*at == '.' && at > numbering.name)
            numbering.extension = at;
    }
    if (!numbering.extension)
        numbering.extension = path + strlen(path);
    format(other.text, sizeof(other.text), "%.*s", (int)(numbering.name - path), path);
    problem = boot_info.files.list(other.text, note_number, &numbering);
    if (problem)
        return problem;
    format(other.text, sizeof(other.text), "%.*s.%lu%s", (int)(numbering.extension - path), path,
           numbering.highest + 1, numbering.extension);
    return boot_info.firmware->move(path, other.text);
}

static const char *make_way(const char *path)
{
    enum path_kind kind = boot_info.files.kind(path);
    char start[sizeof(LOG_START) - 1];
    size_t size = sizeof(start);
    const char *problem;

    if (kind != PATH_FILE)
        return kind == PATH_FOLDER ? "it is a folder" : NULL;
    problem = boot_info.firmware->peek(path, start, &size);
    /* An empty file is what a power cut at the very start leaves. */
    if (problem || !size)
        return problem;
    if (size < sizeof(start) || memcmp(start, LOG_START, size) != 0)
        return "that file is not a pmutest log, and is left alone";
    return keep_earlier_log(path);
}

void saved_log_update(void)
{
    bool whole;
    size_t size;
    const char *text = console_take_log(&size, &whole);
    const char *problem;

    if (!saved.is_open || *saved.problem.text)
        return;
    problem = text ? boot_info.firmware->append(saved.path.text, text, size) : "out of memory";
    if (!problem && !whole)
        problem = "one case printed more than 8 MiB";
    if (problem)
        saved.problem = phrase("%s", problem);
}

void saved_log_begin(const char *path)
{
    const char *problem;

    if (!boot_info.firmware)
        problem = "a direct boot has no disk; keep what the console prints";
    else if (!path_from_option(&saved.path, path) || strlen(path) > LONGEST_PATH)
        problem = "the path is longer than 200 bytes";
    else
        problem = make_way(saved.path.text);
    if (!problem) {
        saved.is_open = true;
        saved_log_update();
        problem = *saved.problem.text ? saved.problem.text : NULL;
    }
    if (problem) {
        saved.is_open = false;
        run_refuse("option 'save': cannot write %s: %s", path, problem);
    }
}

bool saved_log_end(const char **printed)
{
    static char line[512];

    *printed = line;
    if (!saved.is_open)
        return true;
    saved_log_update();
    if (*saved.problem.text)
        format(line, sizeof(line), "pmutest: the log in %s is cut short: %s", saved.path.text,
               saved.problem.text);
    else
        format(line, sizeof(line), "pmutest: the log is saved to %s", saved.path.text);
    console_write_line(line, *saved.problem.text ? LINE_BAD : LINE_PLAIN);
    return !*saved.problem.text;
}
