/* `pmutool capture`. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/pmutool/capture/source.h"
#include "tools/pmutool/capture/watch.h"
#include "tools/pmutool/judge/judge.h"
#include "tools/pmutool/report/report.h"
#include "tools/pmutool/util/commands.h"

#define DEFAULT_SILENCE 60
#define MAX_SECONDS 1e7

static const char usage[] =
    "usage: pmutool capture [FLAG...] DEVICE\n"
    "       pmutool capture [FLAG...] --run -- PROGRAM [ARGUMENT...]\n\n"
    "Follows a serial device, a pipe ('-') or a program's output until the end line, a crash or\n"
    "silence, and judges the boot. The KTAP goes to standard output as it arrives, and the\n"
    "summary to standard error.\n\n"
    "  --baud RATE        set the device to this rate; otherwise it keeps the one it has\n"
    "  --log FILE         keep all that arrives; an earlier log there becomes FILE.earlier.N\n"
    "  --silence SECONDS  how much silence is a hang (60)\n"
    "  --timeout SECONDS  limit the whole boot instead\n"
    "  --start SECONDS    limit the wait for the image's first line\n"
    "  --linger SECONDS   go on for this long after the end line\n"
    "  --crash WHAT=REGEX a line of firmware's or a host's that means a crash; may be repeated\n"
    "  --input FILE       what the program reads; otherwise it reads nothing\n"
    "  --quiet            do not print the KTAP\n"
    "  --ending FILE      do not judge; write there how the boot ended, as KEY=VALUE "
    "lines\n" JUDGE_HELP;

static char firmware_crash[] =
    "the firmware caught an exception="
    "Exception Type -|(Synchronous|SError) (Exception at|Abort)|sbi_trap_error";

struct capture {
    struct watch watch;
    struct judge judge;
    const char *baud, *log_path, *ending_path, *input_path;
    bool runs_program;
    int program_status;
};

static double seconds_from(const char *text)
{
    char *end;
    double seconds = strtod(text, &end);

    if (end == text || *end || !(seconds >= 0 && seconds <= MAX_SECONDS))
        exit((int)complain("'%s' is not a number of seconds from 0 to %.0f", text, MAX_SECONDS));
    return seconds;
}

static void parse_flags(struct capture *capture, int argc, char **argv)
{
    static const struct option flags[] = {
        VALUE_FLAG("baud", 'b'),
        VALUE_FLAG("log", 'l'),
        VALUE_FLAG("silence", 's'),
        VALUE_FLAG("timeout", 't'),
        VALUE_FLAG("start", 'S'),
        VALUE_FLAG("linger", 'L'),
        VALUE_FLAG("crash", 'c'),
        VALUE_FLAG("ending", 'e'),
        VALUE_FLAG("input", 'i'),
        {.name = "quiet", .val = 'q'},
        {.name = "run", .val = 'r'},
        {.name = "help", .val = 'h'},
        JUDGE_FLAGS,
        {0},
    };
    struct watch *watch = &capture->watch;
    int flag;

    while ((flag = judge_next_flag(&capture->judge, argc, argv, flags, usage)) != -1) {
        if (flag == 'b')
            capture->baud = optarg;
        else if (flag == 'l')
            capture->log_path = optarg;
        else if (flag == 'e')
            capture->ending_path = optarg;
        else if (flag == 'i')
            capture->input_path = optarg;
        else if (flag == 's')
            watch->silence = seconds_from(optarg);
        else if (flag == 't')
            watch->timeout = seconds_from(optarg);
        else if (flag == 'S')
            watch->start_limit = seconds_from(optarg);
        else if (flag == 'L')
            watch->linger = seconds_from(optarg);
        else if (flag == 'q')
            watch->quiet = true;
        else if (flag == 'r')
            capture->runs_program = true;
        else if (!watch_add_crash_pattern(watch, optarg))
            exit(STATUS_USAGE);
    }
    if (optind == argc || (argc - optind > 1 && !capture->runs_program))
        exit((int)complain(
            "capture takes one device, or --run and a program; see pmutool capture --help"));
}

static bool is_same_file(const struct stat *about, const char *path)
{
    struct stat other;

    return path && stat(path, &other) == 0 && other.st_dev == about->st_dev &&
           other.st_ino == about->st_ino;
}

static bool is_log(const char *path)
{
    struct capture_line *line = must_exist(malloc(sizeof(*line)));
    FILE *file = fopen(path, "r");
    bool found = false;

    while (file && !found && capture_read_line(file, line))
        found = strstr(line->text, LOG_BEGIN) || strstr(line->text, WATCH_NEVER_STARTED);
    if (file)
        fclose(file);
    free(line);
    return found;
}

static bool keep_earlier_log(const char *path)
{
    for (unsigned number = 1;; number++) {
        char *aside = format_text("%s.earlier.%u", path, number);
        bool taken = access(aside, F_OK) == 0, moved = !taken && rename(path, aside) == 0;

        free(aside);
        if (!taken)
            return moved;
    }
}

/* Returns NULL after a message. */
static FILE *open_log(const struct capture *capture, const char *device)
{
    const char *path = capture->log_path, *obstacle = NULL;
    struct stat about;
    FILE *log = NULL;

    if (!path)
        return must_exist(tmpfile());
    if (stat(path, &about) == 0) {
        if (!S_ISREG(about.st_mode))
            obstacle = "it is not an ordinary file";
        else if (is_same_file(&about, device) ||
                 is_same_file(&about, capture->judge.baseline_source.path))
            obstacle = "it is also an input";
        else if (about.st_size && !is_log(path))
            obstacle = "it holds something other than a pmutest log";
        else if (about.st_size && !keep_earlier_log(path))
            obstacle = strerror(errno);
    }
    if (!obstacle && !(log = fopen(path, "w+e")))
        obstacle = strerror(errno);
    if (obstacle)
        complain("cannot write the log to %s: %s", path, obstacle);
    return log;
}

static enum status write_ending(const struct capture *capture)
{
    static const char *const names[] = {[ENDING_FINISHED] = "finished",
                                        [ENDING_CLOSED] = "exit",
                                        [ENDING_CRASH] = "crash",
                                        [ENDING_TIMEOUT] = "timeout",
                                        [ENDING_SILENCE] = "silence"};
    const struct watch *watch = &capture->watch;
    FILE *file = fopen(capture->ending_path, "w");

    if (file) {
        fprintf(file, "ending=%s\nbegan=%s\nprogram_status=%d\ncause=%s\n", names[watch->ending],
                watch->began ? "yes" : "no", capture->program_status,
                watch->cause ? watch->cause : "");
        if (watch->ended)
            fprintf(file, "end_status=%d\n", (int)watch->end_status);
    }
    if (!file || fclose(file) != 0)
        return complain("cannot write %s: %s", capture->ending_path, strerror(errno));
    return STATUS_PASS;
}

static enum status judge_log(struct capture *capture, const char *name)
{
    struct log_source source = {.path = capture->log_path ? capture->log_path : name,
                                .file = capture->watch.log};
    struct log_reader *reader = log_reader_open(&source, 1);

    rewind(source.file);
    reader->problem = capture->watch.cause;
    judge_attach(&capture->judge, reader);
    report_text(reader, stderr);

    enum status status = reader->status;

    log_reader_close(reader);
    return status;
}

static int follow(struct capture *capture, char **arguments)
{
    struct watch *watch = &capture->watch;
    struct source source;

    if (!judge_prepare(&capture->judge) ||
        (!capture->runs_program && !source_open_device(&source, arguments[0], capture->baud)) ||
        !(watch->log = open_log(capture, arguments[0])))
        return STATUS_USAGE;
    watch_catch_signals();
    if (capture->runs_program &&
        !source_start_program(&source, arguments,
                              capture->input_path ? capture->input_path : "/dev/null"))
        return STATUS_USAGE;
    watch->serial = source.serial;
    watch->errors = source.errors;
    watch_run(watch);
    capture->program_status = source_close(&source, watch->ending == ENDING_CLOSED);
    if (watch_signal)
        return SHELL_SIGNAL_BASE + watch_signal;
    if (watch->ending == ENDING_WRITE_ERROR)
        return STATUS_USAGE;
    return (int)(capture->ending_path ? write_ending(capture) : judge_log(capture, arguments[0]));
}

int capture_main(int argc, char **argv)
{
    struct capture capture = {.watch.silence = DEFAULT_SILENCE};

    watch_add_crash_pattern(&capture.watch, firmware_crash);
    parse_flags(&capture, argc, argv);
    /* Once the caller is gone, nobody would read the ending. */
    if (capture.ending_path)
        prctl(PR_SET_PDEATHSIG, SIGTERM);

    int status = follow(&capture, argv + optind);

    if (capture.watch.log)
        fclose(capture.watch.log);
    watch_free(&capture.watch);
    judge_free(&capture.judge);
    return status;
}
