/* `pmutool diff`: what changed between two logs. */
#pragma once

#include "tools/pmutool/log/log_reader.h"

/* Compares each new boot with the old one of the same number, or else with the last old one. */
enum status diff_logs(struct log_reader *old_log, struct log_reader *new_log, FILE *out);
