/* Text on the framebuffer, which outlives boot services. */
#pragma once

#include "boot/info/boot_info.h"

enum ink {
    INK_PLAIN,
    INK_DIM,
    INK_GOOD,
    INK_BAD,
    INK_WARNING
};

/* The rest do nothing without a framebuffer. */
void screen_open(const struct framebuffer *framebuffer);
bool screen_exists(void);
bool screen_map(void);

uint32_t screen_rows_left(void);

void screen_clear(void);

#define SCREEN_ROW_SIZE 256

/* Starts zeroed but for `line`. */
struct wrapping {
    const char *line;
    size_t done, indent;
    bool has_begun;
    char row[SCREEN_ROW_SIZE];
};

/* Puts the line's next row in `row`, ending it between words where it can. False after the last. */
bool screen_wrap(struct wrapping *wrapping);

/* Adds to a line that stays open until a '\n'. A '\b' takes a character back. */
void screen_echo(const char *text);

/* A long line wraps. Past the last row, a new page starts. */
void screen_write_line(const char *line, enum ink ink);
