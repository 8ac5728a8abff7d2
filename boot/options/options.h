/* Reads pmutest.cfg and LoadOptions. Builds on the host too. */
#pragma once

#include "lib/options.h"

#define OPTION_ERRORS_KEPT 8

struct option_parser {
    struct options *options;
    char errors[OPTION_ERRORS_KEPT][240];
    uint32_t error_count; /* may exceed the number kept */
};

void options_begin(struct option_parser *parser, struct options *options);

/*
 * Both take the bytes as they were found, and `size + 2` bytes of storage that the options then
 * point into. They go on after an error, so that after= and console= still take effect.
 */
void options_parse_file(struct option_parser *parser, const uint8_t *bytes, size_t size,
                        char *storage);
void options_parse_load_options(struct option_parser *parser, const uint8_t *bytes, size_t size,
                                char *storage);

/* The command line of a direct boot. Words that a VMM or boot loader adds for Linux are ignored. */
void options_parse_kernel_command_line(struct option_parser *parser, const uint8_t *bytes,
                                       size_t size, char *storage);

void options_error(struct option_parser *parser, const char *pattern, ...) PRINTF_LIKE(2);

/* The index-th line of help, or false past the last. */
bool options_help(uint32_t index, const char **usage, const char **meaning);

/*
 * Appends the options that are not at their defaults, each after a space, as a user would type
 * them. For a rerun it leaves out those that choose cases or concern only the output.
 */
void options_format(const struct options *options, bool for_rerun, char *text, size_t size);
