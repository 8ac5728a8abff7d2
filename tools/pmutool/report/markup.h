/* Writing XML and HTML in which text from a log stays text. */
#pragma once

#include <stdio.h>

#include "tools/pmutool/log/details.h"

/* Prints the template with each "%s" replaced by its argument, escaped. Knows no other '%'. */
void markup_print(FILE *out, const char *template, ...) __attribute__((format(printf, 2, 3)));

void markup_escape(FILE *out, const char *text, size_t length);

/* Each text on a line of its own, after the prefix. */
void markup_lines(FILE *out, const char *prefix, const text_list *texts);

/* A case's messages as lines, under the rules that they break, and how to rerun it. */
void markup_failures(FILE *out, const struct details *details);
