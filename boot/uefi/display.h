/* The firmware's screen, console and keyboard. */
#pragma once

#include "boot/info/boot_info.h"

/* Of the first graphics device that has one. */
struct framebuffer display_find_framebuffer(void);

/* As in struct resident_firmware. */
bool display_print(bool screen_only, const char *text, size_t length);
int32_t display_poll_key(void);
