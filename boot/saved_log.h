/*
 * save=PATH. From before the first case, PATH is this boot's log, as far as it has come. The log
 * that was there becomes NAME.N.EXTENSION, with the next free number. Firmware must be running.
 */
#pragma once

#include <stdbool.h>

/* Writes what the console has kept so far. Calls run_refuse() if the path cannot be used. */
void saved_log_begin(const char *path);

/* Adds what the console has kept since. */
void saved_log_update(void);

/* Adds the rest, and prints a line about it. False if a log was begun and is not whole. */
bool saved_log_end(const char **printed);
