/* The parts of the page that are about one boot, rule or case each. */
#include <inttypes.h>
#include <string.h>

#include "tools/pmutool/report/answers.h"
#include "tools/pmutool/report/broken_rules.h"
#include "tools/pmutool/report/html_page.h"
#include "tools/pmutool/report/markup.h"

#define for_each_boot(whole, page)                                                                 \
    for (const struct whole_boot *whole = (page)->boots; (whole) < (page)->boots + (page)->count;  \
         (whole)++)

const char *html_status_class(enum status status)
{
    if (status == STATUS_NOTHING_RAN)
        return "known";
    return status == STATUS_PASS ? "pass" : "fail";
}

void html_tag(FILE *out, const char *class, const char *text)
{
    markup_print(out, "<span class=\"tag %s\">%s</span> ", class, text);
}

void html_boot_name(FILE *out, const struct log_boot *boot)
{
    const char *caveat = log_boot_caveat(boot);

    markup_print(out, "%s", boot->log);
    if (boot->number > 1)
        fprintf(out, ", boot %" PRIu64, boot->number);
    fputc(' ', out);
    if (caveat)
        html_tag(out, "known", caveat);
}

static void print_boot_card(FILE *out, const struct whole_boot *whole)
{
    const struct log_boot *boot = &whole->boot;

    fprintf(out, "<div class=\"card %s\"><h3>", html_status_class(boot->status));
    html_boot_name(out, boot);
    fprintf(out, "</h3><p><b>%s</b> ", status_headline(boot->status));
    log_boot_print_totals(boot, out);
    if (boot->baseline) {
        fprintf(out, "; %" PRIu64 " regression%s", boot->regressions, plural(boot->regressions));
        markup_print(out, " against %s", boot->baseline);
    }
    fputs("</p>", out);
    if (boot->problem)
        markup_print(out, "<p><b>%s</b></p>", boot->problem);
    if (log_boot_caveat(boot))
        markup_print(out, "<p><small>%s. These figures say nothing about silicon.</small></p>",
                     log_boot_backend(boot));
    for (size_t i = 0; i < boot->details.untested.count; i++)
        markup_print(out, "<p class=\"known\"><b>Not tested: %s.</b> %s</p>",
                     boot->details.untested.items[i].key, boot->details.untested.items[i].text);
    if (whole->omitted_cases)
        fprintf(out, "<p>%" PRIu64 " cases are counted but not shown; the JSON has them all.</p>",
                whole->omitted_cases);
    if (boot->details.errors.count + boot->details.notes.count) {
        fputs("<pre>", out);
        markup_lines(out, "error: ", &boot->details.errors);
        markup_lines(out, "note: ", &boot->details.notes);
        fputs("</pre>", out);
    }
    fputs("</div>\n", out);
}

void html_boot_cards(const struct page *page)
{
    fputs("<div class=\"cards\">\n", page->out);
    for_each_boot(whole, page) print_boot_card(page->out, whole);
    fputs("</div>\n", page->out);
}

/* A heading and a stack of cards, which appear only if there is a card. */
struct section {
    const struct page *page;
    const char *opening, *closing; /* markup */
    bool opened;
};

/* Leaves the card's heading open. */
static void open_card(struct section *section, const char *class)
{
    if (!section->opened)
        fprintf(section->page->out, "%s<div class=\"stack\">\n", section->opening);
    section->opened = true;
    fprintf(section->page->out, "<div class=\"card %s\"><h3>", class);
}

static void close_heading(const struct page *page, const struct log_boot *boot)
{
    if (page->count > 1 || log_boot_caveat(boot)) {
        fputs(" <small>in ", page->out);
        html_boot_name(page->out, boot);
        fputs("</small>", page->out);
    }
    fputs("</h3>", page->out);
}

static void close_section(const struct section *section)
{
    if (section->opened)
        fprintf(section->page->out, "</div>%s\n", section->closing);
}

static void print_case_card(struct section *section, const struct log_boot *boot,
                            const struct log_case *result)
{
    const char *verdict = log_verdict_name(result->verdict);
    const struct details *details = &result->details;
    FILE *out = section->page->out;

    open_card(section, verdict);
    html_tag(out, verdict, verdict);
    markup_print(out, "%s", result->name);
    close_heading(section->page, boot);
    markup_print(out, "<p>%s</p><pre>", result->reason);
    markup_failures(out, details);
    markup_lines(out, "note: ", &details->notes);
    fputs("</pre></div>\n", out);
}

static void print_rule_card(struct section *section, const struct log_boot *boot,
                            const breach_list *breaches)
{
    const struct log_rule *rule = breaches->items[0].rule;
    const text_list *rerun = &breaches->items[0].result->details.rerun;
    FILE *out = section->page->out;

    open_card(section, "fail");
    html_tag(out, "fail", "rule");
    markup_print(out, "%s", rule->id);
    close_heading(section->page, boot);
    markup_print(out, "<p class=\"promise\">%s</p>", rule->promise);
    for (size_t i = 0; i < rule->sources.count; i++)
        markup_print(out, "<p><small>Source: %s</small></p>", rule->sources.items[i]);
    for (size_t i = 0; i < breaches->count; i++) {
        const struct breach *breach = &breaches->items[i];

        if (i == 1)
            fprintf(out, "<details><summary>%zu more case%s</summary>", breaches->count - 1,
                    plural(breaches->count - 1));
        markup_print(out, "<pre><b>%s</b>\n", breach->result->name);
        markup_lines(out, "", &breach->rule->messages);
        markup_lines(out, "note: ", &breach->result->details.notes);
        fputs("</pre>", out);
    }
    if (breaches->count > 1)
        fputs("</details>", out);
    if (rerun->count)
        markup_print(out, "<p>Rerun with <code>%s</code></p>", rerun->items[0]);
    fputs("</div>\n", out);
}

void html_failures(const struct page *page)
{
    struct section section = {page, "<h2>Failures</h2>", "", false};

    for_each_boot(whole, page)
    {
        broken_rules rules = broken_rules_gather(whole);

        for (size_t i = 0; i < rules.count; i++)
            print_rule_card(&section, &whole->boot, &rules.items[i]);
        broken_rules_free(&rules);
        for (size_t i = 0; i < whole->cases.count; i++) {
            const struct log_case *result = &whole->cases.items[i];

            if (log_verdict_is_bad(result->verdict) && !broken_rules_cover(result))
                print_case_card(&section, &whole->boot, result);
        }
    }
    close_section(&section);
}

static void print_change_rows(FILE *out, const struct log_boot *boot, bool regressions)
{
    for (size_t i = 0; i < boot->changes.count; i++) {
        const struct log_change *change = &boot->changes.items[i];

        if (change->regression != regressions)
            continue;
        markup_print(out, "<tr><th>%s</th><td>", change->name);
        html_tag(out, regressions ? "fail" : "skip", change->kind);
        markup_print(out, "%s</td></tr>\n", change->text);
    }
}

void html_changes(const struct page *page)
{
    struct section section = {page, "<h2>Changes since the baseline</h2>", "", false};

    for_each_boot(whole, page)
    {
        const struct log_boot *boot = &whole->boot;

        if (!boot->changes.count)
            continue;
        open_card(&section, boot->regressions ? "fail" : "skip");
        markup_print(page->out, "%s", boot->baseline);
        fputs(" &rarr; ", page->out);
        html_boot_name(page->out, boot);
        fputs("</h3><table><tbody>\n", page->out);
        print_change_rows(page->out, boot, true);
        print_change_rows(page->out, boot, false);
        fputs("</tbody></table></div>\n", page->out);
    }
    close_section(&section);
}

void html_text_tables(const struct page *page)
{
    struct section section = {page, "<h2>Tables</h2>", "", false};

    for_each_boot(whole, page)
    {
        for (size_t i = 0; i < whole->cases.count; i++) {
            const struct log_case *result = &whole->cases.items[i];

            if (!answers_include_tables(result))
                continue;
            open_card(&section, "plain");
            markup_print(page->out, "%s", result->name);
            close_heading(page, &whole->boot);
            fputs("<pre>", page->out);
            markup_lines(page->out, "", &result->details.tables);
            fputs("</pre></div>\n", page->out);
        }
    }
    close_section(&section);
}

void html_known_failures(const struct page *page)
{
    struct section section = {page, "<details><summary>Known failures</summary>", "</details>",
                              false};

    for_each_boot(whole, page)
    {
        for (size_t i = 0; i < whole->cases.count; i++) {
            const struct log_case *result = &whole->cases.items[i];

            if (result->verdict == VERDICT_KNOWN || result->verdict == VERDICT_UNEXPECTED_PASS)
                print_case_card(&section, &whole->boot, result);
        }
    }
    close_section(&section);
}
