/* Where the log's lines go: the serial port, the screen, and a copy in memory. */
#pragma once

#include "lib/format.h"

/* `option` is console=, or NULL. False when it is malformed; the default is then used. */
bool console_open(const char *option);

/* Whether only the firmware can show anything: there is no screen, or a port that we cannot use. */
bool console_needs_firmware(void);

/* Adds the console's devices to our page tables. */
bool console_map(void);

/* Keeps every line from now on, as far as memory allows. */
void console_keep_log(void);

/* What was kept since the last call, or NULL. `whole` is false if the memory ran out. */
const char *console_take_log(size_t *size, bool *whole);

/* While the CPU is ours the firmware's console is out of reach, and afterwards it catches up. */
void console_use_firmware(bool allowed);

/* How the screen shows a line. */
enum line_kind {
    LINE_PLAIN,
    LINE_COMMENT,
    LINE_BAD,
    LINE_DATA, /* for programs: it would crowd out what people look for */
};

void console_write_line(const char *line, enum line_kind kind);

/* As in struct outside. */
void console_echo(const char *text);
int32_t console_read_key(uint64_t microseconds);

/* Replaces the log on the screen, if it is there, by the summary. The text must last. */
void console_show_summary(uint32_t status, const char *last_word);

/* Lets keys turn the screen's pages. `then` says what follows; `keep_alive` runs every second. */
void console_browse(uint32_t idle_seconds, const char *then, bool (*keep_alive)(void));

void console_drain(void);
struct phrase console_describe(void);
