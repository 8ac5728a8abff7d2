/*
 * The page that a run ends on, for a machine whose only output is a photograph of its screen, and
 * the pages behind it: each section in full, and then the log.
 */
#pragma once

#include <stdint.h>

/* Shows the first page. `last_word` is a line for the foot of every page, and may be empty. */
void summary_show(uint32_t status, const char *last_word);

/* 1 for the next page, -1 for the one before. They form a ring. */
void summary_turn(int32_t direction);
