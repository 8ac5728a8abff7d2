/* Reads logs one case at a time, so that memory does not grow with their length. */
#pragma once

#include "tools/pmutool/log/integrity.h"
#include "tools/pmutool/log/lines.h"
#include "tools/pmutool/log/results.h"

struct log_source {
    const char *path; /* "-" is standard input */
    FILE *file;       /* NULL, unless the caller opens and closes it */
    const char *name; /* for reports; NULL for the path */
};

enum log_event {
    LOG_CASE,     /* .result is ready, and .boot as far as it has been read */
    LOG_BOOT_END, /* .boot is complete; a file with no boot in it yields a broken one */
    LOG_DONE,
};

/* Sees what is read before the reader's caller does. Any of the functions may be NULL. */
struct log_hooks {
    void *context;
    /* A line of the image's, without any prefix, or else one of chatter. */
    void (*line)(void *context, const char *text, bool from_image);
    /* These may change the verdict, and add to the boot's status. */
    void (*result)(void *context, struct log_boot *boot, struct log_case *result);
    void (*boot)(void *context, struct log_boot *boot);
};

struct log_reader {
    struct log_hooks hooks;
    /* Why the capture stopped, if the caller knows that something went wrong. */
    const char *problem;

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
    enum status end_status;
    struct integrity integrity;
    bool case_running;
    struct details pending;
    struct capture_line line;
};

/* Returns NULL after a message if a source cannot be read. */
struct log_reader *log_reader_open(const struct log_source *sources, size_t count);
enum log_event log_reader_next(struct log_reader *reader);
void log_reader_close(struct log_reader *reader);
