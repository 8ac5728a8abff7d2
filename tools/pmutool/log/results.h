/* What a log says: boots, and the cases in them. */
#pragma once

#include <stdio.h>

#include "lib/format.h"
#include "tools/pmutool/log/details.h"
#include "tools/pmutool/util/status.h"

struct log_case {
    char *name;
    char *reason; /* from the result line; may be empty */
    enum verdict verdict;
    struct details details;
};

#define LOG_CHANGE_NEW_ERROR "new error"

/* A difference from the baseline. */
struct log_change {
    const char *kind; /* such as "new failure" */
    char *name, *text;
    bool regression;
    bool case_shows_it; /* its own verdict is a failure or an error */
};

struct log_boot {
    char *log;       /* the file's name */
    uint64_t number; /* from 1, in that file */
    char *version;   /* these three may be NULL */
    char *label;
    char *problem; /* why the log of this boot cannot be trusted */
    uint64_t totals[VERDICT_COUNT];
    enum status status;
    struct details details;
    text_list run, skip; /* the globs that chose its cases */
    bool strict;
    bool ended; /* it has an end line */

    char *baseline; /* the name of the log that it was compared with, or NULL */
    uint64_t baseline_boot;
    uint64_t regressions, other_changes; /* all of them; the list has a limit */
    LIST_OF(struct log_change) changes;
};

const char *log_verdict_name(enum verdict verdict);

static inline bool log_verdict_is_bad(enum verdict verdict)
{
    return verdict == VERDICT_FAIL || verdict == VERDICT_ERROR;
}

/* The one line that best explains a verdict; may be empty. */
const char *log_case_summary(const struct log_case *result);

/* The length of the name's first part, as in "cpu_core/count". */
size_t log_case_suite_length(const struct log_case *result);

void log_case_free(struct log_case *result);

/* Whether a case's name, with or without its prefix, matches as in the image's run= option. */
bool log_case_matches(const char *glob, const char *name);

/* Takes over the text. The first problem is the one reported. */
void log_boot_note_problem(struct log_boot *boot, enum status status, char *text);

/* What the image ran on, as the runner told it; NULL on hardware. */
const char *log_boot_backend(const struct log_boot *boot);

bool log_boot_is_modelled(const struct log_boot *boot);

/* "modelled" or "emulated" when the figures did not come from silicon; otherwise NULL. */
const char *log_boot_caveat(const struct log_boot *boot);

uint64_t log_boot_case_count(const struct log_boot *boot);

/* As in "12 passed, 0 failed, 3 skipped". */
void log_boot_print_totals(const struct log_boot *boot, FILE *out);

void log_boot_drop_changes(struct log_boot *boot);
void log_boot_free(struct log_boot *boot);
