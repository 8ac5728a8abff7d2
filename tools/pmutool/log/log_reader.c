#include "tools/pmutool/log/log_reader.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define BEGIN_MARKER "# " LOG_BEGIN
#define END_MARKER "# " LOG_END
#define INDENT "  "
#define MAX_GLOBS 1024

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

static void start_boot(struct log_reader *reader)
{
    reader->boot.log =
        copy_text(reader->sources->name ? reader->sources->name : reader->sources->path);
    make_printable(reader->boot.log);
    reader->boot.number = ++reader->boots_in_file;
    reader->boots++;
    reader->state = IN_BOOT;
    reader->end_status = STATUS_PASS;
    reader->unprefixed = false;
    reader->case_running = false;
    free(reader->last_case);
    reader->last_case = NULL;
}

static void show_line(const struct log_reader *reader, const char *text, bool from_image)
{
    if (reader->hooks.line)
        reader->hooks.line(reader->hooks.context, text, from_image);
}

static void read_begin_line(struct log_reader *reader, char *line)
{
    char *version = strstr(line, " version=");

    start_boot(reader);
    reader->unprefixed = line == reader->line.text;
    show_line(reader, line, true);
    integrity_begin(&reader->integrity, &reader->boot, line);
    if (version)
        reader->boot.version = copy_text(after_prefix(take_word(&version), "version="));
}

static enum log_event finish_boot(struct log_reader *reader)
{
    struct log_boot *boot = &reader->boot;
    /* The image counts as failures what a known list excuses afterwards. */
    bool excused = reader->end_status == STATUS_FAIL && reader->integrity.totals[VERDICT_FAIL];

    details_move(&boot->details, &reader->pending);
    details_finish(&boot->details);
    if (reader->problem)
        log_boot_note_problem(boot, STATUS_ERROR, copy_text(reader->problem));
    if (!excused)
        boot->status = graver_status(boot->status, reader->end_status);
    if (boot->totals[VERDICT_ERROR])
        boot->status = graver_status(boot->status, STATUS_ERROR);
    if (boot->totals[VERDICT_FAIL])
        boot->status = graver_status(boot->status, STATUS_FAIL);
    if (reader->hooks.boot)
        reader->hooks.boot(reader->hooks.context, boot);
    reader->status = graver_status(reader->status, boot->status);
    reader->state = BETWEEN_BOOTS;
    return LOG_BOOT_END;
}

static enum log_event finish_case(struct log_reader *reader, const char *name, enum verdict verdict,
                                  const char *reason)
{
    struct log_case *result = &reader->result;

    *result = (struct log_case){copy_text(name), copy_text(reason), verdict, reader->pending};
    reader->pending = (struct details){0};
    details_finish(&result->details);
    integrity_case(&reader->integrity, &reader->boot, result);
    if (reader->hooks.result)
        reader->hooks.result(reader->hooks.context, &reader->boot, result);
    reader->boot.totals[result->verdict]++;
    reader->case_running = false;
    return LOG_CASE;
}

static enum log_event cut_off(struct log_reader *reader)
{
    const char *cause = reader->problem ? reader->problem : "the log is cut off";

    log_boot_note_problem(&reader->boot, STATUS_ERROR,
                          reader->last_case ? format_text("%s; the last case started was %s", cause,
                                                          reader->last_case)
                                            : format_text("%s, before the first case", cause));
    if (!reader->case_running || !reader->last_case)
        return finish_boot(reader);
    reader->state = BOOT_CUT_OFF;
    return finish_case(reader, reader->last_case, VERDICT_ERROR,
                       reader->problem ? reader->problem : "the log ends inside this case");
}

static enum log_event read_end_line(struct log_reader *reader, const char *line)
{
    uint64_t status;

    if (!find_number(line, LOG_END_STATUS, &status) || status > STATUS_NOTHING_RAN)
        return cut_off(reader);
    reader->boot.ended = true;
    integrity_end(&reader->integrity, &reader->boot, line);
    /* In a damaged log, the status may be what was damaged. */
    reader->end_status = reader->boot.problem ? STATUS_ERROR : (enum status)status;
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
    if (strcasecmp(directive, LOG_DIRECTIVE_KNOWN) == 0)
        return VERDICT_KNOWN;
    if (!ok)
        return VERDICT_FAIL;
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

static void read_selection(struct log_boot *boot, const char *text)
{
    const char *glob;

    if (boot->run.count + boot->skip.count >= MAX_GLOBS)
        return;
    if ((glob = log_after_word(text, "run")))
        LIST_APPEND(&boot->run, copy_text(glob));
    else if ((glob = log_after_word(text, "skip")))
        LIST_APPEND(&boot->skip, copy_text(glob));
    else if (log_after_word(text, "strict"))
        boot->strict = true;
}

static void read_diagnostic(struct log_reader *reader, char *text)
{
    const char *rest;

    if ((rest = log_after_word(text, LOG_WORD_CASE))) {
        details_move(&reader->boot.details, &reader->pending);
        free(reader->last_case);
        reader->last_case = copy_text(rest);
        reader->case_running = true;
    } else if ((rest = log_after_word(text, LOG_WORD_SELECTION))) {
        read_selection(&reader->boot, rest);
    } else if (log_after_word(text, LOG_WORD_PLATFORM) || log_after_word(text, LOG_WORD_ERROR) ||
               log_after_word(text, LOG_WORD_UNTESTED)) {
        if ((rest = log_after_word(text, LOG_WORD_PLATFORM " " LOG_KEY_LABEL)) &&
            !reader->boot.label)
            reader->boot.label = copy_text(rest);
        details_add_line(&reader->boot.details, text);
    } else if (!log_after_word(text, LOG_WORD_PROGRESS) &&
               !log_after_word(text, LOG_WORD_CHECKSUM) &&
               !log_after_word(text, LOG_WORD_SUBTEST)) {
        details_add_line(&reader->pending, text);
    }
}

static bool is_plan(const char *text)
{
    const char *count = after_prefix(text, "1..");

    return count && *count && !count[strspn(count, "0123456789")];
}

static bool starts_ktap(const char *text)
{
    return after_prefix(text, "# ") || after_prefix(text, LOG_KTAP_HEADER) ||
           after_result_number(text) || is_plan(text) || after_prefix(text, LOG_BAIL_OUT);
}

/* Skips indentation, and a timestamp if this capture has them. NULL for a line of chatter. */
static char *find_ktap(const struct log_reader *reader, char *line)
{
    /* A capture that is started by hand may have no timestamp on its first line. */
    size_t before_header = before_suffix(line, LOG_KTAP_HEADER);

    if (before_header && !strchr(line, '#'))
        return line + before_header;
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

    if (!text) {
        show_line(reader, line, false);
        return false;
    }
    if (!reader->line.terminated && !after_prefix(text, END_MARKER))
        return false; /* half a result line could have lost its directive */
    bool indented =
        (size_t)(text - line) >= strlen(INDENT) && after_prefix(text - strlen(INDENT), INDENT);

    show_line(reader, indented ? text - strlen(INDENT) : text, true);
    integrity_line(&reader->integrity, &reader->boot, text);
    if (after_prefix(text, END_MARKER)) {
        *event = read_end_line(reader, text);
        return true;
    }
    if ((rest = after_result_number(text))) {
        *event = LOG_CASE;
        return read_result_line(reader, text[0] == 'o', rest);
    }
    if (text[0] == '#') {
        read_diagnostic(reader, text + strlen("# "));
    } else if (after_prefix(text, LOG_KTAP_HEADER)) {
        reader->unprefixed = text == line + strspn(line, " ");
        details_move(&reader->boot.details, &reader->pending);
    }
    return false;
}

/* Takes over the text. */
static enum log_event broken_boot(struct log_reader *reader, char *problem)
{
    start_boot(reader);
    log_boot_note_problem(&reader->boot, STATUS_ERROR, problem);
    return finish_boot(reader);
}

static char *why_no_output(const struct log_reader *reader)
{
    if (reader->problem)
        return format_text("%s, before the image printed anything", reader->problem);
    return copy_text("there is no pmutest output: the image never started");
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
        *event =
            broken_boot(reader, copy_text("the log has an end line, but its start is missing"));
        return true;
    } else {
        show_line(reader, line, false);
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
            return broken_boot(reader, why_no_output(reader));
        close_source(reader);
    }
    return LOG_DONE;
}
