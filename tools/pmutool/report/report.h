/* The formats of `pmutool report`. Each reads all the logs; the verdict is left in the reader. */
#pragma once

#include "tools/pmutool/log/log_reader.h"

typedef void report_writer(struct log_reader *reader, FILE *out);

report_writer report_text, report_json, report_junit, report_html;
