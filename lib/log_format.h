/* The words of the log and the statuses, for the image that writes them and pmutool that reads. */
#pragma once

#include "lib/bits.h"

#define LOG_FORMAT 2
#define LOG_BEGIN "pmutest begin:"
#define LOG_END "pmutest end:"
#define LOG_KTAP_HEADER "KTAP version 1"
#define LOG_BAIL_OUT "Bail out!"

/* What a comment line starts with. Any other comment is a failure's message. */
#define LOG_WORD_CASE "case"
#define LOG_WORD_PLATFORM "platform"
#define LOG_WORD_NOTE "note"
#define LOG_WORD_ERROR "error"
#define LOG_WORD_TEXT "|"
#define LOG_WORD_PROGRESS "progress"
#define LOG_WORD_MEASURE "measure"
#define LOG_WORD_HISTOGRAM "histogram"
#define LOG_WORD_RULE "rule"           /* ID PROMISE: what the messages after it break */
#define LOG_WORD_SOURCE "source"       /* where that rule is stated */
#define LOG_WORD_RERUN "rerun"         /* the options that run the failed case alone */
#define LOG_WORD_CHECKED "checked"     /* ID...: every rule that the case checked */
#define LOG_WORD_UNTESTED "untested"   /* FEATURE REASON: advertised, and not tested */
#define LOG_WORD_KNOWN "known:"        /* MESSAGE: a failure that known= or an erratum excuses */
#define LOG_WORD_FAILED "failed:"      /* MESSAGE: a failure that starts with one of these words */
#define LOG_WORD_SUBTEST "Subtest:"    /* the suite that starts now */
#define LOG_WORD_SELECTION "selection" /* run GLOB, skip GLOB or strict, from the options */
#define LOG_WORD_CHECKSUM "checksum"   /* LINES HASH: see struct log_checksum */

#define LOG_WORDS                                                                                  \
    LOG_WORD_CASE, LOG_WORD_PLATFORM, LOG_WORD_NOTE, LOG_WORD_ERROR, LOG_WORD_TEXT,                \
        LOG_WORD_PROGRESS, LOG_WORD_MEASURE, LOG_WORD_HISTOGRAM, LOG_WORD_RULE, LOG_WORD_SOURCE,   \
        LOG_WORD_RERUN, LOG_WORD_CHECKED, LOG_WORD_UNTESTED, LOG_WORD_KNOWN, LOG_WORD_FAILED,      \
        LOG_WORD_SUBTEST, LOG_WORD_SELECTION, LOG_WORD_CHECKSUM, "pmutest"

/* A note that starts with this also appears in the summary. */
#define LOG_WARNING "warning: "
/* A case's note that starts with this is a conclusion, which the reports lead with. */
#define LOG_ANSWER "answer: "

/* Keys of platform lines that readers rely on. */
#define LOG_KEY_CPU "cpu"
#define LOG_KEY_LABEL "label"
#define LOG_KEY_BACKEND "backend"

/* What follows " # " on a result line. */
#define LOG_DIRECTIVE_SKIP "SKIP"
#define LOG_DIRECTIVE_KNOWN "XFAIL"
#define LOG_DIRECTIVE_UNEXPECTED_PASS "XPASS"
#define LOG_DIRECTIVE_ERROR "ERROR"
#define LOG_DIRECTIVE_REPORT "REPORT"

enum verdict {
    VERDICT_PASS,
    VERDICT_FAIL,
    VERDICT_KNOWN,
    VERDICT_SKIP,
    VERDICT_ERROR,
    VERDICT_UNEXPECTED_PASS,
    VERDICT_REPORT, /* the case measures, and promises nothing */
    VERDICT_COUNT
};

enum status {
    STATUS_PASS,
    STATUS_FAIL,
    STATUS_USAGE,
    STATUS_ERROR,
    STATUS_NOTHING_RAN
};

/* The end line's counts, in order, and then its status. An unexpected pass counts as a pass. */
#define LOG_END_COUNTS                                                                             \
    {VERDICT_PASS, "pass"}, {VERDICT_FAIL, "fail"}, {VERDICT_KNOWN, "known"},                      \
        {VERDICT_SKIP, "skip"}, {VERDICT_REPORT, "report"},                                        \
    {                                                                                              \
        VERDICT_ERROR, "error"                                                                     \
    }
#define LOG_END_STATUS "status"

struct log_end_count {
    enum verdict verdict;
    const char *key;
};

/*
 * Runs over a boot's comments and results, from the begin line on. A checksum line stands before
 * each suite's result and before the end line, and already covers that line.
 */
struct log_checksum {
    uint32_t lines, hash;
};

/* Takes a line without its indentation. False for one that has no data, and is left out. */
bool log_checksum_add(struct log_checksum *checksum, const char *line);

/* What follows the word and its space, or NULL if the text starts with another word. */
const char *log_after_word(const char *text, const char *word);

/*
 * Whether the RULE-GLOB of a known failure covers a rule. With none, NULL, it covers all but the
 * limit that the user set with max-skid=.
 */
bool log_rule_is_listed(const char *glob, const char *rule);
