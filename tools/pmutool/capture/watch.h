/* Follows a live serial line to the end of one boot, and says how that ended. */
#pragma once

#include <regex.h>
#include <signal.h>

#include "tools/pmutool/log/log_reader.h"

/* Ends a log that has no begin line, so that it is still recognised as one of ours. */
#define WATCH_NEVER_STARTED "pmutest: the image never started"

struct crash_pattern {
    const char *what;
    regex_t regex;
};

enum ending {
    ENDING_NONE,
    ENDING_FINISHED, /* the log itself ended the boot */
    ENDING_CLOSED,
    ENDING_CRASH,
    ENDING_TIMEOUT,
    ENDING_SILENCE,
    ENDING_SIGNAL,
    ENDING_WRITE_ERROR,
};

struct watch {
    int serial;
    int errors; /* a program's standard error, which is passed on; or -1 */
    FILE *log;
    bool quiet;
    /* In seconds, or 0 for no limit. A timeout replaces the limit on silence. */
    double timeout, silence, start_limit;
    double linger; /* how long to go on after the end line */
    LIST_OF(struct crash_pattern) crash_patterns;

    enum ending ending;
    char *cause; /* of a crash or hang; otherwise NULL */
    bool began, ended;
    enum status end_status;

    double started, last_output, stop_at;
};

/* The signal that asked pmutool to stop, or 0. */
extern volatile sig_atomic_t watch_signal;

void watch_catch_signals(void);

/* Takes WHAT=REGEX, and changes it. Returns false after a message. */
bool watch_add_crash_pattern(struct watch *watch, char *text);

/* Copies every byte to the log, and the image's lines to standard output. */
void watch_run(struct watch *watch);

void watch_free(struct watch *watch);
