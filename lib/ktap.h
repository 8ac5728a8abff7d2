/* The KTAP writer. Whatever text it is given stays inside one line. */
#pragma once

#include "lib/format.h"
#include "lib/histogram.h"
#include "lib/log_format.h"

struct ktap {
    void (*write_line)(const char *line);
    uint32_t depth;     /* open blocks */
    uint32_t number[2]; /* results so far in each */
    struct log_checksum checksum;
    bool checksum_due; /* before the next line */
};

void ktap_begin(struct ktap *ktap, const char *version);

/* The outermost block has no name. */
void ktap_open(struct ktap *ktap, const char *name, uint32_t plan);

/* Ends a nested block, and writes its result. */
void ktap_close(struct ktap *ktap, enum verdict verdict, const char *name, const char *reason);

void ktap_result(struct ktap *ktap, enum verdict verdict, const char *name, const char *reason);

/* A failure's message, which no reader can then take for another kind of line. */
void ktap_failure(struct ktap *ktap, const char *message, bool known);

void ktap_end(struct ktap *ktap, const uint32_t totals[VERDICT_COUNT], enum status status);

/* Writes "# " and the text. */
void ktap_comment(struct ktap *ktap, const char *pattern, ...) PRINTF_LIKE(2);

void ktap_histogram(struct ktap *ktap, const char *name, const struct histogram *histogram);

/* The same as a bar chart of a few rows, for people. */
void ktap_chart(struct ktap *ktap, const struct histogram *histogram);
