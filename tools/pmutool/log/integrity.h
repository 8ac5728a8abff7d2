/* Notices lines of a boot that were lost or altered on their way. */
#pragma once

#include "tools/pmutool/log/results.h"

struct integrity {
    uint64_t format;
    uint64_t totals[VERDICT_COUNT]; /* as the result lines gave them */
    struct log_checksum read, announced;
    bool checksum_due; /* .announced covers the next line too */
    bool verified;     /* a checksum covered the last line */
};

/* Each of these records what it finds as the boot's problem. Lines start at their first word. */
void integrity_begin(struct integrity *integrity, struct log_boot *boot, const char *line);
void integrity_line(struct integrity *integrity, struct log_boot *boot, const char *line);
void integrity_case(struct integrity *integrity, struct log_boot *boot,
                    const struct log_case *result);
void integrity_end(const struct integrity *integrity, struct log_boot *boot, const char *line);

/* Finds the word KEY=NUMBER after a space. */
bool find_number(const char *text, const char *key, uint64_t *number);
