/* Inside the library: the loaded definitions, and which PMUs they are for. */
#pragma once

#include "pmu/events/message.h"

#define VENDOR_BIT(vendor) (1U << (vendor))
#define ALL_VENDORS (VENDOR_BIT(EVENTS_VENDORS) - 1)
#define X86_VENDORS (VENDOR_BIT(EVENTS_INTEL) | VENDOR_BIT(EVENTS_AMD))
#define CATALOG_BUCKETS 8192

/* The kinds of core in a hybrid Intel CPU. */
enum core_role {
    ROLE_ANY,
    ROLE_CORE,
    ROLE_ATOM,
    ROLE_LOW_POWER,
    ROLES
};

/* CPUs that a scope is for: a mapfile's row, or the cpuid in one of Arm's files. */
struct cpu_rule {
    struct cpu_rule *next;
    const char *pattern; /* NULL on Arm */
    uint32_t midr;
    uint32_t hybrid_id; /* 0 for any */
};

/* What one CPU's events share: a file, or a folder of Linux's topic files. */
struct events_scope {
    struct events_scope *next;
    const char *path;
    const char *cpu_name;   /* from Arm's files, or NULL */
    struct cpu_rule *rules; /* NULL for every CPU */
    enum core_role role;
    uint32_t event_roles;  /* bit N: some event is for role N */
    uint32_t vendors;      /* those that the contents leave possible */
    uint32_t vendor_hints; /* those that they merely suggest */
    bool named_by_user;    /* so it is used even if its rules fit no PMU */
    bool only_for_references;
    bool is_architectural; /* even so, its names stand for any PMU that has no other */
    bool has_references;
    bool fixed_counters_from_one;
};

struct number_list {
    uint64_t values[EVENTS_MOST_WAYS];
    uint32_t count;
};

/* An event as its file gives it. Fields become a selector only once the PMU is known. */
struct definition {
    struct definition *next, *next_in_bucket; /* a bucket has the latest first */
    const char *name;
    const char *file;
    uint32_t line;
    const struct events_scope *scope;
    const char *unit;      /* another PMU than a core's, or NULL */
    const char *reference; /* ArchStdEvent, or NULL */
    const char *refusal;   /* why it cannot be used, or NULL */
    enum core_role role;

    struct number_list codes, umasks, msrs;
    uint64_t umask2, cmask, edge, any_thread, invert, equal, msr_value, taken_alone, pebs;
    uint64_t counters, counters_without_smt, pebs_counters; /* 0 when not given */
    int32_t fixed_counter;
    bool says_pebs;
    bool is_metric;
};

struct events_catalog {
    struct events_memory memory;
    char *spare;
    size_t spare_size;
    bool out_of_memory;
    char *decoded; /* the file that is being read */
    size_t decoded_size;
    struct events_scope *scopes, **scopes_end;
    struct definition *definitions, **definitions_end;
    struct definition *buckets[CATALOG_BUCKETS];
    struct events_message note;
};

/* Replaces a file's bytes by its text, which lasts until the next call. */
bool catalog_decode(struct events_catalog *catalog, const char *path, struct span *text,
                    struct events_message *error);

/* These return NULL, and set `out_of_memory`, when there is none. */
void *catalog_allocate(struct events_catalog *catalog, size_t size);
char *catalog_copy(struct events_catalog *catalog, struct span text);
struct events_scope *catalog_add_scope(struct events_catalog *catalog, const char *path);
void catalog_add_rule(struct events_catalog *catalog, struct events_scope *scope,
                      struct cpu_rule rule);
void catalog_add(struct events_catalog *catalog, const struct definition *definition);

/* The definitions of a name, latest first. `previous` is NULL for the first. */
const struct definition *catalog_find(const struct events_catalog *catalog, struct span name,
                                      const struct definition *previous);

/* What an ArchStdEvent refers to, or NULL. */
const struct definition *catalog_follow(const struct events_catalog *catalog,
                                        const struct definition *definition);

/* dialects.c. Adds a file's events to `scope`, and their number to `*count`. */
bool catalog_read_json(struct events_catalog *catalog, struct events_scope *scope, const char *path,
                       struct span text, uint32_t *count, struct events_message *error);

/* scope.c */
struct pmu_list {
    const struct events_pmu *pmus;
    size_t count;
};

enum core_role events_role_of(struct span pmu_name);

/* How well a definition suits a PMU: 0 for not at all, and more for a closer fit. */
uint32_t events_fit(const struct definition *definition, const struct events_pmu *pmu,
                    struct pmu_list all);

/* nearest.c. Appends "; nearest: A, B, C" if any name is near. */
void events_append_nearest(const struct events_catalog *catalog, struct pmu_list pmus,
                           struct span name, struct events_message *message);
