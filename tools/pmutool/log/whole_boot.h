/* A boot together with its cases, for reports that need them all at once. */
#pragma once

#include "tools/pmutool/log/log_reader.h"

struct whole_boot {
    struct log_boot boot;
    LIST_OF(struct log_case) cases;
    uint64_t omitted_cases; /* counted in the totals, but not kept */
};

/*
 * Reads the next boot. Failures may fill this many bytes, and other cases as many again, so that
 * passes never crowd out a failure. Returns false after the last boot.
 */
bool whole_boot_read(struct log_reader *reader, size_t budget, struct whole_boot *whole);

void whole_boot_free(struct whole_boot *whole);
