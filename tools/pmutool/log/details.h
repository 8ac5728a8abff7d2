/* The diagnostic lines of one case, or those of a boot that belong to no case. */
#pragma once

#include "tools/pmutool/log/log_histogram.h"

typedef LIST_OF(char *) text_list;

struct log_measure {
    char *name;
    char *value; /* a decimal number, as printed */
    char *unit;
};

struct log_fact {
    char *key;
    char *text;
};

/* A rule that a case broke. */
struct log_rule {
    char *id, *promise;
    text_list sources, messages;
    bool known;         /* every one of the messages is excused */
    char *known_reason; /* from a known list, or NULL */
};

struct details {
    text_list messages; /* why a case failed or was skipped */
    text_list notes;
    text_list errors;
    text_list tables;  /* lines laid out for people */
    text_list checked; /* ids of rules */
    text_list rerun;   /* the options that run the case alone */
    LIST_OF(struct log_rule) rules;
    size_t current_rule; /* which of those the next message breaks, from 1 */
    LIST_OF(struct log_fact) facts;
    LIST_OF(struct log_fact) untested; /* features, and why */
    LIST_OF(struct log_measure) measures;
    LIST_OF(struct log_histogram) histograms;
    uint64_t omitted_lines; /* malformed, or beyond the limit on size */
    bool malformed;
    size_t size; /* roughly, the bytes held */
};

/* Takes the text after "# ", and changes it. */
void details_add_line(struct details *details, char *line);

/* Call after the last line. */
void details_finish(struct details *details);

/* Moves what fits into another, and leaves this one empty. */
void details_move(struct details *to, struct details *from);

void details_free(struct details *details);

/* The measure whose name is a stem of this length followed by the suffix, or NULL. */
const struct log_measure *details_find_measure(const struct details *details, const char *stem,
                                               size_t stem_length, const char *suffix);

/* The text of the first platform line with this key, or NULL. */
const char *details_find_fact(const struct details *details, const char *key);

void texts_free(text_list *texts);

/* For filter.KIND.LEVELS.counted, the measure of what was expected; otherwise NULL. */
const struct log_measure *details_expected_filter(const struct details *details,
                                                  const struct log_measure *counted);

/* What follows the prefix, or NULL if the text does not start with it. */
char *after_prefix(const char *text, const char *prefix);

/* The length of what precedes the suffix, or 0 if the text does not end with it. */
size_t before_suffix(const char *text, const char *suffix);

/* Ends the first word and returns it; *text moves on to the next. */
char *take_word(char **text);

/* A case's or measure's name without the PMU or CPU in front. */
const char *without_pmu(const char *name);
