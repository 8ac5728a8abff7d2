#include "tools/pmutool/log/integrity.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define FIRST_FORMAT_WITH_CHECKSUMS 2

#define note_damage(boot, ...)                                                                     \
    log_boot_note_problem(boot, STATUS_ERROR, format_text("the log is damaged: " __VA_ARGS__))

bool find_number(const char *text, const char *key, uint64_t *number)
{
    char *word = format_text(" %s=", key);
    const char *found = strstr(text, word), *digits = found ? found + strlen(word) : "";

    free(word);
    if (!isdigit((unsigned char)*digits))
        return false;
    *number = strtoull(digits, NULL, 10);
    return true;
}

void integrity_begin(struct integrity *integrity, struct log_boot *boot, const char *line)
{
    *integrity = (struct integrity){0};
    log_checksum_add(&integrity->read, line);
    if (!find_number(line, "format", &integrity->format) || !integrity->format)
        note_damage(boot, "its begin line names no format");
    else if (integrity->format > LOG_FORMAT)
        log_boot_note_problem(boot, STATUS_USAGE,
                              format_text("the log has format %" PRIu64
                                          ", and this pmutool reads formats 1 to %d",
                                          integrity->format, LOG_FORMAT));
    else if (!isdigit((unsigned char)line[strlen(line) - 1]))
        log_boot_note_problem(
            boot, STATUS_ERROR,
            copy_text("the log has other text after its lines, as in JSON, CSV or LAVA's YAML; "
                      "pmutool needs the plain serial output"));
}

static void compare_checksums(const struct integrity *integrity, struct log_boot *boot,
                              const char *line)
{
    uint32_t read = integrity->read.lines, announced = integrity->announced.lines;

    if (read < announced)
        note_damage(boot, "%u line%s missing before '%.60s'", announced - read,
                    announced - read == 1 ? " is" : "s are", line);
    else if (read > announced)
        note_damage(boot, "%u line%s repeated, or from another program, before '%.60s'",
                    read - announced, read - announced == 1 ? " is" : "s are", line);
    else if (integrity->read.hash != integrity->announced.hash)
        note_damage(boot, "a line was altered, cut or wrapped before '%.60s'", line);
}

void integrity_line(struct integrity *integrity, struct log_boot *boot, const char *line)
{
    const char *numbers = log_after_word(line, "# " LOG_WORD_CHECKSUM);
    char *hash;

    if (numbers) {
        integrity->announced.lines = (uint32_t)strtoul(numbers, &hash, 10);
        integrity->announced.hash = (uint32_t)strtoul(hash, NULL, 16);
        integrity->checksum_due = true;
    } else if (log_checksum_add(&integrity->read, line)) {
        if (integrity->checksum_due)
            compare_checksums(integrity, boot, line);
        integrity->verified = integrity->checksum_due;
        integrity->checksum_due = false;
    }
}

static uint64_t samples_in(const struct details *details, const char *name, size_t length)
{
    for (size_t i = 0; i < details->histograms.count; i++) {
        const struct log_histogram *histogram = &details->histograms.items[i];

        if (strncmp(histogram->name, name, length) == 0 && !histogram->name[length])
            return histogram->samples;
    }
    return 0;
}

/* With no checksums, a histogram can still be held against the figures that describe it. */
static void check_histograms(struct log_boot *boot, const struct details *details)
{
    for (size_t i = 0; i < details->measures.count; i++) {
        const struct log_measure *count = &details->measures.items[i];
        size_t stem = before_suffix(count->name, ".samples");
        uint64_t samples = stem ? samples_in(details, count->name, stem) : 0;

        if (stem && (samples || details_find_measure(details, count->name, stem, ".p50")) &&
            samples != strtoull(count->value, NULL, 10))
            note_damage(boot, "the histogram %.*s holds %" PRIu64 " of its %s samples", (int)stem,
                        count->name, samples, count->value);
    }
}

void integrity_case(struct integrity *integrity, struct log_boot *boot,
                    const struct log_case *result)
{
    integrity
        ->totals[result->verdict == VERDICT_UNEXPECTED_PASS ? VERDICT_PASS : result->verdict]++;
    if (integrity->format >= FIRST_FORMAT_WITH_CHECKSUMS)
        return;
    if (result->details.malformed)
        note_damage(boot, "a measure or histogram of %s is cut or wrapped", result->name);
    else if (!result->details.omitted_lines)
        check_histograms(boot, &result->details);
}

void integrity_end(const struct integrity *integrity, struct log_boot *boot, const char *line)
{
    static const struct log_end_count counts[] = {LOG_END_COUNTS};

    for (size_t i = 0; i < ARRAY_SIZE(counts); i++) {
        uint64_t seen = integrity->totals[counts[i].verdict], number = 0;

        find_number(line, counts[i].key, &number);
        if (number != seen)
            note_damage(boot, "its result lines give %s=%" PRIu64 ", and its end line does not",
                        counts[i].key, seen);
    }
    if (integrity->format >= FIRST_FORMAT_WITH_CHECKSUMS && !integrity->verified)
        note_damage(boot, "the checksum before its end line is missing");
}
