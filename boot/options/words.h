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

/* Cuts the next word out of the text, in place. */
bool words_next(struct word_reader *reader, struct word *word);
