/* What a case says besides its checks: notes, measures and signs of progress. */
#include "tests/framework/current_case.h"
#include "tests/framework/untested.h"

#define PROGRESS_MICROSECONDS 2000000
#define STALL_SECONDS 120

void case_untested(const char *feature, const char *pattern, ...)
{
    char reason[sizeof(current.reason)];

    FORMAT_INTO(reason, pattern);
    untested_publish(current.visited ? current.visited->prefix : current.prefix, feature, reason);
}

void case_note(const char *pattern, ...)
{
    char text[400];

    FORMAT_INTO(text, pattern);
    run_note("%s%s", whereabouts().text, text);
}

void case_print(const char *pattern, ...)
{
    char text[400];

    FORMAT_INTO(text, pattern);
    run_print("%s", text);
}

static uint64_t stall_seconds(void)
{
    return settings.case_timeout ? settings.case_timeout : STALL_SECONDS;
}

static void extend_deadline(void)
{
    current.deadline = clock_now() + stall_seconds() * machine.clock_hz;
}

void case_start_clocks(void)
{
    current.next_progress = clock_after(PROGRESS_MICROSECONDS);
    extend_deadline();
}

void case_keep_alive(void)
{
    smp_heartbeat();
    if (clock_now() > current.deadline)
        case_error("it made no progress for %lu s (case-timeout=)", stall_seconds());
}

void case_progress(const char *what, uint64_t done, uint64_t total)
{
    smp_heartbeat();
    extend_deadline();
    if (clock_now() < current.next_progress)
        return;
    publish(RESULT_PROGRESS, .name = phrase("%s%s", current.prefix, what).text,
            .value = (int64_t)done, .total = total);
    current.next_progress = clock_after(PROGRESS_MICROSECONDS);
}

static void publish_named(struct result result)
{
    char name[256];

    format(name, sizeof(name), "%s%s", current.prefix, result.name);
    result.name = name;
    results_publish(&result);
}

void case_measure(int64_t value, const char *unit, const char *name_pattern, ...)
{
    char name[200];

    FORMAT_INTO(name, name_pattern);
    publish_named((struct result){RESULT_MEASURE, .name = name, .text = unit, .value = value});
}

void case_measure_hundredths(int64_t hundredths, const char *unit, const char *name_pattern, ...)
{
    char name[200];

    FORMAT_INTO(name, name_pattern);
    publish_named((struct result){RESULT_MEASURE, .name = name, .text = unit, .value = hundredths,
                                  .hundredths = true});
}

void case_histogram(const char *name, const struct histogram *histogram)
{
    publish_named((struct result){RESULT_HISTOGRAM, .name = name, .histogram = histogram});
}
