/* Where a capture's bytes come from: a serial device, or a program that pmutool starts. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* A shell's status for a signal is its number plus this. */
#define SHELL_SIGNAL_BASE 128

struct source {
    int serial, errors; /* .errors is -1 for a device */
    pid_t program;      /* or 0 */
};

/* These two return false after a message. A rate of NULL keeps the device's. */
bool source_open_device(struct source *source, const char *path, const char *baud);
bool source_start_program(struct source *source, char *const *arguments, const char *input_path);

/* Ends the program, unless it has closed its output and ends by itself. Gives a shell's status. */
int source_close(struct source *source, bool output_closed);
