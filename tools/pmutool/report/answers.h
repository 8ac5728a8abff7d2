/* What a boot found out, in plain words, for the summary and the page to lead with. */
#pragma once

#include "tools/pmutool/log/whole_boot.h"

struct answer {
    const char *topic;
    char *subject; /* with the PMU's prefix, if there is one */
    char *text;
};

/* Those of one topic are together. */
typedef LIST_OF(struct answer) answer_list;

answer_list answers_find(const struct whole_boot *whole);
void answers_free(answer_list *answers);

/* Whether the case's tables are what the user ran it for. */
bool answers_include_tables(const struct log_case *result);

/* For skid.EVENT.ROUTE, with or without more after it: the length of skid.EVENT; otherwise 0. */
size_t skid_event_length(const char *name);
