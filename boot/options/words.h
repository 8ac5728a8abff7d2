/* Turns option text, as editors and shells leave it, into KEY or KEY=VALUE words. */
#pragma once

#include "lib/bits.h"

struct word_reader {
    char *next;
    uint32_t line;
    char pending; /* the separator that the last word's terminator overwrote */
    /* Optional: whether the text starts with an option that no list goes on with. */
    bool (*starts_with_flag)(const char *text);
};

struct word {
    char *key;
    char *value; /* NULL without '=' */
    uint32_t line;
    bool unclosed_quote;
    bool bare_semicolon; /* the value holds one outside quotes */
    bool hides_option;   /* a ';' ends it, and the comment after that starts like KEY=VALUE */
};

/* Cuts the next word out of the text, in place. */
bool words_next(struct word_reader *reader, struct word *word);
