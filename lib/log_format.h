/* The words of the log and the statuses, for the image that writes them and pmutool that reads. */
#pragma once

#define LOG_FORMAT 1
#define LOG_BEGIN "pmutest begin:"
#define LOG_END "pmutest end:"

/* What a comment line starts with. Any other comment is a failure's message. */
#define LOG_WORD_CASE "case"
#define LOG_WORD_PLATFORM "platform"
#define LOG_WORD_NOTE "note"
#define LOG_WORD_ERROR "error"
#define LOG_WORD_TEXT "|"
#define LOG_WORD_PROGRESS "progress"
#define LOG_WORD_MEASURE "measure"
#define LOG_WORD_HISTOGRAM "histogram"
#define LOG_WORD_RULE "rule"         /* ID PROMISE: what the messages after it break */
#define LOG_WORD_SOURCE "source"     /* where that rule is stated */
#define LOG_WORD_RERUN "rerun"       /* the options that run the failed case alone */
#define LOG_WORD_CHECKED "checked"   /* ID...: every rule that the case checked */
#define LOG_WORD_UNTESTED "untested" /* FEATURE REASON: advertised, and not tested */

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
