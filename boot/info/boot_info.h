/*
 * What the image is handed, and what it can ask of whatever started it. boot/uefi or boot/direct
 * fills it in and calls boot_main(). A function that returns text returns a problem, or NULL.
 */
#pragma once

#include "lib/format.h"
#include "lib/options.h"

struct memory_range {
    uint64_t base, size;
    bool is_ram; /* which may be mapped write-back; the rest is only read, for tables */
};

struct framebuffer {
    uint64_t base; /* 0 for none */
    uint32_t width, height, pixels_per_line;
    uint32_t red_mask, green_mask, blue_mask, spare_mask;
};

enum path_kind {
    PATH_MISSING,
    PATH_FILE,
    PATH_FOLDER
};

/* Paths use '/'. One that does not start with it is relative to the image's folder. */
struct boot_files {
    /* Makes the other calls use a volume that has the path. Until then it is the image's own. */
    const char *(*choose_volume)(const char *path);
    enum path_kind (*kind)(const char *path);
    /* The bytes last for the whole run. Past the limit, only `*size` is set. */
    const char *(*read)(const char *path, size_t limit, const uint8_t **bytes, size_t *size);
    const char *(*list)(const char *path, void (*visit)(void *visitor, const char *name),
                        void *visitor);
};

/* Firmware that can lend the machine and have it back. Files are on the image's own volume. */
struct resident_firmware {
    /* Around the whole run. False if a CPU is not back. */
    void (*borrow_cpus)(void);
    bool (*return_cpus)(void);
    /* Around each stretch in which the boot CPU is ours. */
    void (*suspend)(void);
    void (*resume)(void);
    /* For good. Nothing else here may be called after it. */
    const char *(*exit)(void);

    /* On all of firmware's consoles, or on its screen alone. False if it has no such output. */
    bool (*print)(bool screen_only, const char *text, size_t length);
    int32_t (*poll_key)(void);

    /* Reads the start of a file, and leaves the length that was read in `*size`. */
    const char *(*peek)(const char *path, void *bytes, size_t *size);
    /* To a path that is free. Whatever fails, one of the two holds the whole file. */
    const char *(*move)(const char *path, const char *target);
    /* Creates the file if need be. The bytes are on the medium when it returns. */
    const char *(*append)(const char *path, const void *bytes, size_t size);
};

struct boot_info {
    struct phrase firmware_name;
    const char *problem; /* why no case can run */

    const void *rsdp, *device_tree;
    const struct memory_range *memory;
    size_t memory_count;
    struct framebuffer framebuffer;

    const uint8_t *command_line;
    size_t command_line_size;
    bool is_kernel_command_line; /* to which a VMM may have added words for Linux */
    bool from_shell;
    enum after default_after;

    struct boot_files files;
    const struct resident_firmware *firmware; /* NULL on a direct boot, and after its exit() */

    /* Page-aligned, not zeroed, and ours after the take-over too. Only before it. */
    void *(*allocate)(size_t size);
    /* The rate of clock_now(), where the architecture does not give it. */
    uint64_t (*measure_clock)(void);
    /* Once the tables are read: makes cpu_hardware_id() work. May be NULL. */
    const char *(*find_boot_cpu)(void);
    /* Ahead of smp_prepare(), and only when other CPUs are wanted. May be NULL. */
    void (*reserve_cpus)(void);
    /* Tried ahead of machine_reset(). May be NULL, and may return. */
    void (*reset)(bool power_off);
};

extern struct boot_info boot_info;

/* How many bytes from here on the memory map covers without a gap. */
uint64_t memory_extent(uint64_t address);

/* For the table parsers: NULL unless the memory map covers the whole range. */
const void *memory_view(void *context, uint64_t address, uint64_t size);
