/* Reads logs one case at a time, so that memory does not grow with their length. */
#pragma once

#include "tools/pmutool/log/lines.h"
#include "tools/pmutool/log/results.h"

struct log_source {
    const char *path; /* "-" is standard input */
    FILE *file;       /* NULL, unless the caller opens and closes it */
};

enum log_event {
    LOG_CASE,     /* .result is ready, and .boot as far as it has been read */
    LOG_BOOT_END, /* .boot is complete; a file with no boot in it yields a broken one */
    LOG_DONE,
};

struct log_reader {
    /* Valid until the next call. A caller that takes one over sets it to zero. */
    struct log_case result;
    struct log_boot boot;
    /* Over all the boots so far. */
    enum status status;
    uint64_t boots;

    const struct log_source *sources;
    size_t sources_left;
    FILE *file;
    uint64_t boots_in_file;
    enum {
        BETWEEN_BOOTS,
        IN_BOOT,
        BOOT_CUT_OFF
    } state;
    bool unprefixed; /* the capture puts no timestamp before a line */
    bool line_held;  /* the line starts the next boot */
    char *last_case;
    bool case_running;
    struct details pending;
    struct capture_line line;
};

/* Returns NULL after a message if a source cannot be read. */
struct log_reader *log_reader_open(const struct log_source *sources, size_t count);
enum log_event log_reader_next(struct log_reader *reader);
void log_reader_close(struct log_reader *reader);
