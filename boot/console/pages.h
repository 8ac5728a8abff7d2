/* Text that is kept for the screen, in sections, as rows that fit its width. */
#pragma once

#include "boot/console/screen.h"

/* In the order of the pages. */
enum section {
    SECTION_ANSWERS,
    SECTION_FAILURES,
    SECTION_SKID,
    SECTION_TABLES,
    SECTION_PLATFORM,
    SECTION_LOG,
    SECTION_COUNT
};

/* Before the take-over. Without a screen or memory, nothing is kept. */
void pages_open(void);

void pages_add(enum section section, enum ink ink, const char *pattern, ...) PRINTF_LIKE(3);
uint32_t pages_rows(enum section section);

/* Draws up to `count` rows of a section, and returns how many it drew. */
uint32_t pages_draw(enum section section, uint32_t first, uint32_t count);
