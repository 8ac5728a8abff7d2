/* Turns a serial capture into lines of printable UTF-8. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "tools/pmutool/util/printable.h"

#define CAPTURE_LINE_SIZE 262144

struct capture_line {
    char text[CAPTURE_LINE_SIZE];
    bool terminated; /* false when the file ends inside the line */
};

/*
 * Reads the next line that is not blank, without escape codes, NULs and trailing spaces. A line
 * that is too long keeps its start and its end. Returns false at the end of the file.
 */
bool capture_read_line(FILE *file, struct capture_line *line);
