/*
 * jsmn scans one string or primitive at a time; the structure is followed here. Given a whole file
 * it needs a token per value, searches backwards at each closing bracket and accepts missing
 * commas.
 */
#include "pmu/events/json.h"

#define JSMN_STATIC
#include <jsmn.h>

struct json json_open(struct span text)
{
    return (struct json){.text = text, .line = 1};
}

static void stop(struct json *json, const char *problem)
{
    if (!json->problem)
        json->problem = json->at < json->text.length ? problem : "the file ends too early";
}

char json_peek(struct json *json)
{
    if (json->problem)
        return '\0';
    for (size_t at = json->at; at < json->text.length; at++) {
        char character = json->text.start[at];

        if (character == '\n') {
            json->line++;
            json->line_start = at + 1;
        } else if (character != ' ' && character != '\t' && character != '\r') {
            json->at = at;
            return character;
        }
    }
    json->at = json->text.length;
    return '\0';
}

void json_enter(struct json *json)
{
    if (json->depth == EVENTS_NESTING_LIMIT) {
        stop(json, "nesting is deeper than the limit of 64");
        return;
    }
    json->depth++;
    json->at++;
    json->at_first_item = true;
}

static bool next_item(struct json *json, char closer, const char *problem)
{
    char next = json_peek(json);
    bool is_first = json->at_first_item;

    json->at_first_item = false;
    if (next == closer) {
        json->at++;
        json->depth--;
        return false;
    }
    if (!is_first && next == ',')
        json->at++;
    else if (!is_first)
        stop(json, problem);
    return !json->problem;
}

bool json_next_element(struct json *json)
{
    return next_item(json, ']', "expected ',' or ']'");
}

/* The token that starts here. jsmn stops at the next one, for want of room. */
static int scan_token(const struct json *json, struct span *found)
{
    jsmntok_t token = {.type = JSMN_UNDEFINED};
    struct span rest = span_from(json->text, json->at);
    jsmn_parser parser;
    int result;

    jsmn_init(&parser);
    result = jsmn_parse(&parser, rest.start, rest.length, &token, 1);
    if (token.start != (token.type == JSMN_STRING) || token.end < token.start || !token.type)
        return result < 0 ? result : JSMN_ERROR_INVAL;
    *found = (struct span){rest.start + token.start, (size_t)(token.end - token.start)};
    return 0;
}

static struct span scan_string(struct json *json)
{
    struct span string = {0};
    int result = scan_token(json, &string);

    if (result == JSMN_ERROR_INVAL)
        stop(json, "this string has an invalid escape");
    else if (result < 0 || span_find(string, '\n') < string.length)
        stop(json, "this string is not closed");
    if (json->problem)
        return (struct span){0};
    json->at += string.length + 2;
    return string;
}

static bool skip_digits(struct span *text)
{
    size_t count = 0;

    while (count < text->length && digit_value(text->start[count]) < 10)
        count++;
    *text = span_from(*text, count);
    return count > 0;
}

static bool skip_prefix(struct span *text, const char *prefix)
{
    bool is_there = span_starts_with(*text, prefix);

    *text = span_from(*text, is_there);
    return is_there;
}

static bool is_number(struct span text)
{
    skip_prefix(&text, "-");
    if (!skip_digits(&text) || (skip_prefix(&text, ".") && !skip_digits(&text)))
        return false;
    if (skip_prefix(&text, "e")) {
        if (!skip_prefix(&text, "+"))
            skip_prefix(&text, "-");
        if (!skip_digits(&text))
            return false;
    }
    return text.length == 0;
}

static struct span scan_primitive(struct json *json)
{
    struct span word = {0};

    scan_token(json, &word);

    bool is_null = span_is(word, "null");

    if (!is_null && !is_number(word) && !span_is(word, "true") && !span_is(word, "false")) {
        stop(json, "expected a value");
        return (struct span){0};
    }
    json->at += word.length;
    return is_null ? (struct span){0} : word;
}

bool json_next_member(struct json *json, struct span *key)
{
    if (!next_item(json, '}', "expected ',' or '}'"))
        return false;
    if (json_peek(json) == '"')
        *key = scan_string(json);
    else
        stop(json, "expected a key in double quotes");
    if (json_peek(json) == ':')
        json->at++;
    else
        stop(json, "expected ':'");
    return !json->problem;
}

/* NOLINTNEXTLINE(misc-no-recursion): json_enter() bounds the depth */
struct span json_value(struct json *json)
{
    struct span key;

    switch (json_peek(json)) {
    case '"':
        return scan_string(json);
    case '[':
        for (json_enter(json); json_next_element(json);)
            json_value(json);
        break;
    case '{':
        for (json_enter(json); json_next_member(json, &key);)
            json_value(json);
        break;
    case '\0':
        stop(json, "expected a value");
        break;
    default:
        return scan_primitive(json);
    }
    return (struct span){0};
}

void json_expect_end(struct json *json)
{
    json_peek(json);
    if (json->at < json->text.length)
        stop(json, "expected the end of the file");
}

uint32_t json_column(const struct json *json)
{
    uint32_t column = 1;

    for (size_t at = json->line_start; at < json->at; at++)
        column += ((uint8_t)json->text.start[at] & 0xc0) != 0x80; /* UTF-8 continuation */
    return column;
}

struct span json_unescape(struct span string, char *buffer, size_t size)
{
    size_t length = 0;

    if (span_find(string, '\\') == string.length)
        return string;
    for (size_t at = 0; at < string.length && length < size; at++) {
        char character = string.start[at];
        uint64_t code;

        if (character == '\\') {
            character = string.start[++at];
            if (character == 'u') {
                bool is_ascii =
                    span_number((struct span){string.start + at + 1, 4}, 16, &code) && code < 0x80;

                character = (char)(is_ascii ? code : 0xff);
                at += 4;
            } else if (character >= 'a') {
                character = "\b\f\n\r\t"[span_find(span_of("bfnrt"), character)];
            }
        }
        buffer[length++] = character;
    }
    return (struct span){buffer, length};
}
