/* Writes the results as KTAP. */
#include "boot/console/console.h"
#include "lib/ktap.h"
#include "tests/framework/results.h"
#include "tests/framework/settings.h"

static enum line_kind line_kind;

static void write_line(const char *line)
{
    console_write_line(line, line_kind);
}

static struct ktap ktap = {.write_line = write_line};

static enum line_kind kind_of_lines(const struct result *result)
{
    switch (result->kind) {
    case RESULT_MEASURE:
    case RESULT_HISTOGRAM:
    case RESULT_CHECKED:
        return LINE_DATA;
    case RESULT_PLAN:
    case RESULT_SUITE_BEGIN:
        return LINE_PLAIN;
    case RESULT_CASE_END:
    case RESULT_SUITE_END:
        return result->verdict == VERDICT_FAIL || result->verdict == VERDICT_ERROR ? LINE_BAD
                                                                                   : LINE_PLAIN;
    default:
        return LINE_COMMENT;
    }
}

/* So that a reader can tell a case that was not chosen from one that is gone. */
static void write_selection(void)
{
    for (uint32_t at = 0; at < settings.run.count; at++)
        ktap_comment(&ktap, LOG_WORD_SELECTION " run %s", settings.run.items[at]);
    for (uint32_t at = 0; at < settings.skip.count; at++)
        ktap_comment(&ktap, LOG_WORD_SELECTION " skip %s", settings.skip.items[at]);
    if (settings.strict)
        ktap_comment(&ktap, LOG_WORD_SELECTION " strict");
}

static void write_text(const struct result *result)
{
    static const char *const words[] = {
        [RESULT_PLATFORM] = LOG_WORD_PLATFORM, [RESULT_UNTESTED] = LOG_WORD_UNTESTED,
        [RESULT_NOTE] = LOG_WORD_NOTE,         [RESULT_TEXT] = LOG_WORD_TEXT,
        [RESULT_ERROR] = LOG_WORD_ERROR,       [RESULT_SOURCE] = LOG_WORD_SOURCE,
        [RESULT_RERUN] = LOG_WORD_RERUN,       [RESULT_CHECKED] = LOG_WORD_CHECKED,
    };

    ktap_comment(&ktap, "%s %s%s%s", words[result->kind], result->name ? result->name : "",
                 result->name ? " " : "", result->text);
}

static void write_result(const struct result *result)
{
    line_kind = kind_of_lines(result);
    switch (result->kind) {
    case RESULT_RUN_BEGIN:
        ktap_begin(&ktap, PMUTEST_VERSION);
        break;
    case RESULT_PLAN:
        ktap_open(&ktap, NULL, (uint32_t)result->value);
        write_selection();
        if (settings.backend)
            ktap_comment(&ktap, LOG_WORD_PLATFORM " " LOG_KEY_BACKEND " %s", settings.backend);
        break;
    case RESULT_SUITE_BEGIN:
        ktap_open(&ktap, result->name, (uint32_t)result->value);
        break;
    case RESULT_CASE_BEGIN:
        ktap_comment(&ktap, LOG_WORD_CASE " %s", result->name);
        break;
    case RESULT_PROGRESS:
        ktap_comment(&ktap, LOG_WORD_PROGRESS " %s %ld of %lu", result->name, result->value,
                     result->total);
        break;
    case RESULT_MEASURE:
        ktap_comment(&ktap, LOG_WORD_MEASURE " %s %s %s", result->name, measure_text(result).text,
                     result->text);
        break;
    case RESULT_HISTOGRAM:
        ktap_histogram(&ktap, result->name, result->histogram);
        break;
    case RESULT_CHART:
        ktap_chart(&ktap, result->histogram);
        break;
    case RESULT_RULE:
        ktap_comment(&ktap, LOG_WORD_RULE " %s %s", result->rule->id, result->rule->promise);
        break;
    case RESULT_FAILURE:
        ktap_failure(&ktap, result->text, result->verdict == VERDICT_KNOWN);
        break;
    case RESULT_CASE_END:
        ktap_result(&ktap, result->verdict, result->name, result->text);
        break;
    case RESULT_SUITE_END:
        ktap_close(&ktap, result->verdict, result->name, "every case skipped");
        break;
    case RESULT_RUN_END:
        ktap_end(&ktap, run_totals.verdicts, (enum status)result->value);
        break;
    default:
        write_text(result);
    }
}

RESULT_LISTENER(write_result);
