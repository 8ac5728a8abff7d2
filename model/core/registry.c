#include "model/core/registry.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#define DEFINE_LOOKUP(kind, type)                                                                  \
    extern __typeof__(type) *const first_##kind[] __asm__("__start_model_" #kind "s")              \
        __attribute__((weak));                                                                     \
    extern __typeof__(type) *const end_of_##kind[] __asm__("__stop_model_" #kind "s")              \
        __attribute__((weak));                                                                     \
    __typeof__(type) *model_##kind##_at(size_t index)                                              \
    {                                                                                              \
        size_t bytes = (uintptr_t)end_of_##kind - (uintptr_t)first_##kind;                         \
                                                                                                   \
        return index < bytes / sizeof(void *) ? first_##kind[index] : NULL;                        \
    }

DEFINE_LOOKUP(profile, const struct model_profile)
DEFINE_LOOKUP(defect, struct model_defect)
DEFINE_LOOKUP(option, const struct model_option)

const struct model_profile *model_find_profile(const char *name)
{
    for (size_t i = 0; model_profile_at(i); i++) {
        if (strcmp(model_profile_at(i)->name, name) == 0)
            return model_profile_at(i);
    }
    return NULL;
}

bool model_defect_applies(const struct model_defect *defect, const struct model_profile *profile)
{
    for (const char *next = defect->profiles; *next; next += strspn(next, " ")) {
        size_t length = strcspn(next, " ");
        char glob[64];

        snprintf(glob, sizeof(glob), "%.*s", (int)length, next);
        if (fnmatch(glob, profile->name, 0) == 0 ||
            fnmatch(glob, profile->takes_defects_of ?: "", 0) == 0)
            return true;
        next += length;
    }
    return false;
}
