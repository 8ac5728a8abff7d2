/* Text as users give it: its encoding, pieces of it, and numbers in it. Comparisons ignore case. */
#pragma once

#include "lib/bits.h"

/* Text that need not be terminated. */
struct span {
    const char *start;
    size_t length;
};

/* The arguments for "%.*s". It leaves room for a reason after quoting overlong input. */
#define SPAN_ARGUMENTS(span) (int)MIN((span).length, 120), (span).start

static inline char lower_case(char letter)
{
    return (char)(letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter);
}

/* 16 for a character that is no hexadecimal digit. */
uint32_t digit_value(char character);

struct span span_of(const char *text);
struct span span_from(struct span span, size_t offset);
struct span span_trim(struct span span);
bool span_is(struct span span, const char *text);
bool span_starts_with(struct span span, const char *prefix);
bool span_ends_with(struct span span, const char *suffix);
bool span_contains(struct span span, struct span part);

/* The offset of the first or last such character, or the span's length if there is none. */
size_t span_find(struct span span, char character);
size_t span_find_last(struct span span, char character);

/* Removes and returns what comes before the first separator. `rest->start` is NULL at the end. */
struct span span_split(struct span *rest, char separator);

/* Hexadecimal after 0x, else in `base`. Fails on anything but digits, and on overflow. */
bool span_number(struct span span, uint32_t base, uint64_t *value);

/* Always terminates, and cuts what does not fit. */
void span_copy(char *to, size_t size, struct span span);

/* Reads decimal or 0x hexadecimal and steps past it. False with no digit, or past 64 bits. */
bool number_parse(const char **text, uint64_t *value);

/* The whole text must be "N" or "LOW-HIGH". */
bool number_parse_range(const char *text, uint64_t *low, uint64_t *high);

/* Levenshtein's. Only the first 96 characters count. */
uint32_t edit_distance(struct span left, struct span right);

/*
 * Turns a file in UTF-8 or UTF-16 into terminated UTF-8, in `size + 2` bytes. Byte order marks go,
 * and NULs, no-break spaces and DOS's end-of-file mark become spaces. Returns the length.
 */
size_t text_decode(const void *file, size_t size, char *text);

/* Steps past one character of UTF-8, and returns it. A byte that starts none is read as Latin-1. */
uint32_t text_next_character(const char **text);
