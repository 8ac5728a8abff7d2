/* All that a run finds out goes to every listener, as data, in the order that it happens. */
#pragma once

#include "lib/format.h"
#include "lib/histogram.h"
#include "lib/log_format.h"
#include "lib/rule.h"

/* The comment says which fields of struct result are set. */
enum result_kind {
    RESULT_RUN_BEGIN,
    RESULT_PLAN,        /* value: the suites to come */
    RESULT_PLATFORM,    /* name, text */
    RESULT_UNTESTED,    /* name: a feature; text: why */
    RESULT_NOTE,        /* text */
    RESULT_TEXT,        /* text: a line of a table for people */
    RESULT_ERROR,       /* text: a wrong option or set-up, or a crash outside any case */
    RESULT_SUITE_BEGIN, /* name; value: the cases to come */
    RESULT_CASE_BEGIN,  /* name */
    RESULT_PROGRESS,    /* name, value, total */
    RESULT_MEASURE,     /* name, value, hundredths; text: the unit */
    RESULT_HISTOGRAM,   /* name, histogram */
    RESULT_CHART,       /* histogram, for people */
    RESULT_RULE,        /* rule, which the failures after it break */
    RESULT_SOURCE,      /* text: where that rule is stated */
    RESULT_FAILURE,     /* rule, text; verdict: FAIL or KNOWN */
    RESULT_RERUN,       /* text: options */
    RESULT_CHECKED,     /* text: the ids of the rules that the case checked */
    RESULT_CASE_END,    /* name, verdict; text: the reason */
    RESULT_SUITE_END,   /* name, verdict */
    RESULT_RUN_END,     /* value: the status */
};

/* It lasts only for the call. */
struct result {
    enum result_kind kind;
    const char *name, *text;
    int64_t value;
    uint64_t total;
    bool hundredths; /* the value is in those */
    enum verdict verdict;
    const struct rule *rule;
    const struct histogram *histogram;
};

typedef void result_listener(const struct result *result);

#define RESULT_LISTENER(function)                                                                  \
    static result_listener *const registered_##function TABLE_ENTRY("result_listeners") = (function)

extern struct run_totals {
    uint32_t verdicts[VERDICT_COUNT];
    bool refused; /* an option or the set-up is wrong */
    bool crashed; /* outside any case */
} run_totals;

/* While set, it sees each result first. It may change it, or keep it from the listeners by false.
 */
extern bool (*results_filter)(struct result *result);

void results_publish(const struct result *result);

/* The value of a RESULT_MEASURE. */
struct phrase measure_text(const struct result *measure);

#define publish(kind_, ...) results_publish(&(struct result){.kind = (kind_), __VA_ARGS__})

/* A result with a text, and a name unless that is NULL. */
void publish_text(enum result_kind kind, const char *name, const char *pattern, ...) PRINTF_LIKE(3);

#define run_note(...) publish_text(RESULT_NOTE, NULL, __VA_ARGS__)
#define run_print(...) publish_text(RESULT_TEXT, NULL, __VA_ARGS__)
#define run_platform(key, ...) publish_text(RESULT_PLATFORM, key, __VA_ARGS__)

/* Reports a wrong option or set-up. No case runs after it. */
#define run_refuse(...) (run_totals.refused = true, publish_text(RESULT_ERROR, NULL, __VA_ARGS__))
#define run_crash(...) (run_totals.crashed = true, publish_text(RESULT_ERROR, NULL, __VA_ARGS__))
