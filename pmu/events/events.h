/*
 * Event names: perf's syntax, generic names and vendors' JSON files, turned into selectors.
 *
 * Freestanding and without global state. Memory and files come from the caller, and the compiler
 * may need memcpy and memset. docs/events.md describes the syntax and the files.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define EVENTS_FILE_LIMIT (64U << 20)
#define EVENTS_NESTING_LIMIT 64
#define EVENTS_NAME_SIZE 256
#define EVENTS_MOST_WAYS 4
#define EVENTS_ANY_COUNTER UINT64_MAX
#define EVENTS_NOT_FIXED (-1)

enum events_vendor {
    EVENTS_INTEL,
    EVENTS_AMD,
    EVENTS_ARM,
    EVENTS_APPLE,
    EVENTS_RISCV,
    EVENTS_VENDORS
};

enum events_generic {
    EVENTS_NOT_GENERIC,
    EVENTS_CYCLES,
    EVENTS_INSTRUCTIONS,
    EVENTS_BRANCHES,
    EVENTS_BRANCH_MISSES,
    EVENTS_CACHE_REFERENCES,
    EVENTS_CACHE_MISSES,
    EVENTS_REF_CYCLES,
    EVENTS_GENERICS
};

enum events_modifier {
    EVENTS_USER = 1 << 0,
    EVENTS_KERNEL = 1 << 1,
    EVENTS_HYPERVISOR = 1 << 2,
    EVENTS_GUEST = 1 << 3,
    EVENTS_HOST = 1 << 4,
    EVENTS_PRECISE = 1 << 5,
    EVENTS_LEVELS = EVENTS_USER | EVENTS_KERNEL | EVENTS_HYPERVISOR,
};

/* One line of text with no control characters. */
struct events_message {
    char text[512];
};

struct events_catalog;
struct events_scope;

/* A core PMU to encode for. events_default_pmu() gives a starting point. */
struct events_pmu {
    char name[48]; /* as Linux has it: cpu, cpu_atom, armv8_cortex_a53 */
    enum events_vendor vendor;
    /* As in mapfiles: GenuineIntel-6-5E-3, a MIDR in hex, or MVENDORID-MARCHID-MIMPID. May be "".
     */
    char cpu_id[64];
    uint32_t hybrid_id;        /* CPUID.1AH:EAX, or 0 */
    uint32_t general_counters; /* 0 when unknown */
    uint32_t modifiers;        /* those that it can honour */
    uint32_t missing_generics; /* bit N: it lacks generic event N, though its vendor has one */
    bool only_when_named;      /* a spec without a PMU leaves it out */
    const struct events_scope *inferred_from;
};

/* One way to program an event. Off-core events have several, each with an MSR of its own. */
struct events_way {
    uint64_t config; /* the selector, without enable, interrupt and privilege bits */
    uint32_t msr;    /* 0, or an MSR on the allow-list that must hold msr_value */
};

struct events_match {
    char spec[EVENTS_NAME_SIZE]; /* this event's part of the spec, or its name= term */
    const struct events_pmu *pmu;
    const char *file;            /* where the definition came from, or NULL */
    enum events_generic generic; /* set when the generic definition was used unchanged */

    struct events_way ways[EVENTS_MOST_WAYS];
    uint32_t way_count;
    uint64_t msr_value;
    const char *msr_term; /* perf's name for msr_value, or NULL */

    uint64_t counters;       /* programmable counters that may count it */
    int32_t fixed_counter;   /* then ways[0].config is Intel's pseudo-encoding */
    uint64_t general_config; /* a fixed event's programmable equivalent, or 0 */
    bool taken_alone;
    bool precise_only;
    bool firmware; /* an SBI firmware event; its code is in the low 16 bits of config */

    uint32_t modifiers;
    uint32_t precision; /* the number of p modifiers */
    uint64_t period;    /* 0 unless a period= term gave one */
    uint32_t group;     /* 0, or the number of its braces within the spec, from 1 */
};

struct events_memory {
    /* Returns 8-byte aligned memory, or NULL. The caller frees all of it with the catalog. */
    void *(*allocate)(void *context, size_t size);
    void *context;
};

enum events_path_kind {
    EVENTS_PATH_MISSING,
    EVENTS_PATH_FILE,
    EVENTS_PATH_FOLDER
};

/* Paths use '/'. `read` and `list` return NULL, or why they failed. */
struct events_files {
    enum events_path_kind (*kind)(void *context, const char *path);
    /* The text must last until the next read. Past EVENTS_FILE_LIMIT only `*size` is needed. */
    const char *(*read)(void *context, const char *path, const char **text, size_t *size);
    const char *(*list)(void *context, const char *path,
                        void (*visit)(void *visitor, const char *name), void *visitor);
    void *context;
};

/* The machine that mapfiles are consulted for. */
struct events_machine {
    uint32_t vendors;   /* bit N: vendor N may be present */
    const char *cpu_id; /* NULL loads every row, as a machine with unlike cores needs */
};

struct events_listener {
    void (*match)(void *context, const struct events_match *match);
    void (*warn)(void *context, const char *text);
    void *context;
};

/* Returns NULL when there is no memory. */
struct events_catalog *events_create(const struct events_memory *memory);

/* After a failure the catalog is still usable, and may hold some of the file's events. */
bool events_load_text(struct events_catalog *catalog, const char *path, const char *text,
                      size_t size, struct events_message *error);
bool events_load_path(struct events_catalog *catalog, const struct events_files *files,
                      const struct events_machine *machine, const char *path,
                      struct events_message *error);

/* Why a mapfile gave nothing for the machine, or NULL. Not an error: generic names still work. */
const char *events_load_note(const struct events_catalog *catalog);

struct events_pmu events_default_pmu(enum events_vendor vendor);

/* The PMUs that the loaded files describe. Returns how many it stored. */
size_t events_infer_pmus(const struct events_catalog *catalog, struct events_pmu *pmus,
                         size_t capacity);

/* Reports each event of `spec` on each PMU that has it. Fails at an event that is on none. */
bool events_resolve(const struct events_catalog *catalog, const struct events_pmu *pmus,
                    size_t pmu_count, const char *spec, const struct events_listener *listener,
                    struct events_message *error);

/* Visits each event name in the loaded files once, in their order. Metrics are left out. */
void events_each_name(const struct events_catalog *catalog,
                      void (*visit)(void *context, const char *name), void *context);

/* Spells a selector as perf's terms, such as "event=0xc4,umask=0x20". Returns the bits left over.
 */
uint64_t events_spell_terms(enum events_vendor vendor, uint64_t config,
                            struct events_message *text);

const char *events_vendor_name(enum events_vendor vendor);
const char *events_generic_name(enum events_generic generic);
