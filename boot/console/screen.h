/* Text on the framebuffer, which outlives boot services. */
#pragma once

#include "boot/uefi/firmware.h"

enum ink {
    INK_PLAIN,
    INK_DIM,
    INK_GOOD,
    INK_BAD,
    INK_WARNING
};

/* Takes the first graphics device that has a framebuffer. The rest do nothing without one. */
void screen_open(void);
bool screen_exists(void);
bool screen_map(void);

/* The firmware's text output on that device alone, or NULL. */
SIMPLE_TEXT_OUTPUT_INTERFACE *screen_firmware_output(void);

uint32_t screen_columns(void);
uint32_t screen_rows_left(void);

void screen_clear(void);

/* A long line wraps. Past the last row, a new page starts. */
void screen_write_line(const char *line, enum ink ink);
