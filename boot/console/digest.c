#include "boot/console/digest.h"

#include "boot/console/pages.h"
#include "lib/answers.h"
#include "lib/glob.h"
#include "lib/pool.h"
#include "lib/string.h"
#include "lib/text.h"
#include "tests/framework/results.h"

#define POOL_SIZE (UINT64_C(2) << 20)
#define MOST_MEASURES 16384
#define MOST_RULES 512
#define NAMES_SIZE 200

/* One lost interrupt fails many cases, and should read as one finding. */
struct broken_rule {
    const struct rule *rule;
    const char *first_case, *first_message, *last_case;
    char other_cases[NAMES_SIZE];
    uint32_t cases_left_out;
};

static struct pool pool;
static struct named_value *measures;
static struct broken_rule *broken_rules;
static size_t measure_count, broken_count;
static char suites[2][480];
static const char *case_name; /* NULL between cases */
static bool table_is_open;

void digest_open(void)
{
    pool = (struct pool){screen_exists() ? boot_info.allocate(POOL_SIZE) : NULL, POOL_SIZE, 0};
    if (!pool.base)
        return;
    measures = pool_take_raw(&pool, MOST_MEASURES * sizeof(*measures), sizeof(void *));
    broken_rules = pool_take_raw(&pool, MOST_RULES * sizeof(*broken_rules), sizeof(void *));
}

static const char *keep(const char *text)
{
    char *copy = pool_take_raw(&pool, strlen(text) + 1, 1);

    return copy ? memcpy(copy, text, strlen(text) + 1) : "?";
}

static void note_failure(const struct result *failure)
{
    struct broken_rule *broken = broken_rules;

    while (broken < broken_rules + broken_count && broken->rule != failure->rule)
        broken++;
    if (broken == broken_rules + MOST_RULES || !case_name || !failure->rule)
        return;
    if (broken == broken_rules + broken_count) {
        *broken =
            (struct broken_rule){failure->rule, case_name, keep(failure->text), case_name, "", 0};
        broken_count++;
    } else if (broken->last_case != case_name) {
        broken->last_case = case_name;
        if (strlen(broken->other_cases) + strlen(case_name) + 1 < NAMES_SIZE)
            format_append(broken->other_cases, NAMES_SIZE, " %s", case_name);
        else
            broken->cases_left_out++;
    }
}

static void note_table_line(const char *text)
{
    if (!case_name || !answers_want_tables_of(case_name))
        return;
    if (!table_is_open)
        pages_add(SECTION_TABLES, INK_PLAIN, "  %s", case_name);
    table_is_open = true;
    pages_add(SECTION_TABLES, INK_DIM, "    %s", text);
}

static void note_note(const char *text)
{
    if (!case_name)
        pages_add(SECTION_PLATFORM, INK_WARNING, "  %s", text);
    else if (span_starts_with(span_of(text), LOG_ANSWER))
        pages_add(SECTION_ANSWERS, INK_PLAIN, "  %s: %s", case_name, text + strlen(LOG_ANSWER));
}

static void digest_result(const struct result *result)
{
    bool failed = result->verdict == VERDICT_FAIL || result->verdict == VERDICT_ERROR;

    if (!pool.base)
        return;
    if (result->kind == RESULT_PLATFORM) {
        pages_add(SECTION_PLATFORM, INK_DIM, "  %s %s", result->name, result->text);
    } else if (result->kind == RESULT_UNTESTED) {
        pages_add(SECTION_PLATFORM, INK_DIM, "  untested %s: %s", result->name, result->text);
    } else if (result->kind == RESULT_NOTE) {
        note_note(result->text);
    } else if (result->kind == RESULT_TEXT) {
        note_table_line(result->text);
    } else if (result->kind == RESULT_ERROR) {
        pages_add(SECTION_FAILURES, INK_BAD, "  %s", result->text);
    } else if (result->kind == RESULT_MEASURE && measure_count < MOST_MEASURES) {
        measures[measure_count++] =
            (struct named_value){keep(result->name), keep(measure_text(result).text)};
    } else if (result->kind == RESULT_CASE_BEGIN) {
        case_name = keep(result->name);
        table_is_open = false;
    } else if (result->kind == RESULT_FAILURE && failed) {
        note_failure(result);
    } else if (result->kind == RESULT_CASE_END) {
        case_name = NULL;
        if (result->verdict == VERDICT_ERROR)
            pages_add(SECTION_FAILURES, INK_BAD, "  ERROR in %s: %s", result->name, result->text);
        else if (failed && result->text && *result->text)
            pages_add(SECTION_FAILURES, INK_BAD, "  %s: %s", result->name, result->text);
    } else if (result->kind == RESULT_SUITE_END && result->verdict != VERDICT_SKIP) {
        format_append(suites[failed], sizeof(suites[0]), " %s", result->name);
    }
}

RESULT_LISTENER(digest_result);

static void add_answer(void *last_topic, const char *topic, const char *subject, const char *text)
{
    const char **last = last_topic;

    if (strcmp(*last, topic) != 0)
        pages_add(SECTION_ANSWERS, INK_PLAIN, "  %s", topic);
    *last = topic;
    pages_add(SECTION_ANSWERS, INK_DIM, "    %s: %s", subject, text);
}

static void add_broken_rule(const struct broken_rule *broken)
{
    pages_add(SECTION_FAILURES, INK_BAD, "  %s: %s", broken->rule->id, broken->rule->promise);
    pages_add(SECTION_FAILURES, INK_DIM, "    %s: %s", broken->first_case, broken->first_message);
    if (broken->cases_left_out)
        pages_add(SECTION_FAILURES, INK_DIM, "    also in%s and %u more", broken->other_cases,
                  broken->cases_left_out);
    else if (*broken->other_cases)
        pages_add(SECTION_FAILURES, INK_DIM, "    also in%s", broken->other_cases);
}

/* Only the plain measurements, whose names end in a route and a statistic. */
static void add_skid(const struct named_value *least)
{
    static const char *const statistics[] = {".min", ".p50", ".p99", ".max"};
    size_t stem = strlen(least->name) - strlen(statistics[0]);
    struct phrase line;

    if (!glob_match("*skid.*.min", least->name) || glob_match("*skid.*.*.*.*", least->name))
        return;
    if (!pages_rows(SECTION_SKID))
        pages_add(SECTION_SKID, INK_PLAIN, "  %-38s %8s %8s %8s %8s", "In events", "min", "p50",
                  "p99", "max");
    line = phrase("  %-38.*s", (int)stem, least->name);
    for (size_t at = 0; at < ARRAY_SIZE(statistics); at++) {
        const char *value =
            named_value_find(measures, measure_count, least->name, stem, statistics[at]);

        format_append(line.text, sizeof(line.text), " %8s", value ? value : "-");
    }
    pages_add(SECTION_SKID, INK_DIM, "%s", line.text);
}

void digest_finish(void)
{
    const char *last_topic = "";

    answers_from_measures(measures, measure_count, add_answer, &last_topic);
    for (size_t at = 0; at < broken_count; at++)
        add_broken_rule(&broken_rules[at]);
    for (size_t at = 0; at < measure_count; at++)
        add_skid(&measures[at]);
}

const char *digest_suites(bool failed)
{
    return suites[failed];
}
