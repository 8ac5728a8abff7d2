/* Turns option text, as editors and shells leave it, into KEY or KEY=VALUE words. */
#pragma once

#include "lib/bits.h"

struct word_reader {
    char *next;
    uint32_t line;
    char pending; /* the separator that the last word's terminator overwrote */
};

struct word {
    char *key;
    char *value; /* NULL without '=' */
    uint32_t line;
    bool unclosed_quote;
};

/* Decodes UTF-8 or UTF-16 into `size + 2` bytes. Beyond ASCII, UTF-16 becomes Latin-1 or '?'. */
void words_decode(const uint8_t *bytes, size_t size, char *text);

/* Cuts the next word out of the text, in place. */
bool words_next(struct word_reader *reader, struct word *word);

/* Edit distance, ignoring letter case; only the first 63 characters count. */
uint32_t words_distance(const char *a, const char *b);
