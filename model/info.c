/* pmumodel-info: the plugin's tables and argument checks, without QEMU. */
#include <stdio.h>
#include <string.h>

#include "model/core/config.h"

#define STATUS_USAGE 2

static const char usage[] =
    "usage: pmumodel-info COMMAND\n"
    "  profiles            name, architecture, default CPU count, description\n"
    "  defects             name, profiles that it applies to, description\n"
    "  needs DEFECT        the settings without which it does not show\n"
    "  options             key, architecture, values, description\n"
    "  qemu PROFILE        the CPU, machine properties and CPU count to give QEMU\n"
    "  check KEY=VALUE...  validate plugin arguments\n";

static void print_profiles(void)
{
    for (size_t i = 0; model_profile_at(i); i++) {
        const struct model_profile *profile = model_profile_at(i);

        printf("%s\t%s\t%u\t%s\n", profile->name, profile->arch->name, profile->default_cpus,
               profile->description);
    }
}

static void print_defects(void)
{
    for (size_t i = 0; model_defect_at(i); i++) {
        const struct model_defect *defect = model_defect_at(i);
        const char *separator = "";

        printf("%s\t", defect->name);
        for (size_t j = 0; model_profile_at(j); j++) {
            if (model_defect_applies(defect, model_profile_at(j))) {
                printf("%s%s", separator, model_profile_at(j)->name);
                separator = ",";
            }
        }
        printf("\t%s\n", defect->description);
    }
}

static void print_needs(const char *name)
{
    for (size_t i = 0; model_defect_at(i); i++) {
        if (strcmp(model_defect_at(i)->name, name) == 0)
            puts(model_defect_at(i)->needs);
    }
}

static void print_options(void)
{
    for (size_t i = 0; model_option_at(i); i++) {
        const struct model_option *option = model_option_at(i);

        printf("%s\t%s\t%s\t%s\n", option->key, option->arch ? option->arch : "all", option->syntax,
               option->description);
    }
}

static bool print_qemu_settings(const char *name)
{
    const struct model_profile *profile = model_find_profile(name);

    if (!profile)
        return model_refuse("unknown profile '%s'; `pmumodel-info profiles` lists them", name);
    printf("cpu=%s\nmachine=%s\nsmp=%u\n", profile->qemu_cpu,
           profile->qemu_machine ? profile->qemu_machine : "", profile->default_cpus);
    return true;
}

int main(int argc, char **argv)
{
    const char *command = argc > 1 ? argv[1] : "";

    if (strcmp(command, "check") == 0)
        return model_configure(argc - 2, argv + 2) ? 0 : STATUS_USAGE;
    if (argc == 3 && strcmp(command, "qemu") == 0)
        return print_qemu_settings(argv[2]) ? 0 : STATUS_USAGE;
    if (argc == 2 && strcmp(command, "profiles") == 0) {
        print_profiles();
    } else if (argc == 2 && strcmp(command, "defects") == 0) {
        print_defects();
    } else if (argc == 3 && strcmp(command, "needs") == 0) {
        print_needs(argv[2]);
    } else if (argc == 2 && strcmp(command, "options") == 0) {
        print_options();
    } else if (strcmp(command, "--help") == 0) {
        fputs(usage, stdout);
    } else {
        fputs(usage, stderr);
        return STATUS_USAGE;
    }
    return 0;
}
