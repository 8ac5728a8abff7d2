/* A PC's PS/2 keyboard, with the US layout. Some firmware makes a USB keyboard look like one. */
#pragma once

#include "tests/framework/outside.h"

/* The arrows and page keys come as Ctrl-P and Ctrl-N. */
#define KEY_PREVIOUS 0x10
#define KEY_NEXT 0x0e
#define KEY_ESCAPE 0x1b

/* A character, or NO_KEY. */
int32_t keyboard_poll(void);
