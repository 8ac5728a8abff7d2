#include "lib/ktap.h"

#include "lib/string.h"

#define LINE_SIZE 512
#define CHART_ROWS 12
#define CHART_BAR "****************************************"

static void write_line(struct ktap *ktap, const char *lead, const char *pattern, va_list arguments)
{
    char line[LINE_SIZE];
    const char *indent = ktap->depth > 1 ? "  " : "";
    size_t used;

    format(line, sizeof(line), "%s%s", indent, lead);
    used = strlen(line);
    format_list(line + used, sizeof(line) - used, pattern, arguments);
    for (char *at = line; *at; at++) {
        if ((uint8_t)*at < ' ' || (uint8_t)*at > '~')
            *at = '?';
    }
    log_checksum_add(&ktap->checksum, line + strlen(indent));
    if (ktap->checksum_due)
        ktap->write_line(
            phrase("# " LOG_WORD_CHECKSUM " %u %08x", ktap->checksum.lines, ktap->checksum.hash)
                .text);
    ktap->checksum_due = false;
    ktap->write_line(line);
}

static PRINTF_LIKE(2) void plain_line(struct ktap *ktap, const char *pattern, ...)
{
    va_list arguments;

    va_start(arguments, pattern);
    write_line(ktap, "", pattern, arguments);
    va_end(arguments);
}

void ktap_comment(struct ktap *ktap, const char *pattern, ...)
{
    va_list arguments;

    va_start(arguments, pattern);
    write_line(ktap, "# ", pattern, arguments);
    va_end(arguments);
}

void ktap_begin(struct ktap *ktap, const char *version)
{
    ktap_comment(ktap, LOG_BEGIN " version=%s format=%u", version, LOG_FORMAT);
}

void ktap_open(struct ktap *ktap, const char *name, uint32_t plan)
{
    ktap->number[ktap->depth++] = 0;
    plain_line(ktap, LOG_KTAP_HEADER);
    if (name)
        ktap_comment(ktap, LOG_WORD_SUBTEST " %s", name);
    plain_line(ktap, "1..%u", plan);
}

void ktap_close(struct ktap *ktap, enum verdict verdict, const char *name, const char *reason)
{
    ktap->depth--;
    ktap->checksum_due = true;
    ktap_result(ktap, verdict, name, reason);
}

void ktap_failure(struct ktap *ktap, const char *message, bool known)
{
    static const char *const words[] = {LOG_WORDS};
    const char *lead = known ? LOG_WORD_KNOWN " " : "";

    for (size_t at = 0; at < ARRAY_SIZE(words) && !*lead; at++) {
        if (log_after_word(message, words[at]))
            lead = LOG_WORD_FAILED " ";
    }
    ktap_comment(ktap, "%s%s", lead, message);
}

void ktap_end(struct ktap *ktap, const uint32_t totals[VERDICT_COUNT], enum status status)
{
    static const struct log_end_count counts[] = {LOG_END_COUNTS};
    char text[160] = "";

    for (size_t at = 0; at < ARRAY_SIZE(counts); at++) {
        enum verdict verdict = counts[at].verdict;

        format_append(text, sizeof(text), " %s=%u", counts[at].key,
                      totals[verdict] +
                          (verdict == VERDICT_PASS ? totals[VERDICT_UNEXPECTED_PASS] : 0));
    }
    ktap->depth = 0;
    /* A TAP reader ignores the end line, and no result tells it of these. */
    if (status == STATUS_USAGE || (status == STATUS_ERROR && !totals[VERDICT_ERROR]))
        plain_line(ktap, LOG_BAIL_OUT " See the errors above.");
    ktap->checksum_due = true;
    ktap_comment(ktap, LOG_END "%s " LOG_END_STATUS "=%u", text, status);
}

void ktap_result(struct ktap *ktap, enum verdict verdict, const char *name, const char *reason)
{
    static const struct {
        const char *result, *directive;
    } forms[VERDICT_COUNT] = {
        [VERDICT_PASS] = {"ok", ""},
        [VERDICT_FAIL] = {"not ok", ""},
        [VERDICT_SKIP] = {"ok", " # " LOG_DIRECTIVE_SKIP},
        [VERDICT_KNOWN] = {"ok", " # " LOG_DIRECTIVE_KNOWN},
        [VERDICT_UNEXPECTED_PASS] = {"ok", " # " LOG_DIRECTIVE_UNEXPECTED_PASS},
        [VERDICT_ERROR] = {"not ok", " # " LOG_DIRECTIVE_ERROR},
        [VERDICT_REPORT] = {"ok", " # " LOG_DIRECTIVE_REPORT},
    };
    bool explained = *forms[verdict].directive && *reason;

    plain_line(ktap, "%s %u %s%s%s%s", forms[verdict].result, ++ktap->number[ktap->depth - 1], name,
               forms[verdict].directive, explained ? " " : "", explained ? reason : "");
}

void ktap_histogram(struct ktap *ktap, const char *name, const struct histogram *histogram)
{
    struct histogram_bin bin = {0};
    char bins[200] = "";

    while (histogram_next(histogram, &bin)) {
        if (bin.value >= HISTOGRAM_BINS)
            format_append(bins, sizeof(bins), " %u-%lu:%u", HISTOGRAM_BINS - 1, bin.value,
                          bin.count);
        else
            format_append(bins, sizeof(bins), " %lu:%u", bin.value, bin.count);
        if (strlen(bins) > sizeof(bins) - 48 || bin.value == histogram->max) {
            ktap_comment(ktap, LOG_WORD_HISTOGRAM " %s%s", name, bins);
            bins[0] = '\0';
        }
    }
}

void ktap_chart(struct ktap *ktap, const struct histogram *histogram)
{
    /* The rows span 99% of the samples, or a long tail would squeeze them into one. */
    uint64_t bulk_end = histogram_percentile(histogram, 99);
    uint64_t step = (bulk_end - histogram->min) / CHART_ROWS + 1;
    uint64_t tail_row = (bulk_end - histogram->min) / step + 1;
    uint64_t rows[CHART_ROWS + 1] = {0};
    struct histogram_bin bin = {0};
    uint64_t tallest = 1;

    while (histogram_next(histogram, &bin)) {
        uint64_t row = MIN((bin.value - histogram->min) / step, tail_row);

        rows[row] += bin.count;
        tallest = MAX(tallest, rows[row]);
    }
    for (uint64_t row = 0; row <= tail_row; row++) {
        uint64_t low = histogram->min + row * step;
        uint64_t high = row == tail_row ? histogram->max : MIN(low + step - 1, histogram->max);
        uint64_t bar = (rows[row] * (sizeof(CHART_BAR) - 1) + tallest - 1) / tallest;
        struct phrase range = low == high ? phrase("%lu", low) : phrase("%lu-%lu", low, high);

        if (histogram->samples && low <= histogram->max)
            ktap_comment(ktap, LOG_WORD_TEXT " %15s %7lu %.*s", range.text, rows[row], (int)bar,
                         CHART_BAR);
    }
}
