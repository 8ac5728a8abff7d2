/*
 * A pull reader for JSON, in linear time and constant memory. After an error every call does
 * nothing and every loop ends, so a caller checks `problem` once, at the end.
 */
#pragma once

#include "pmu/events/message.h"

struct json {
    struct span text;
    size_t at;
    uint32_t line;
    size_t line_start;
    uint32_t depth;
    bool at_first_item;
    const char *problem;
};

struct json json_open(struct span text);

/* The first character of the next value, or 0 at the end and after an error. */
char json_peek(struct json *json);

/* Steps into the array or object that json_peek() has found. */
void json_enter(struct json *json);

/* Each returns false when it has stepped out of the array or object. */
bool json_next_element(struct json *json);
bool json_next_member(struct json *json, struct span *key);

/* Consumes a value. Returns a string's contents, still escaped, or a number or literal as written.
 * For an array, an object or null, `start` is NULL. */
struct span json_value(struct json *json);

void json_expect_end(struct json *json);
uint32_t json_column(const struct json *json);

/* Undoes escapes, into `buffer` if there are any. One outside ASCII becomes the byte 0xff. */
struct span json_unescape(struct span string, char *buffer, size_t size);
