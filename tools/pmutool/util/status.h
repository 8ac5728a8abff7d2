/* Exit statuses. */
#pragma once

#include "lib/log_format.h"

/* Whichever applies first: usage, broken, failed, nothing ran, passed. */
enum status graver_status(enum status a, enum status b);

/* A word or two for people, in capitals. */
const char *status_headline(enum status status);

/* Prints an error and returns STATUS_USAGE. */
enum status complain(const char *format, ...) __attribute__((format(printf, 1, 2)));
