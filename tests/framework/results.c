#include "tests/framework/results.h"

extern result_listener *const result_listeners_start[], *const result_listeners_end[];

struct run_totals run_totals;

bool (*results_filter)(struct result *result);

void results_publish(const struct result *result)
{
    bool (*filter)(struct result * result) = results_filter;
    struct result filtered = *result;
    bool wanted;

    /* What the filter itself publishes goes straight through. */
    results_filter = NULL;
    wanted = !filter || filter(&filtered);
    results_filter = filter;
    if (!wanted)
        return;
    if (filtered.kind == RESULT_CASE_END)
        run_totals.verdicts[filtered.verdict]++;
    for (result_listener *const *at = result_listeners_start; at < result_listeners_end; at++)
        (*at)(&filtered);
}

void publish_text(enum result_kind kind, const char *name, const char *pattern, ...)
{
    char text[480];

    FORMAT_ARGUMENTS(text, pattern);
    publish(kind, .name = name, .text = text);
}

struct phrase measure_text(const struct result *measure)
{
    int64_t size = measure->value < 0 ? -measure->value : measure->value;

    if (!measure->hundredths)
        return phrase("%ld", measure->value);
    return phrase("%s%ld.%02ld", measure->value < 0 ? "-" : "", size / 100, size % 100);
}
