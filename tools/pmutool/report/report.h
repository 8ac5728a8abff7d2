/* The formats of `pmutool report`. Each reads all the logs; the verdict is left in the reader. */
#pragma once

#include "tools/pmutool/log/log_reader.h"

typedef void report_writer(struct log_reader *reader, FILE *out);

report_writer report_text, report_json, report_junit, report_html;

/* `pmutool diff`. The old log must be the baseline of the new one's judge. */
enum status report_diff(struct log_reader *old_log, struct log_reader *new_log, FILE *out);

/* A line for each change, up to the limit, and then as many regressions. */
void report_changes(const struct log_boot *boot, uint64_t limit, FILE *out);
void report_change_totals(enum status status, uint64_t regressions, uint64_t others, FILE *out);
