#include "tools/pmutool/report/answers.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "lib/format.h"
#include "lib/glob.h"

/* Of each topic; a run on hundreds of CPUs has more than anyone would read. */
#define MAX_ANSWERS 48

/* A measure that a topic asked for. Its relatives are the measures of its case. */
struct finding {
    answer_list *answers;
    const char *topic;
    const struct details *details;
    const struct log_measure *measure;
    size_t prefix,
        stem; /* the lengths of the PMU's prefix, and of the name without its last word */
};

/* The value of the measure whose name has this in place of the last word, or NULL. */
static const char *relative(const struct finding *finding, const char *suffix)
{
    const struct log_measure *measure =
        details_find_measure(finding->details, finding->measure->name, finding->stem, suffix);

    return measure ? measure->value : NULL;
}

/* The same, for a whole name. "?" if there is none. */
static const char *value_of(const struct finding *finding, const char *name)
{
    const struct log_measure *measure =
        details_find_measure(finding->details, finding->measure->name, finding->prefix, name);

    return measure ? measure->value : "?";
}

/* A subject of NULL means the name without its first and last word. */
static PRINTF_LIKE(3) void answer(const struct finding *finding, const char *subject,
                                  const char *format, ...)
{
    const char *name = finding->measure->name, *middle = strchr(name + finding->prefix, '.') + 1;
    struct answer found = {.topic = finding->topic};
    va_list arguments;

    found.subject =
        format_text("%.*s%.*s", (int)finding->prefix, name,
                    subject ? (int)strlen(subject) : (int)(name + finding->stem - middle),
                    subject ? subject : middle);
    va_start(arguments, format);
    if (vasprintf(&found.text, format, arguments) < 0)
        must_exist(NULL);
    va_end(arguments);
    LIST_APPEND(finding->answers, found);
}

static PRINTF_LIKE(2) void go_on(const struct finding *finding, const char *format, ...)
{
    char **text = &finding->answers->items[finding->answers->count - 1].text, *old = *text;
    char more[1024];

    FORMAT_ARGUMENTS(more, format);
    *text = format_text("%s%s", old, more);
    free(old);
}

static void advise_margin(const struct finding *finding)
{
    answer(finding, NULL, "arm the counter %s events early", finding->measure->value);
}

static void count_exact_stops(const struct finding *finding)
{
    const char *exact = relative(finding, ".exact"), *margin = relative(finding, ".margin");

    if (exact && margin)
        answer(finding, NULL, "%s of %s with a margin of %s", exact, finding->measure->value,
               margin);
}

static void show_filter(const struct finding *finding)
{
    const char *expected = relative(finding, ".expected");

    if (expected && strcmp(expected, finding->measure->value) != 0)
        answer(finding, NULL, "counted %s, expected %s", finding->measure->value, expected);
}

static void show_guest_filter(const struct finding *finding)
{
    const char *in_guest = relative(finding, ".counts_guest");

    if (in_guest)
        answer(finding, NULL, "counts %s events in the host and %s in the guest",
               finding->measure->value, in_guest);
}

static void show_guest_leak(const struct finding *finding)
{
    answer(finding, "each entry and exit",
           "%s instructions leak into the guest's count, %s into the host's",
           finding->measure->value, value_of(finding, "guest.leak.into_host"));
}

static void show_host_scaling(const struct finding *finding)
{
    answer(finding, "multiplexed, no guest", "%s%%", finding->measure->value);
}

static void show_guest_scaling(const struct finding *finding)
{
    static const char *const policies[] = {"descheduled", "credited"};
    bool shared = strstr(finding->measure->name, "_shared.");

    answer(finding, shared ? "exclude_guest, multiplexed" : "exclude_guest", "%s%% if filtered",
           finding->measure->value);
    for (size_t i = 0; i < ARRAY_SIZE(policies); i++)
        go_on(finding, ", %s%% if %s",
              value_of(
                  finding,
                  phrase("multiplex.guest%s.%s.error", shared ? "_shared" : "", policies[i]).text),
              policies[i]);
}

static void show_depth(const struct finding *finding)
{
    answer(finding, "depth", "%s records", finding->measure->value);
}

static void show_destroyed(const struct finding *finding)
{
    answer(finding, "interrupt, with no freeze", "the handler overwrites %s records",
           finding->measure->value);
}

static void show_rotation(const struct finding *finding)
{
    answer(finding, "rotation of filters",
           "%s returns survive a narrower filter; a wider one lacks %s", finding->measure->value,
           value_of(finding, "branch.widening.missing_returns"));
}

static void show_context_switch(const struct finding *finding)
{
    const char *levels = strstr(finding->measure->name, ".user.") ? "user" : "kernel";

    answer(finding, phrase("context switch, %s", *levels == 'u' ? "user mode" : "all levels").text,
           "of 2 calls, %s survive beside %s foreign records; %s if invalidated, %s if restored",
           finding->measure->value,
           value_of(finding, phrase("branch.switch.%s.nothing.foreign", levels).text),
           value_of(finding, phrase("branch.switch.%s.invalidate.survivors", levels).text),
           value_of(finding, phrase("branch.switch.%s.restore.survivors", levels).text));
}

static const struct question {
    const char *topic, *measures; /* a glob */
    void (*ask)(const struct finding *finding);
} questions[] = {
    {"Advised margin for an exact stop", "stop.*.advised_margin", advise_margin},
    {"Exact stops", "stop.*.trials", count_exact_stops},
    {"Privilege filters that were not exact", "filter.*.counted", show_filter},
    {"Host and guest filters", "guest.*.counts_host", show_guest_filter},
    {"Leaks between host and guest", "guest.leak.into_guest", show_guest_leak},
    {"Error of a scaled count", "multiplex.host.error", show_host_scaling},
    {"Error of a scaled count", "multiplex.guest*.filtered.error", show_guest_scaling},
    {"Branch records", "branch.depth", show_depth},
    {"Branch records", "branch.handler.destroyed", show_destroyed},
    {"Branch records", "branch.narrowing.kept_returns", show_rotation},
    {"Branch records", "branch.switch.*.nothing.survivors", show_context_switch},
};

static void ask(const struct question *question, const struct whole_boot *whole,
                answer_list *answers)
{
    size_t limit = answers->count + MAX_ANSWERS;

    for (size_t i = 0; i < whole->cases.count; i++) {
        const struct details *details = &whole->cases.items[i].details;

        for (size_t j = 0; j < details->measures.count; j++) {
            const struct log_measure *measure = &details->measures.items[j];
            const char *name = measure->name, *bare = without_pmu(name);

            if (!glob_match(question->measures, bare))
                continue;
            if (answers->count == limit) {
                LIST_APPEND(answers, (struct answer){question->topic, copy_text("..."),
                                                     copy_text("the log has more")});
                return;
            }
            question->ask(&(struct finding){answers, question->topic, details, measure,
                                            (size_t)(bare - name),
                                            (size_t)(strrchr(name, '.') - name)});
        }
    }
}

static void add_conclusions(const struct whole_boot *whole, answer_list *answers)
{
    for (size_t i = 0; i < whole->cases.count; i++) {
        const struct log_case *result = &whole->cases.items[i];

        for (size_t j = 0; j < result->details.notes.count; j++) {
            const char *text = after_prefix(result->details.notes.items[j], LOG_ANSWER);

            if (text)
                LIST_APPEND(answers, (struct answer){"Conclusions", copy_text(result->name),
                                                     copy_text(text)});
        }
    }
}

answer_list answers_find(const struct whole_boot *whole)
{
    answer_list answers = {0};

    for (size_t i = 0; i < ARRAY_SIZE(questions); i++)
        ask(&questions[i], whole, &answers);
    add_conclusions(whole, &answers);
    return answers;
}

void answers_free(answer_list *answers)
{
    for (size_t i = 0; i < answers->count; i++) {
        free(answers->items[i].subject);
        free(answers->items[i].text);
    }
    free(answers->items);
}

bool answers_include_tables(const struct log_case *result)
{
    static const char *const suites[] = {"stat.",     "identify.", "determinism.",
                                         "validate.", "script.",   "soak."};

    for (size_t i = 0; i < ARRAY_SIZE(suites); i++) {
        if (after_prefix(without_pmu(result->name), suites[i]))
            return result->details.tables.count;
    }
    return false;
}

size_t skid_event_length(const char *name)
{
    const char *event = after_prefix(without_pmu(name), "skid.");
    const char *route = event ? strchr(event, '.') : NULL;

    return route ? (size_t)(route - name) : 0;
}
