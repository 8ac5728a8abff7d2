#include "tools/pmutool/capture/watch.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define POLL_MILLISECONDS 50
/* An emulator writes a byte at a time, and waking for each would slow it down. */
#define BATCH_MICROSECONDS 5000
#define SMALL_READ 256
/* For the register dump that follows a crash's first line. */
#define CRASH_DUMP_SECONDS 1
/* For the end line's own line ending. */
#define LINE_END_SECONDS 0.02

volatile sig_atomic_t watch_signal;

static void note_signal(int number)
{
    watch_signal = number;
}

void watch_catch_signals(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};

    for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
        sigaction(numbers[i], &(struct sigaction){.sa_handler = note_signal}, NULL);
}

static double now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

bool watch_add_crash_pattern(struct watch *watch, char *text)
{
    struct crash_pattern pattern = {.what = text};
    char *equals = strchr(text, '=');

    if (!equals || !equals[1] ||
        regcomp(&pattern.regex, equals + 1, REG_EXTENDED | REG_NOSUB) != 0) {
        complain("--crash takes WHAT=REGEX, with an extended regular expression, not '%s'", text);
        return false;
    }
    *equals = '\0';
    LIST_APPEND(&watch->crash_patterns, pattern);
    return true;
}

static void look_for_crash(struct watch *watch, const char *line)
{
    for (size_t i = 0; !watch->cause && i < watch->crash_patterns.count; i++) {
        const struct crash_pattern *pattern = &watch->crash_patterns.items[i];

        if (regexec(&pattern->regex, line, 0, NULL, 0) == 0) {
            watch->cause =
                format_text("crash: %s (%.200s)", pattern->what, line + strspn(line, " "));
            make_printable(watch->cause);
            watch->stop_at = now() + CRASH_DUMP_SECONDS;
        }
    }
}

static void fail_to_write(struct watch *watch, const char *what)
{
    if (!watch_signal && watch->ending != ENDING_WRITE_ERROR)
        complain("cannot write %s: %s", what, strerror(errno));
    watch->ending = watch_signal ? ENDING_SIGNAL : ENDING_WRITE_ERROR;
}

/* Once the image runs, chatter is no sign of life: a host can go on talking over a hung guest. */
static void take_line(void *context, const char *text, bool from_image)
{
    struct watch *watch = context;

    if (!from_image)
        look_for_crash(watch, text);
    else if (!watch->quiet && (puts(text) == EOF || fflush(stdout) != 0))
        fail_to_write(watch, "the output");
    watch->began |= from_image;
    if (from_image || !watch->began)
        watch->last_output = now();
}

static void pass_on_errors(struct watch *watch)
{
    char block[BUFSIZ], *rest = block, *line;
    ssize_t length = read(watch->errors, block, sizeof(block) - 1);

    if (length <= 0) {
        watch->errors = -1;
        return;
    }
    fwrite(block, 1, (size_t)length, stderr);
    block[length] = '\0';
    while ((line = strsep(&rest, "\n")))
        look_for_crash(watch, line);
}

static void note_hang(struct watch *watch, enum ending ending, const char *what, double seconds)
{
    watch->ending = ending;
    watch->cause = format_text("hang: %s %g s", what, seconds);
}

static void check_limits(struct watch *watch, bool idle)
{
    double time = now(), elapsed = time - watch->started;

    if (watch_signal)
        watch->ending = ENDING_SIGNAL;
    else if (watch->stop_at > 0)
        watch->ending = time < watch->stop_at ? ENDING_NONE : ENDING_FINISHED;
    else if (!watch->began && watch->start_limit > 0 && elapsed >= watch->start_limit)
        note_hang(watch, ENDING_SILENCE, "the image did not start within", watch->start_limit);
    else if (watch->timeout > 0 && elapsed >= watch->timeout)
        note_hang(watch, ENDING_TIMEOUT, "timed out after", watch->timeout);
    else if (watch->timeout <= 0 && watch->silence > 0 &&
             time - watch->last_output >= watch->silence * (idle ? 1 : 2))
        note_hang(watch, ENDING_SILENCE, "no output for", watch->silence);
}

/* The reader's file: it ends when the line closes or a limit is reached. */
static ssize_t read_serial(void *context, char *buffer, size_t size)
{
    struct watch *watch = context;

    while (!watch->ending) {
        struct pollfd inputs[] = {{watch->serial, POLLIN, 0}, {watch->errors, POLLIN, 0}};

        poll(inputs, ARRAY_SIZE(inputs),
             watch->ended ? 1 + BATCH_MICROSECONDS / 1000 : POLL_MILLISECONDS);
        if (inputs[1].revents)
            pass_on_errors(watch);
        /* Bytes that wait may be the image's, if this process was itself held up. */
        check_limits(watch, !inputs[0].revents);
        if (watch->ending || !inputs[0].revents)
            continue;

        ssize_t length = read(watch->serial, buffer, size);

        if (length < 0 && (errno == EAGAIN || errno == EINTR))
            continue;
        if (length <= 0) {
            watch->ending = ENDING_CLOSED;
        } else if (!fwrite(buffer, (size_t)length, 1, watch->log) || fflush(watch->log) != 0) {
            fail_to_write(watch, "the log");
        } else {
            if (length < SMALL_READ)
                usleep(BATCH_MICROSECONDS);
            return length;
        }
    }
    return 0;
}

/* What follows the boot still belongs in the log, and may tell of a crash. */
static void linger(struct watch *watch, FILE *file, struct capture_line *line)
{
    if (!watch->cause)
        watch->stop_at = now() + (watch->ended ? watch->linger : 0) + LINE_END_SECONDS;
    while (capture_read_line(file, line))
        look_for_crash(watch, line->text);
    while (watch->errors >= 0 && watch->ending == ENDING_CLOSED &&
           poll(&(struct pollfd){watch->errors, POLLIN, 0}, 1, 0) > 0)
        pass_on_errors(watch);
}

void watch_run(struct watch *watch)
{
    struct log_source source = {
        .path = "the serial line",
        .file = must_exist(fopencookie(watch, "r", (cookie_io_functions_t){.read = read_serial}))};
    struct log_reader *reader = log_reader_open(&source, 1);

    watch->started = watch->last_output = now();
    reader->hooks = (struct log_hooks){watch, .line = take_line};
    while (log_reader_next(reader) == LOG_CASE)
        continue;
    watch->ended = reader->boot.ended;
    watch->end_status = reader->end_status;
    linger(watch, source.file, &reader->line);
    if (watch->cause && (watch->ending == ENDING_FINISHED || watch->ending == ENDING_CLOSED))
        watch->ending = ENDING_CRASH;
    if (!watch->began &&
        (fputs("\n" WATCH_NEVER_STARTED "\n", watch->log) == EOF || fflush(watch->log) != 0))
        fail_to_write(watch, "the log");
    clearerr(stdout); /* an error has been reported */
    log_reader_close(reader);
    fclose(source.file);
}

void watch_free(struct watch *watch)
{
    for (size_t i = 0; i < watch->crash_patterns.count; i++)
        regfree(&watch->crash_patterns.items[i].regex);
    free(watch->crash_patterns.items);
    free(watch->cause);
}
