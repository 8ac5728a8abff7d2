/*
 * The one place where a verdict is made. A reader that has a judge gives results that the known
 * lists and the baseline have already been applied to, so all reports and the status agree.
 */
#pragma once

#include <getopt.h>

#include "tools/pmutool/judge/baseline.h"
#include "tools/pmutool/judge/known.h"

struct judge {
    struct known_lists known;
    const char *lists_folder; /* NULL for the one that comes with pmutool */
    struct log_source baseline_source;
    struct baseline baseline;
};

enum judge_flag {
    JUDGE_KNOWN = 0x100,
    JUDGE_LISTS,
    JUDGE_FACT,
    JUDGE_BASELINE,
    JUDGE_FLAGS_END
};

/* For a command's table of flags, and its help. */
#define VALUE_FLAG(name, value)                                                                    \
    {                                                                                              \
        name, required_argument, NULL, value                                                       \
    }
#define KNOWN_FLAGS                                                                                \
    VALUE_FLAG("known", JUDGE_KNOWN), VALUE_FLAG("lists", JUDGE_LISTS),                            \
        VALUE_FLAG("fact", JUDGE_FACT)
#define JUDGE_FLAGS KNOWN_FLAGS, VALUE_FLAG("baseline", JUDGE_BASELINE)

#define KNOWN_HELP                                                                                 \
    "  --known FILE       your own list of known failures; may be repeated\n"                      \
    "  --lists FOLDER     the lists to use in place of those that come with pmutest\n"             \
    "  --fact KEY=VALUE   a fact for the lists' conditions, beyond the log's; may be repeated\n"
#define JUDGE_HELP                                                                                 \
    "  --baseline LOG     compare with an earlier log, and fail on a regression\n" KNOWN_HELP

/*
 * Like getopt_long(), but acts on the judge's flags itself. Ends the program on a wrong flag, and
 * after printing the usage for 'h'.
 */
int judge_next_flag(struct judge *judge, int argc, char **argv, const struct option *flags,
                    const char *usage);

/* Reads the lists and opens the baseline. Returns false after a message. */
bool judge_prepare(struct judge *judge);

void judge_attach(struct judge *judge, struct log_reader *reader);
void judge_free(struct judge *judge);
