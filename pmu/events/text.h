/* Text that is not terminated, numbers in it, and messages. Comparisons ignore case. */
#pragma once

#include "pmu/events/events.h"

#define EVENTS_COUNT(array) (sizeof(array) / sizeof((array)[0]))

struct span {
    const char *start;
    size_t length;
};

/* The arguments for "%.*s". */
#define SPAN_ARGUMENTS(span) (int)(span).length, (span).start

static inline char events_lower(char character)
{
    return (char)(character >= 'A' && character <= 'Z' ? character + ('a' - 'A') : character);
}

/* Returns 16 for a character that is no hexadecimal digit. */
uint32_t events_digit(char character);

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

/* Drops a UTF-8 byte order mark. Returns NULL, or why the text cannot be read. */
const char *events_check_encoding(struct span *text);

/* These know %s, %.*s, %u and %llx. events_fail() replaces the message, and returns false. */
void events_append(struct events_message *message, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
bool events_fail(struct events_message *message, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
