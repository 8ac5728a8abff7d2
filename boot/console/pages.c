#include "boot/console/pages.h"

#include "lib/string.h"

#define STORE_SIZE (UINT64_C(4) << 20)
/* Each section has its own limit, so that a long one cannot crowd out the others. */
#define LOG_LIMIT (STORE_SIZE * 3 / 8)
#define OTHER_LIMIT (STORE_SIZE / 8)

struct row {
    uint8_t section, ink;
    char text[];
};

static char *store;
static size_t store_used;
static struct {
    size_t size;
    uint32_t rows;
    bool is_full;
} sections[SECTION_COUNT];

void pages_open(void)
{
    store = screen_exists() ? boot_info.allocate(STORE_SIZE) : NULL;
}

static void add_row(enum section section, enum ink ink, const char *text)
{
    size_t limit = section == SECTION_LOG ? LOG_LIMIT : OTHER_LIMIT;
    struct row *row = (struct row *)(store + store_used);
    size_t size;

    if (sections[section].is_full)
        return;
    if (sections[section].size + 2 * (sizeof(*row) + SCREEN_ROW_SIZE) > limit) {
        sections[section].is_full = true;
        text = "The rest is only in the log on the serial port, or from save=.";
    }
    size = sizeof(*row) + strlen(text) + 1;
    row->section = (uint8_t)section;
    row->ink = (uint8_t)ink;
    memcpy(row->text, text, size - sizeof(*row));
    store_used += size;
    sections[section].size += size;
    sections[section].rows++;
}

void pages_add(enum section section, enum ink ink, const char *pattern, ...)
{
    char line[1024];
    struct wrapping wrapping = {.line = line};

    if (!store)
        return;
    FORMAT_ARGUMENTS(line, pattern);
    while (screen_wrap(&wrapping))
        add_row(section, ink, wrapping.row);
}

uint32_t pages_rows(enum section section)
{
    return sections[section].rows;
}

uint32_t pages_draw(enum section section, uint32_t first, uint32_t count)
{
    uint32_t drawn = 0;

    for (size_t at = 0; at < store_used && drawn < count;) {
        const struct row *row = (const struct row *)(store + at);

        at += sizeof(*row) + strlen(row->text) + 1;
        if (row->section != section)
            continue;
        if (first) {
            first--;
        } else {
            screen_write_line(row->text, (enum ink)row->ink);
            drawn++;
        }
    }
    return drawn;
}
