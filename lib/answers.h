/* What a run's measures say, in plain words, for the screen and pmutool's reports to lead with. */
#pragma once

#include "lib/bits.h"

/* A measure, as the log writes it. */
struct named_value {
    const char *name, *value;
};

/* The value whose name is `length` characters of `start` and then `rest`, or NULL. */
const char *named_value_find(const struct named_value *values, size_t count, const char *start,
                             size_t length, const char *rest);

/* The topic lasts; the other two only for the call. Answers of one topic come together. */
typedef void answer_listener(void *context, const char *topic, const char *subject,
                             const char *text);

void answers_from_measures(const struct named_value *measures, size_t count,
                           answer_listener *listener, void *context);

/* Whether a case's tables are what the user ran it for. */
bool answers_want_tables_of(const char *case_name);
