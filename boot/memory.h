/* The memory that the run works in. */
#pragma once

/* Gives `machine` its pool, and maps all RAM and the image's code. Returns a problem, or NULL. */
const char *memory_prepare(void);
