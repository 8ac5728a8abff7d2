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

uint32_t screen_columns(void);
uint32_t screen_rows_left(void);

void screen_clear(void);

/* Adds to a line that stays open until a '\n'. A '\b' takes a character back. */
void screen_echo(const char *text);

/* A long line wraps. Past the last row, a new page starts. */
void screen_write_line(const char *line, enum ink ink);
