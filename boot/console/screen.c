#include "boot/console/screen.h"

#include "arch/cache.h"
#include "arch/cpu.h"
#include "lib/string.h"

#define GLYPH_WIDTH 8
#define GLYPH_HEIGHT 16
/* Glyphs are enlarged for as long as this many still fit. */
#define COLUMNS_WANTED 110
#define ROWS_WANTED 32
#define HANGING_INDENT 4

extern const uint8_t font_glyphs[128][GLYPH_HEIGHT];

static struct {
    uint64_t base, stride; /* in bytes */
    uint32_t width, height, pixel_size;
    uint32_t red_mask, green_mask, blue_mask;
    uint32_t scale, columns, rows, row;
    uint32_t column; /* of screen_echo() */
    bool cleared;
} screen;

void screen_open(const struct framebuffer *framebuffer)
{
    uint32_t used_bits = framebuffer->red_mask | framebuffer->green_mask | framebuffer->blue_mask |
                         framebuffer->spare_mask;

    screen.width = framebuffer->width;
    screen.height = framebuffer->height;
    if (!used_bits || screen.width < 40 * GLYPH_WIDTH || screen.height < 12 * GLYPH_HEIGHT)
        return;
    screen.base = framebuffer->base;
    screen.red_mask = framebuffer->red_mask;
    screen.green_mask = framebuffer->green_mask;
    screen.blue_mask = framebuffer->blue_mask;
    screen.pixel_size = (uint32_t)(32 - __builtin_clz(used_bits) + 7) / 8;
    screen.stride = (uint64_t)MAX(framebuffer->pixels_per_line, screen.width) * screen.pixel_size;
    screen.scale = MAX(1, MIN(screen.width / (COLUMNS_WANTED * GLYPH_WIDTH),
                              screen.height / (ROWS_WANTED * GLYPH_HEIGHT)));
    /* With a margin of one character, which a monitor may cut off. */
    screen.columns = MIN(screen.width / (GLYPH_WIDTH * screen.scale) - 2, SCREEN_ROW_SIZE - 1);
    screen.rows = screen.height / (GLYPH_HEIGHT * screen.scale) - 2;
}

bool screen_exists(void)
{
    return screen.base;
}

bool screen_map(void)
{
    return !screen.base || paging_map(screen.base, screen.stride * screen.height, MAP_FRAMEBUFFER);
}

uint32_t screen_rows_left(void)
{
    return screen.rows - screen.row;
}

static uint32_t channel(uint32_t mask, uint64_t level)
{
    return (uint32_t)(mask * level / 255) & mask;
}

static uint32_t pixel_of(enum ink ink)
{
    static const uint32_t colours[] = {[INK_PLAIN] = 0xffffff,
                                       [INK_DIM] = 0xb0b0b0,
                                       [INK_GOOD] = 0x60ff60,
                                       [INK_BAD] = 0xff7070,
                                       [INK_WARNING] = 0xffe060};

    return channel(screen.red_mask, field(colours[ink], 23, 16)) |
           channel(screen.green_mask, field(colours[ink], 15, 8)) |
           channel(screen.blue_mask, field(colours[ink], 7, 0));
}

static uint64_t put_pixel(uint64_t at, uint32_t pixel)
{
    if (screen.pixel_size == sizeof(uint32_t)) {
        *(volatile uint32_t *)at = pixel;
    } else {
        for (uint32_t byte = 0; byte < screen.pixel_size; byte++)
            ((volatile uint8_t *)at)[byte] = (uint8_t)(pixel >> 8 * byte);
    }
    return at + screen.pixel_size;
}

static void draw_row(uint64_t row, uint64_t column, const char *text, size_t length, uint32_t pixel)
{
    uint32_t lines = GLYPH_HEIGHT * screen.scale;
    uint64_t margin = (column + 1) * GLYPH_WIDTH * screen.scale * screen.pixel_size;

    for (uint32_t line = 0; line < lines; line++) {
        uint64_t start = screen.base + ((row + 1) * lines + line) * screen.stride + margin;
        uint64_t at = start;

        for (size_t cell = 0; cell < length; cell++) {
            uint32_t bits =
                font_glyphs[text[cell] & 0x80 ? '?' : text[cell] & 0x7f][line / screen.scale];

            for (uint32_t dot = 0; dot < GLYPH_WIDTH * screen.scale; dot++)
                at = put_pixel(at, bits << dot / screen.scale & 0x80 ? pixel : 0);
        }
        /* U-Boot maps the framebuffer write-back, and the display reads memory. */
        cache_flush(start, at - start);
    }
}

void screen_clear(void)
{
    for (uint64_t line = 0; screen.base && line < screen.height; line++) {
        uint64_t at = screen.base + line * screen.stride;

        for (uint32_t dot = 0; dot < screen.width; dot++)
            at = put_pixel(at, 0);
    }
    if (screen.base)
        cache_flush(screen.base, screen.stride * screen.height);
    screen.row = 0;
    screen.cleared = true;
}

void screen_echo(const char *text)
{
    for (; screen.base && *text; text++) {
        if (*text == '\n' || screen.column == screen.columns) {
            screen.row = MIN(screen.row + 1, screen.rows);
            screen.column = 0;
        }
        if (!screen.cleared || screen.row == screen.rows)
            screen_clear();
        if (*text == '\b' && screen.column)
            screen.column--;
        else if (*text >= ' ')
            draw_row(screen.row, screen.column++, text, 1, pixel_of(INK_PLAIN));
    }
}

bool screen_wrap(struct wrapping *wrapping)
{
    const char *rest = wrapping->line + wrapping->done;
    size_t room = screen.columns - wrapping->indent;
    size_t length = MIN(strlen(rest), room);

    if (wrapping->has_begun && !length)
        return false;
    while (length > room / 2 && rest[length] && rest[length] != ' ')
        length--;
    if (rest[length] && rest[length] != ' ')
        length = room;
    format(wrapping->row, sizeof(wrapping->row), "%*s%.*s", (int)wrapping->indent, "", (int)length,
           rest);
    while (rest[length] == ' ')
        length++;
    wrapping->done += length;
    if (!wrapping->has_begun) {
        while (rest[wrapping->indent] == ' ' && wrapping->indent < screen.columns / 4)
            wrapping->indent++;
        wrapping->indent += HANGING_INDENT;
    }
    wrapping->has_begun = true;
    return true;
}

/* Scrolling would have to read the framebuffer, which is very slow on real machines. */
void screen_write_line(const char *line, enum ink ink)
{
    struct wrapping wrapping = {.line = line};

    while (screen.base && screen_wrap(&wrapping)) {
        if (!screen.cleared || screen.row == screen.rows)
            screen_clear();
        draw_row(screen.row++, 0, wrapping.row, strlen(wrapping.row), pixel_of(ink));
    }
}
