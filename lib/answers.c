#include "lib/answers.h"

#include "lib/format.h"
#include "lib/glob.h"
#include "lib/string.h"
#include "lib/text.h"

/* Of each question; a run on hundreds of CPUs has more than anyone would read. */
#define MAX_ANSWERS 48

struct inquiry {
    const struct named_value *measures;
    size_t count;
    answer_listener *listener;
    void *context;
    const char *topic;
    uint32_t answers; /* to the present question */
};

/* A measure that a question asked for. */
struct finding {
    struct inquiry *inquiry;
    const struct named_value *measure;
    size_t prefix; /* the length of the PMU's prefix */
    size_t stem;   /* and of the name without its last word */
};

const char *named_value_find(const struct named_value *values, size_t count, const char *start,
                             size_t length, const char *rest)
{
    for (size_t at = 0; at < count; at++) {
        if (strncmp(values[at].name, start, length) == 0 &&
            strcmp(values[at].name + length, rest) == 0)
            return values[at].value;
    }
    return NULL;
}

static const char *without_prefix(const char *name)
{
    return strchr(name, '/') ? strchr(name, '/') + 1 : name;
}

/* The value of the measure whose name has this in place of the last word, or NULL. */
static const char *relative(const struct finding *finding, const char *suffix)
{
    return named_value_find(finding->inquiry->measures, finding->inquiry->count,
                            finding->measure->name, finding->stem, suffix);
}

/* The same, for a whole name. "?" if there is none. */
static const char *value_of(const struct finding *finding, const char *name)
{
    const char *value = named_value_find(finding->inquiry->measures, finding->inquiry->count,
                                         finding->measure->name, finding->prefix, name);

    return value ? value : "?";
}

/* A subject of NULL means the name without its first and last word. */
static PRINTF_LIKE(3) void answer(const struct finding *finding, const char *subject,
                                  const char *pattern, ...)
{
    struct inquiry *inquiry = finding->inquiry;
    const char *name = finding->measure->name;
    const char *middle = strchr(name + finding->prefix, '.') + 1;
    char whole_subject[512];
    char text[1024];

    format(whole_subject, sizeof(whole_subject), "%.*s%.*s", (int)finding->prefix, name,
           subject ? (int)strlen(subject) : (int)(name + finding->stem - middle),
           subject ? subject : middle);
    FORMAT_ARGUMENTS(text, pattern);
    inquiry->listener(inquiry->context, inquiry->topic, whole_subject, text);
    inquiry->answers++;
}

static void advise_margin(const struct finding *finding)
{
    const char *samples = relative(finding, ".advised_margin.samples");
    const char *risk = relative(finding, ".advised_margin.risk");
    char basis[160] = "";

    if (samples && risk)
        format(basis, sizeof(basis), "; %s samples put misses at up to %s per million", samples,
               risk);
    answer(finding, NULL, "arm the counter %s event%s early%s", finding->measure->value,
           strcmp(finding->measure->value, "1") ? "s" : "", basis);
}

static void split_excess(const struct finding *finding)
{
    static const char *const parts[][2] = {
        {".excess.hardware", "hardware"},
        {".excess.interrupt", "interrupt"},
        {".excess.hardware_and_interrupt", "hardware and interrupt"},
        {".excess.handler", "handler"},
        {".excess.vm_exit", "VM exit"},
    };
    char text[320] = "";

    for (size_t at = 0; at < ARRAY_SIZE(parts); at++) {
        const char *value = relative(finding, parts[at][0]);

        if (value)
            format_append(text, sizeof(text), "%s%s %s", *text ? ", " : "", parts[at][1], value);
    }
    if (*text)
        answer(finding, NULL, "%s", text);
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
    const char *shared = glob_match("*_shared.*", finding->measure->name) ? "_shared" : "";

    answer(finding, *shared ? "exclude_guest, multiplexed" : "exclude_guest",
           "%s%% if filtered, %s%% if descheduled, %s%% if credited", finding->measure->value,
           value_of(finding, phrase("multiplex.guest%s.descheduled.error", shared).text),
           value_of(finding, phrase("multiplex.guest%s.credited.error", shared).text));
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
    const char *levels = glob_match("*.user.*", finding->measure->name) ? "user" : "kernel";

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
    {"Typical events past the overflow, by cause", "stop.*.advised_margin", split_excess},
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

static void ask(const struct question *question, struct inquiry *inquiry)
{
    for (size_t at = 0; at < inquiry->count; at++) {
        const char *name = inquiry->measures[at].name;
        const char *bare = without_prefix(name);

        if (!glob_match(question->measures, bare))
            continue;
        if (inquiry->answers >= MAX_ANSWERS) {
            inquiry->listener(inquiry->context, question->topic, "...", "the log has more");
            return;
        }
        question->ask(&(struct finding){inquiry, &inquiry->measures[at], (size_t)(bare - name),
                                        span_find_last(span_of(name), '.')});
    }
}

void answers_from_measures(const struct named_value *measures, size_t count,
                           answer_listener *listener, void *context)
{
    for (size_t at = 0; at < ARRAY_SIZE(questions); at++)
        ask(&questions[at],
            &(struct inquiry){measures, count, listener, context, questions[at].topic, 0});
}

bool answers_want_tables_of(const char *case_name)
{
    static const char *const suites[] = {"stat.",     "identify.", "determinism.",
                                         "validate.", "script.",   "soak."};

    for (size_t at = 0; at < ARRAY_SIZE(suites); at++) {
        if (span_starts_with(span_of(without_prefix(case_name)), suites[at]))
            return true;
    }
    return false;
}
