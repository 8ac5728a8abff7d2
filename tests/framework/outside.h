/* What a suite can have from outside the image: files, and a person at the console. */
#pragma once

#include "lib/bits.h"

#define NO_KEY (-1)

/* boot/ fills it in. */
extern struct outside {
    /*
     * Only in a FILE_LOADER. Looks on every volume, or in the initrd. The bytes last for the whole
     * run. Returns why the file cannot be read, as in "no such file or folder", or NULL.
     */
    const char *(*read_file)(const char *path, size_t limit, const uint8_t **bytes, size_t *size);

    /* Only in a FILE_LOADER: memory that lasts for the whole run, not zeroed. NULL without any. */
    void *(*allocate)(size_t size);

    /*
     * The next byte from the serial line or a PS/2 keyboard, or NO_KEY when the time is up. 0 only
     * polls. Enter is '\r' or '\n', and Backspace '\b' or 0x7f. Nothing is echoed.
     */
    int32_t (*read_key)(uint64_t microseconds);

    /* Shows text that is no part of the log, such as a prompt or an echo. End it with '\n'. */
    void (*echo)(const char *text);
} outside;

/* Runs once the options are known, before the take-over. It may call run_refuse(). */
typedef void file_loader(void);

#define FILE_LOADER(function)                                                                      \
    static file_loader *const registered_##function TABLE_ENTRY("file_loaders") = (function)

void file_loaders_run(void);
