/* Lists of failures that are other people's known defects. docs/runner.md describes the files. */
#pragma once

#include "tools/pmutool/log/results.h"

struct known_entry {
    char *cases, *rules; /* globs; .rules may be NULL */
    char *reason;
};

struct known_section {
    text_list conditions;
    LIST_OF(struct known_entry) entries;
};

struct known_lists {
    LIST_OF(struct known_section) sections;
    LIST_OF(const char *) facts; /* KEY=VALUE; a later one wins, and any beats the log's */
};

/* These return false after a message. */
bool known_read_file(struct known_lists *lists, const char *path);
bool known_read_folder(struct known_lists *lists, const char *folder);

/* The boot may be NULL, and then only the given facts count. */
bool known_section_applies(const struct known_lists *lists, const struct known_section *section,
                           const struct log_boot *boot);

/* Excuses the listed rules that the case broke, with their reasons, and judges it again. */
void known_judge(const struct known_lists *lists, const struct log_boot *boot,
                 struct log_case *result);

void known_free(struct known_lists *lists);
