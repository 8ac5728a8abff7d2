#include "tools/pmutool/log/log_reader.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define BEGIN_MARKER "# " LOG_BEGIN
#define END_MARKER "# " LOG_END

static bool is_readable(const struct log_source *source)
{
    struct stat about;

    if (source->file || strcmp(source->path, "-") == 0)
        return true;
    if (stat(source->path, &about) != 0 || access(source->path, R_OK) != 0)
        return false;
    errno = EISDIR;
    return !S_ISDIR(about.st_mode);
}

struct log_reader *log_reader_open(const struct log_source *sources, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!is_readable(&sources[i])) {
            complain("cannot read %s: %s", sources[i].path, strerror(errno));
            return NULL;
        }
    }
    struct log_reader *reader = must_exist(calloc(1, sizeof(*reader)));

    reader->sources = sources;
    reader->sources_left = count;
    return reader;
}

static void open_source(struct log_reader *reader)
{
    const struct log_source *source = reader->sources;

    reader->file = source->file;
    if (!reader->file)
        reader->file = strcmp(source->path, "-") == 0 ? stdin : fopen(source->path, "r");
    if (!reader->file)
        exit((int)complain("cannot read %s: %s", source->path, strerror(errno)));
    reader->boots_in_file = 0;
}

static void close_source(struct log_reader *reader)
{
    if (ferror(reader->file))
        reader->status = complain("cannot read %s: %s", reader->sources->path, strerror(errno));
    if (!reader->sources->file && reader->file != stdin)
        fclose(reader->file);
    reader->file = NULL;
    reader->sources++;
    reader->sources_left--;
}

void log_reader_close(struct log_reader *reader)
{
    if (reader->file)
        close_source(reader);
    log_case_free(&reader->result);
    log_boot_free(&reader->boot);
    details_free(&reader->pending);
    free(reader->last_case);
    free(reader);
}

/* Finds the word KEY=NUMBER; the key includes its leading space and its equals sign. */
static bool find_number(const char *text, const char *key, uint64_t *number)
{
    const char *found = strstr(text, key);

    if (!found || !isdigit((unsigned char)found[strlen(key)]))
        return false;
    *number = strtoull(found + strlen(key), NULL, 10);
    return true;
}

/* Takes over the text. The first problem is the one reported. */
static void note_problem(struct log_boot *boot, enum status status, char *text)
{
    boot->status = graver_status(boot->status, status);
    if (boot->problem)
        free(text);
    else
        boot->problem = text;
}

static void start_boot(struct log_reader *reader)
{
    reader->boot.log = copy_text(reader->sources->path);
    make_printable(reader->boot.log);
    reader->boot.number = ++reader->boots_in_file;
    reader->boots++;
    reader->state = IN_BOOT;
    reader->unprefixed = false;
    reader->case_running = false;
    free(reader->last_case);
    reader->last_case = NULL;
}

static void read_begin_line(struct log_reader *reader, char *line)
{
    char *version = strstr(line, " version=");
    uint64_t format;

    start_boot(reader);
    if (find_number(line, " format=", &format) && format != LOG_FORMAT) {
        note_problem(&reader->boot, STATUS_USAGE,
                     format_text("the log has format %" PRIu64 ", and this pmutool reads format %d",
                                 format, LOG_FORMAT));
    }
    if (version)
        reader->boot.version = copy_text(after_prefix(take_word(&version), "version="));
}

static enum log_event finish_boot(struct log_reader *reader)
{
    struct log_boot *boot = &reader->boot;

    details_move(&boot->details, &reader->pending);
    details_finish(&boot->details);
    if (boot->totals[VERDICT_ERROR])
        boot->status = graver_status(boot->status, STATUS_ERROR);
    if (boot->totals[VERDICT_FAIL])
        boot->status = graver_status(boot->status, STATUS_FAIL);
    reader->status = graver_status(reader->status, boot->status);
    reader->state = BETWEEN_BOOTS;
    return LOG_BOOT_END;
}

static enum log_event finish_case(struct log_reader *reader, const char *name, enum verdict verdict,
                                  const char *reason)
{
    reader->result =
        (struct log_case){copy_text(name), copy_text(reason), verdict, reader->pending};
    reader->pending = (struct details){0};
    details_finish(&reader->result.details);
    reader->boot.totals[verdict]++;
    reader->case_running = false;
    return LOG_CASE;
}

static enum log_event cut_off(struct log_reader *reader)
{
    note_problem(&reader->boot, STATUS_ERROR,
                 reader->last_case ? format_text("the log is cut off; the last case started was %s",
                                                 reader->last_case)
                                   : copy_text("the log is cut off"));
    if (!reader->case_running || !reader->last_case)
        return finish_boot(reader);
    reader->state = BOOT_CUT_OFF;
    return finish_case(reader, reader->last_case, VERDICT_ERROR, "the log ends inside this case");
}

/* The end line's totals reveal result lines that the serial line lost or garbled. */
static enum log_event read_end_line(struct log_reader *reader, const char *line)
{
    static const char *const keys[] = {
        [VERDICT_PASS] = " pass=", [VERDICT_FAIL] = " fail=",   [VERDICT_KNOWN] = " known=",
        [VERDICT_SKIP] = " skip=", [VERDICT_ERROR] = " error=",
    };
    struct log_boot *boot = &reader->boot;
    uint64_t number;

    if (!find_number(line, " status=", &number) || number > STATUS_NOTHING_RAN)
        return cut_off(reader);
    boot->status = graver_status(boot->status, (enum status)number);
    for (enum verdict verdict = VERDICT_PASS; verdict <= VERDICT_ERROR; verdict++) {
        uint64_t seen = boot->totals[verdict] +
                        (verdict == VERDICT_PASS ? boot->totals[VERDICT_UNEXPECTED_PASS] : 0);

        if (!find_number(line, keys[verdict], &number) || number != seen) {
            note_problem(boot, STATUS_ERROR,
                         format_text("the log is damaged: its result lines give%s%" PRIu64
                                     ", and its end line does not",
                                     keys[verdict], seen));
        }
    }
    return finish_boot(reader);
}

/* What follows "ok N " or "not ok N ", or NULL. */
static char *after_result_number(const char *text)
{
    char *number = after_prefix(text, text[0] == 'n' ? "not ok " : "ok ");
    size_t digits = number ? strspn(number, "0123456789") : 0;

    return digits && number[digits] == ' ' ? number + digits + 1 : NULL;
}

static enum verdict verdict_of(bool ok, const char *directive)
{
    if (strcasecmp(directive, LOG_DIRECTIVE_ERROR) == 0 || strcasecmp(directive, "TIMEOUT") == 0)
        return VERDICT_ERROR;
    if (!ok)
        return strcasecmp(directive, LOG_DIRECTIVE_KNOWN) == 0 ? VERDICT_KNOWN : VERDICT_FAIL;
    if (strcasecmp(directive, LOG_DIRECTIVE_SKIP) == 0)
        return VERDICT_SKIP;
    if (strcasecmp(directive, LOG_DIRECTIVE_REPORT) == 0)
        return VERDICT_REPORT;
    return strcasecmp(directive, LOG_DIRECTIVE_UNEXPECTED_PASS) == 0 ? VERDICT_UNEXPECTED_PASS
                                                                     : VERDICT_PASS;
}

/* A case is told from a suite by its dot, because captures do not all keep indentation. */
static bool read_result_line(struct log_reader *reader, bool ok, char *rest)
{
    const char *name = take_word(&rest);

    if (!strchr(name, '.')) {
        details_move(&reader->boot.details, &reader->pending);
        return false;
    }
    rest += strspn(rest, "# ");
    const char *directive = take_word(&rest);

    finish_case(reader, name, verdict_of(ok, directive), rest);
    return true;
}

static void read_diagnostic(struct log_reader *reader, char *text)
{
    const char *rest;

    if ((rest = after_prefix(text, "case "))) {
        details_move(&reader->boot.details, &reader->pending);
        free(reader->last_case);
        reader->last_case = copy_text(rest);
        reader->case_running = true;
    } else if (after_prefix(text, "platform ") || after_prefix(text, "error ")) {
        if ((rest = after_prefix(text, "platform label ")) && !reader->boot.label)
            reader->boot.label = copy_text(rest);
        details_add_line(&reader->boot.details, text);
    } else if (!after_prefix(text, "progress ")) {
        details_add_line(&reader->pending, text);
    }
}

static bool starts_ktap(const char *text)
{
    return after_prefix(text, "# ") || after_prefix(text, "KTAP version ") ||
           after_result_number(text);
}

/* Skips indentation, and a timestamp if this capture has them. NULL for a line of chatter. */
static char *find_ktap(const struct log_reader *reader, char *line)
{
    line += strspn(line, " ");
    for (char *text = line; *text; text++) {
        if ((text == line || !isalnum((unsigned char)text[-1]) || !islower((unsigned char)*text)) &&
            starts_ktap(text))
            return text;
        if (reader->unprefixed)
            break;
    }
    return NULL;
}

/* Returns whether the line completes an event. */
static bool read_boot_line(struct log_reader *reader, char *line, enum log_event *event)
{
    char *text = find_ktap(reader, line), *rest;

    if (!text)
        return false;
    if (after_prefix(text, END_MARKER)) {
        *event = read_end_line(reader, text);
        return true;
    }
    if (!reader->line.terminated)
        return false; /* half a result line could have lost its directive */
    if ((rest = after_result_number(text))) {
        *event = LOG_CASE;
        return read_result_line(reader, text[0] == 'o', rest);
    }
    if (text[0] == '#') {
        read_diagnostic(reader, text + strlen("# "));
    } else {
        reader->unprefixed |= text == line;
        details_move(&reader->boot.details, &reader->pending);
    }
    return false;
}

static enum log_event broken_boot(struct log_reader *reader, const char *problem)
{
    start_boot(reader);
    note_problem(&reader->boot, STATUS_ERROR, copy_text(problem));
    return finish_boot(reader);
}

static bool read_line(struct log_reader *reader, enum log_event *event)
{
    char *line = reader->line.text;
    char *begin = strstr(line, BEGIN_MARKER);

    if (reader->state == IN_BOOT) {
        /* After a reset the next begin line can follow half a line; quoted, it is not whole. */
        if (!begin || !strstr(begin, " format="))
            return read_boot_line(reader, line, event);
        reader->line_held = true;
        *event = cut_off(reader);
        return true;
    }
    if (begin) {
        read_begin_line(reader, begin);
    } else if (strstr(line, END_MARKER " pass=")) {
        *event = broken_boot(reader, "the log has an end line, but its start is missing");
        return true;
    }
    return false;
}

enum log_event log_reader_next(struct log_reader *reader)
{
    enum log_event event;

    log_case_free(&reader->result);
    if (reader->state == BOOT_CUT_OFF)
        return finish_boot(reader);
    if (reader->state == BETWEEN_BOOTS)
        log_boot_free(&reader->boot);
    while (reader->sources_left) {
        if (!reader->file)
            open_source(reader);
        while (reader->line_held || capture_read_line(reader->file, &reader->line)) {
            reader->line_held = false;
            if (read_line(reader, &event))
                return event;
        }
        if (reader->state == IN_BOOT)
            return cut_off(reader);
        if (!reader->boots_in_file)
            return broken_boot(reader, "there is no pmutest output: the image never started");
        close_source(reader);
    }
    return LOG_DONE;
}
