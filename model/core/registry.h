/*
 * Profiles, defects and options. Any file declares its own beside the code that they affect, and
 * the linker gathers them: there is no central list.
 */
#pragma once

#include "model/core/qemu_api.h"

#define MODEL_MAX_CORE_TYPES 2

struct model_profile;

/* One instruction set's half of the model. */
struct model_arch {
    const char *name; /* as in qemu-system-NAME */
    /* Copies the profile's features to where this architecture's options override them. */
    void (*load_profile)(const struct model_profile *profile);
    /* After the options: refuses, by model_refuse(), features that do not go together. */
    bool (*validate)(void);
    /* In QEMU only: allocates state and registers callbacks. */
    void (*install)(qemu_plugin_id_t id, unsigned cpu_count);
};

struct model_profile {
    const char *name;
    const char *description;
    const struct model_arch *arch;
    const char *takes_defects_of; /* a profile whose defects apply here too; or NULL */
    const char *qemu_cpu;         /* the argument of -cpu */
    const char *qemu_machine;     /* extra -machine properties, or NULL */
    unsigned default_cpus;
    /* As skid= spells it, for each core type; the second is NULL when all cores are alike. */
    const char *default_skid[MODEL_MAX_CORE_TYPES];
    const void *features; /* the architecture's own description of the PMU */
};

struct model_defect {
    const char *name;
    const char *profiles; /* globs, separated by spaces */
    const char *description;
    bool active;
    const char *needs;
};

struct model_option {
    const char *key;
    const char *arch; /* NULL for every architecture */
    const char *syntax;
    const char *description;
    /* A parser that returns false without calling model_refuse() gets a message from syntax. */
    bool (*parse)(const char *value);
};

#define MODEL_REGISTER(kind, variable)                                                             \
    static __typeof__(variable) *const variable##_entry                                            \
        __attribute__((used, section("model_" #kind "s"))) = &(variable)

/* MODEL_PROFILE(skylake, .name = "intel-skylake", ...); */
#define MODEL_PROFILE(variable, ...)                                                               \
    static const struct model_profile variable = {__VA_ARGS__};                                    \
    MODEL_REGISTER(profile, variable)

/* Test variable.active where the model departs from the architecture. Names are unique. */
#define MODEL_DEFECT(variable, name, profiles, description)                                        \
    MODEL_DEFECT_WITH(variable, name, profiles, "", description)

/*
 * One that shows only with certain settings, which the runner then brings. Of these words,
 * KEY=VALUE is an argument of the model, --FLAG=VALUE one of the runner, and +OPTION one of the
 * image.
 */
#define MODEL_DEFECT_WITH(variable, name, profiles, needs, description)                            \
    static struct model_defect variable = {name, profiles, description, false, needs};             \
    MODEL_REGISTER(defect, variable)

#define MODEL_OPTION(parser, key, arch, syntax, description)                                       \
    static const struct model_option parser##_option = {key, arch, syntax, description, parser};   \
    MODEL_REGISTER(option, parser##_option)

/* Each returns the entry at an index, or NULL past the last. */
const struct model_profile *model_profile_at(size_t index);
struct model_defect *model_defect_at(size_t index);
const struct model_option *model_option_at(size_t index);

const struct model_profile *model_find_profile(const char *name);
bool model_defect_applies(const struct model_defect *defect, const struct model_profile *profile);
