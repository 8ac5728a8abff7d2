/* One page with no script and no outside resource: boots side by side, what is wrong and then the
 * answers first. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "tools/pmutool/report/answers.h"
#include "tools/pmutool/report/html_chart.h"
#include "tools/pmutool/report/html_page.h"
#include "tools/pmutool/report/html_style.h"
#include "tools/pmutool/report/markup.h"
#include "tools/pmutool/report/report.h"

#define ROOMY_COLUMNS 3
#define BUDGET ((size_t)2 << 20)

/* A table with a column per boot. */
struct table {
    const char *opening, *closing; /* markup */
    enum grid_subject subject;
    /* The length of the row's name to show, or 0 to leave the row out. */
    size_t (*select)(const struct grid_row *row);
    void (*print_cell)(FILE *out, const struct grid_row *row, const struct grid_cell *cell);
};

static size_t any_row(const struct grid_row *row)
{
    return strlen(row->name);
}

static size_t filter_row(const struct grid_row *row)
{
    return after_prefix(without_pmu(row->name), "filter.") ? before_suffix(row->name, ".counted")
                                                           : 0;
}

static size_t plain_skid_row(const struct grid_row *row)
{
    const char *event = after_prefix(without_pmu(row->name), "skid.");

    return event && strchr(event, '.') == strrchr(event, '.') ? any_row(row) : 0;
}

static size_t other_histogram_row(const struct grid_row *row)
{
    return plain_skid_row(row) ? 0 : any_row(row);
}

static void print_fact(FILE *out, const struct grid_row *row, const struct grid_cell *cell)
{
    (void)row;
    markup_print(out, "%s", ((const struct log_fact *)cell->item)->text);
}

static void print_measure(FILE *out, const struct grid_row *row, const struct grid_cell *cell)
{
    const struct log_measure *measure = cell->item;

    (void)row;
    markup_print(out, "%s <small>%s</small>", measure->value, measure->unit);
}

static void print_filter(FILE *out, const struct grid_row *row, const struct grid_cell *cell)
{
    const struct log_measure *counted = cell->item;
    const struct log_measure *expected =
        cell->owner ? details_expected_filter(&cell->owner->details, counted) : NULL;

    if (!expected) {
        print_measure(out, row, cell);
        return;
    }
    if (strcmp(expected->value, counted->value) == 0)
        html_tag(out, "pass", "exact");
    else
        html_tag(out, log_verdict_is_bad(cell->owner->verdict) ? "fail" : "known", "differs");
    markup_print(out, "%s <small>counted, %s expected</small>", counted->value, expected->value);
}

/* The image's own figure where it printed one: it saw the samples, and a bin may be wide. */
static void print_figure(FILE *out, const struct grid_cell *cell, const char *suffix,
                         unsigned percent)
{
    const struct log_histogram *histogram = cell->item;
    const struct log_measure *measure =
        cell->owner ? details_find_measure(&cell->owner->details, histogram->name,
                                           strlen(histogram->name), suffix)
                    : NULL;

    if (measure)
        markup_print(out, "%s&nbsp;<b>%s</b> &middot; ", suffix + 1, measure->value);
    else
        fprintf(out, "%s&nbsp;<b>%" PRId64 "</b> &middot; ", suffix + 1,
                log_histogram_percentile(histogram, percent));
}

static void print_histogram(FILE *out, const struct grid_row *row, const struct grid_cell *cell)
{
    const struct log_histogram *histogram = cell->item;
    struct chart_axis axis = chart_choose_axis(row);

    chart_print(out, &axis, histogram);
    fputs("<small>", out);
    print_figure(out, cell, ".min", 0);
    print_figure(out, cell, ".p50", 50);
    print_figure(out, cell, ".p99", 99);
    print_figure(out, cell, ".max", 100);
    fprintf(out, "%" PRIu64 "&nbsp;samples%s</small>", histogram->samples,
            axis.logarithmic ? ", logarithmic&nbsp;axis" : "");
}

static void print_verdict(FILE *out, const struct grid_row *row, const struct grid_cell *cell)
{
    const struct log_case *result = cell->item;

    (void)row;
    html_tag(out, log_verdict_name(result->verdict), log_verdict_name(result->verdict));
    markup_print(out, "<small>%s</small>", log_case_summary(result));
    if (result->details.notes.count + result->details.tables.count) {
        fputs("<details><summary>Output</summary><pre>", out);
        markup_lines(out, "note: ", &result->details.notes);
        markup_lines(out, "", &result->details.tables);
        fputs("</pre></details>", out);
    }
}

static void open_table(const struct page *page, const struct table *table)
{
    fprintf(page->out, "%s<div class=\"sheet\"><table><thead><tr><th></th>", table->opening);
    for (size_t column = 0; column < page->count; column++) {
        fputs("<th>", page->out);
        html_boot_name(page->out, &page->boots[column].boot);
        fputs("</th>", page->out);
    }
    fputs("</tr></thead><tbody>\n", page->out);
}

/* Shows what the baseline's comparison says of a case, measure or histogram. */
static void mark_change(FILE *out, const struct log_boot *boot, const char *name)
{
    for (size_t i = 0; i < boot->changes.count; i++) {
        const struct log_change *change = &boot->changes.items[i];

        if (strcmp(change->name, name) == 0)
            html_tag(out, change->regression ? "fail" : "skip",
                     strcmp(change->kind, LOG_WORD_PLATFORM) == 0 ? "changed" : change->kind);
    }
}

static void print_table(const struct page *page, const struct table *table)
{
    grid_rows rows = grid_build(page->boots, page->count, table->subject);
    FILE *out = page->out;
    bool opened = false;

    if (table->subject == GRID_HISTOGRAMS)
        grid_group_rows(&rows, skid_event_length);
    for (size_t i = 0; i < rows.count; i++) {
        const struct grid_row *row = &rows.items[i];
        size_t name_length = table->select(row);

        if (!name_length)
            continue;
        if (!opened)
            open_table(page, table);
        opened = true;
        fputs("<tr><th>", out);
        markup_escape(out, row->name, name_length);
        fputs("</th>", out);
        for (size_t column = 0; column < page->count; column++) {
            fputs("<td>", out);
            mark_change(out, &page->boots[column].boot, row->name);
            if (row->cells[column].item)
                table->print_cell(out, row, &row->cells[column]);
            else
                fputs("<small>&ndash;</small>", out);
            fputs("</td>", out);
        }
        fputs("</tr>\n", out);
    }
    if (opened)
        fprintf(out, "</tbody></table></div>%s\n", table->closing);
    free(rows.items);
}

static bool same_question(const struct answer *a, const struct answer *b)
{
    return strcmp(a->topic, b->topic) == 0 && strcmp(a->subject, b->subject) == 0;
}

/* Prints the row of an answer, and blanks the topic of all that it has shown. */
static void print_answer_row(const struct page *page, answer_list *answers,
                             const struct answer *wanted)
{
    struct answer question = {wanted->topic, copy_text(wanted->subject), NULL};

    markup_print(page->out, "<tr><th>%s</th>", question.subject);
    for (size_t column = 0; column < page->count; column++) {
        const char *separator = "";

        fputs("<td>", page->out);
        for (size_t i = 0; i < answers[column].count; i++) {
            struct answer *answer = &answers[column].items[i];

            if (!same_question(answer, &question))
                continue;
            fputs(separator, page->out);
            markup_print(page->out, "%s", answer->text);
            answer->topic = "";
            separator = "<br>";
        }
        fputs(*separator ? "</td>" : "<small>&ndash;</small></td>", page->out);
    }
    fputs("</tr>\n", page->out);
    free(question.subject);
}

static void print_topic(const struct page *page, answer_list *answers, const char *topic)
{
    fprintf(page->out, "<tr class=\"topic\"><th colspan=\"%zu\">%s</th></tr>\n", page->count + 1,
            topic);
    for (size_t column = 0; column < page->count; column++) {
        for (size_t i = 0; i < answers[column].count; i++) {
            if (strcmp(answers[column].items[i].topic, topic) == 0)
                print_answer_row(page, answers, &answers[column].items[i]);
        }
    }
}

static void print_answers(const struct page *page)
{
    static const struct table table = {.opening = "<h2>Answers</h2>"};
    answer_list answers[GRID_COLUMNS];
    bool opened = false;

    for (size_t column = 0; column < page->count; column++)
        answers[column] = answers_find(&page->boots[column]);
    for (size_t column = 0; column < page->count; column++) {
        for (size_t i = 0; i < answers[column].count; i++) {
            if (!*answers[column].items[i].topic)
                continue;
            if (!opened)
                open_table(page, &table);
            opened = true;
            print_topic(page, answers, answers[column].items[i].topic);
        }
    }
    if (opened)
        fputs("</tbody></table></div>\n", page->out);
    for (size_t column = 0; column < page->count; column++)
        answers_free(&answers[column]);
}

static const struct table tables[] = {
    {"<h2>Skid</h2><p>Events that retired between the overflow and its delivery, by event and "
     "route. A precise sample is one that the hardware takes by itself.</p>",
     "", GRID_HISTOGRAMS, plain_skid_row, print_histogram},
    {"<h2>Privilege filters</h2><p>Known work at each privilege level, by kind of counter and the "
     "levels it was told to count.</p>",
     "", GRID_MEASURES, filter_row, print_filter},
    {"<h2>Platform</h2>", "", GRID_FACTS, any_row, print_fact},
    {"<details><summary>Skid by variant, and other histograms</summary>", "</details>",
     GRID_HISTOGRAMS, other_histogram_row, print_histogram},
    {"<details><summary>Every case</summary>", "</details>", GRID_CASES, any_row, print_verdict},
    {"<details><summary>Every measure</summary>", "</details>", GRID_MEASURES, any_row,
     print_measure},
};

/* When the page is full, a boot that did not pass takes the place of the last one that did. */
static void keep_boot(struct page *page, struct whole_boot *whole)
{
    for (size_t i = page->count; page->count == GRID_COLUMNS && i-- > 0;) {
        if (whole->boot.status != STATUS_PASS && page->boots[i].boot.status == STATUS_PASS) {
            whole_boot_free(&page->boots[i]);
            memmove(&page->boots[i], &page->boots[i + 1], (--page->count - i) * sizeof(*whole));
        }
    }
    if (page->count < GRID_COLUMNS)
        page->boots[page->count++] = *whole;
    else
        whole_boot_free(whole);
}

static void print_top(FILE *out, enum status status, bool wide)
{
    fprintf(out,
            "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
            "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n"
            "<meta http-equiv=\"Content-Security-Policy\" "
            "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
            "<title>pmutest: %s</title>\n<style>\n%s</style></head>\n<body%s><h1>pmutest report",
            status_headline(status), html_style, wide ? " class=\"wide\"" : "");
    html_tag(out, html_status_class(status), status_headline(status));
    fputs("</h1>\n", out);
}

void report_html(struct log_reader *reader, FILE *out)
{
    struct page page = {.out = out};
    struct whole_boot whole;
    uint64_t passed = 0;

    while (whole_boot_read(reader, BUDGET, &whole)) {
        passed += whole.boot.status == STATUS_PASS;
        keep_boot(&page, &whole);
    }
    print_top(out, reader->status, page.count > ROOMY_COLUMNS);
    if (reader->boots > page.count)
        fprintf(out,
                "<p>%" PRIu64 " of %" PRIu64 " boots passed. %zu are shown, with preference for "
                "those that did not; the JSON has them all.</p>\n",
                passed, reader->boots, page.count);
    html_boot_cards(&page);
    html_failures(&page);
    html_changes(&page);
    print_answers(&page);
    html_text_tables(&page);
    for (size_t i = 0; i < sizeof(tables) / sizeof(*tables); i++)
        print_table(&page, &tables[i]);
    html_known_failures(&page);
    fputs("</body></html>\n", out);
    for (size_t i = 0; i < page.count; i++)
        whole_boot_free(&page.boots[i]);
}
