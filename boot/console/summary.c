#include "boot/console/summary.h"

#include "boot/console/digest.h"
#include "boot/console/pages.h"
#include "tests/framework/results.h"

/* A blank row, the last word, and the keys. */
#define FOOT_ROWS 4
/* A blank row and the title. */
#define HEAD_ROWS 2

static const char *const titles[SECTION_COUNT] = {
    [SECTION_ANSWERS] = "Answers",   [SECTION_FAILURES] = "Failures, by rule",
    [SECTION_SKID] = "Skid",         [SECTION_TABLES] = "Tables",
    [SECTION_PLATFORM] = "Platform", [SECTION_LOG] = "Log",
};

static struct {
    uint32_t status;
    const char *last_word;
    uint32_t page, body_rows;
} shown;

static uint32_t pages_of(enum section section)
{
    return (pages_rows(section) + shown.body_rows - 1) / shown.body_rows;
}

/* The number of the section's first page, from 0. For SECTION_COUNT, the number of pages. */
static uint32_t first_page_of(enum section section)
{
    uint32_t page = 1;

    for (enum section before = 0; before < section; before++)
        page += pages_of(before);
    return page;
}

static void show_verdict(void)
{
    static const char *const outcomes[] = {[STATUS_PASS] = "PASS",
                                           [STATUS_FAIL] = "FAIL",
                                           [STATUS_USAGE] = "WRONG OPTION OR SET-UP",
                                           [STATUS_ERROR] = "ERROR",
                                           [STATUS_NOTHING_RAN] = "NOTHING TESTED"};
    const uint32_t *totals = run_totals.verdicts;

    screen_write_line(phrase("pmutest %s: %s (status %u). %u passed, %u failed, %u known, %u "
                             "skipped, %u only measured, "
                             "%u errors",
                             PMUTEST_VERSION, outcomes[shown.status], shown.status,
                             totals[VERDICT_PASS] + totals[VERDICT_UNEXPECTED_PASS],
                             totals[VERDICT_FAIL], totals[VERDICT_KNOWN], totals[VERDICT_SKIP],
                             totals[VERDICT_REPORT], totals[VERDICT_ERROR])
                          .text,
                      shown.status == STATUS_PASS          ? INK_GOOD
                      : shown.status == STATUS_NOTHING_RAN ? INK_WARNING
                                                           : INK_BAD);
}

static void show_suites(const char *title, const char *names, enum ink ink)
{
    char line[512];

    format(line, sizeof(line), "%s:%s", title, names);
    if (*names)
        screen_write_line(line, ink);
}

/* Deals the rows out in turn, so that a short section is whole and the long ones share the rest. */
static void share_rows(uint32_t room, uint32_t shares[SECTION_LOG])
{
    static const uint32_t weights[SECTION_LOG] = {[SECTION_ANSWERS] = 3,
                                                  [SECTION_FAILURES] = 3,
                                                  [SECTION_SKID] = 1,
                                                  [SECTION_TABLES] = 1,
                                                  [SECTION_PLATFORM] = 1};

    for (uint32_t before = UINT32_MAX; room != before;) {
        before = room;
        for (enum section section = 0; section < SECTION_LOG; section++) {
            uint32_t head = shares[section] ? 0 : HEAD_ROWS;
            uint32_t more = MIN(weights[section], pages_rows(section) - shares[section]);

            if (!more || room <= head)
                continue;
            more = MIN(more, room - head);
            shares[section] += more;
            room -= head + more;
        }
    }
}

static void show_first_page(void)
{
    uint32_t shares[SECTION_LOG] = {0};

    show_suites("Failed", digest_suites(true), INK_BAD);
    show_suites("Passed", digest_suites(false), INK_GOOD);
    share_rows(screen_rows_left() - MIN(screen_rows_left(), FOOT_ROWS), shares);
    for (enum section section = 0; section < SECTION_LOG; section++) {
        if (!shares[section])
            continue;
        screen_write_line("", INK_PLAIN);
        screen_write_line(
            shares[section] == pages_rows(section)
                ? titles[section]
                : phrase("%s (in full on page %u)", titles[section], first_page_of(section) + 1)
                      .text,
            INK_WARNING);
        pages_draw(section, 0, shares[section]);
    }
}

static void show_later_page(void)
{
    enum section section = 0;

    while (shown.page >= first_page_of(section + 1))
        section++;
    screen_write_line("", INK_PLAIN);
    screen_write_line(titles[section], INK_WARNING);
    pages_draw(section, (shown.page - first_page_of(section)) * shown.body_rows, shown.body_rows);
}

static void show_page(void)
{
    screen_clear();
    show_verdict();
    shown.body_rows = MAX(screen_rows_left(), HEAD_ROWS + FOOT_ROWS + 1) - HEAD_ROWS - FOOT_ROWS;
    if (shown.page)
        show_later_page();
    else
        show_first_page();
    screen_write_line("", INK_PLAIN);
    if (*shown.last_word)
        screen_write_line(shown.last_word, INK_PLAIN);
    screen_write_line(phrase("Page %u of %u. Space or Down: next. B or Up: back.", shown.page + 1,
                             first_page_of(SECTION_COUNT))
                          .text,
                      INK_DIM);
}

void summary_show(uint32_t status, const char *last_word)
{
    digest_finish();
    shown.status = status;
    shown.last_word = last_word;
    show_page();
}

void summary_turn(int32_t direction)
{
    uint32_t count = first_page_of(SECTION_COUNT);

    shown.page = (shown.page + (direction < 0 ? count - 1 : 1)) % count;
    show_page();
}
