#include "model/core/config.h"

#include "model/core/slowness.h"
#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_FREEZE_DELAY 1000000

struct model_config model_config = {.seed = 1};

static bool refused;
static bool skid_given;

bool model_refuse(const char *format, ...)
{
    char reason[512];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(reason, sizeof(reason), format, arguments);
    va_end(arguments);
    fprintf(stderr, "pmumodel: %s\n", reason);
    refused = true;
    return false;
}

bool model_scan_number(const char **text, uint64_t *out)
{
    char *end;

    if (!isdigit((unsigned char)**text))
        return false;
    errno = 0;
    *out = strtoull(*text, &end, strncasecmp(*text, "0x", 2) == 0 ? 16 : 10);
    *text = end;
    return errno == 0;
}

bool model_parse_number(const char *text, uint64_t min, uint64_t max, uint64_t *out)
{
    return model_scan_number(&text, out) && *text == '\0' && *out >= min && *out <= max;
}

bool model_parse_unsigned(const char *text, unsigned min, unsigned max, unsigned *out)
{
    uint64_t value;

    if (!model_parse_number(text, min, max, &value))
        return false;
    *out = (unsigned)value;
    return true;
}

bool model_parse_switch(const char *text, bool *out)
{
    *out = strcmp(text, "on") == 0;
    return *out || strcmp(text, "off") == 0;
}

bool model_parse_choice(const char *text, const char *const *names, unsigned *out)
{
    for (unsigned i = 0; names[i]; i++) {
        if (strcmp(names[i], text) == 0) {
            *out = i;
            return true;
        }
    }
    return false;
}

static bool parse_profile(const char *value)
{
    return model_find_profile(value) ||
           model_refuse("unknown profile '%s'; `pmumodel-info profiles` lists them", value);
}
MODEL_OPTION(parse_profile, "profile", NULL, "NAME", "The PMU to model");

static bool parse_defect(const char *value)
{
    for (size_t i = 0; model_defect_at(i); i++) {
        struct model_defect *defect = model_defect_at(i);

        if (strcmp(defect->name, value) != 0)
            continue;
        if (!model_defect_applies(defect, model_config.profile))
            return model_refuse("defect %s does not apply to profile %s, only to: %s", value,
                                model_config.profile->name, defect->profiles);
        defect->active = true;
        return true;
    }
    return model_refuse("unknown defect '%s'; `pmumodel-info defects` lists them", value);
}
MODEL_OPTION(parse_defect, "defect", NULL, "NAME", "Switch on a defect; repeatable");

static bool parse_skid(const char *value)
{
    struct skid *skid = model_config.skid;

    skid_given = true;
    if (!skid_scan(&value, &skid[0]))
        return false;
    skid[1] = skid[0];
    if (*value == '/') {
        value++;
        if (!skid_scan(&value, &skid[1]))
            return false;
    }
    return *value == '\0';
}
MODEL_OPTION(parse_skid, "skid", NULL, "N, A-B or tail:A-B:MAX, rising and at most 1000000000",
             "Instructions between overflow and interrupt; FIRST/SECOND for two core types");

static bool parse_seed(const char *value)
{
    return model_parse_number(value, 0, UINT64_MAX, &model_config.seed);
}
MODEL_OPTION(parse_seed, "seed", NULL, "a number", "Seed for skid, noise and rare defects");

static bool parse_noise(const char *value)
{
    return model_parse_switch(value, &model_config.noise);
}
MODEL_OPTION(parse_noise, "noise", NULL, "on or off", "Behave as untidily as a real machine");

static bool parse_hypervisor(const char *value)
{
    return model_parse_switch(value, &model_config.hypervisor);
}
MODEL_OPTION(parse_hypervisor, "hypervisor", NULL, "on or off",
             "A hypervisor boots first: spend less time on its code than on its guests'");

static bool parse_freeze_delay(const char *value)
{
    return model_parse_number(value, 0, MAX_FREEZE_DELAY, &model_config.freeze_delay);
}
MODEL_OPTION(parse_freeze_delay, "freeze-delay", NULL, "0 to 1000000",
             "Instructions between an overflow and the freeze that it causes");

static bool parse_shuffle(const char *value)
{
    model_config.shuffle = true;
    return model_parse_number(value, 0, UINT64_MAX, &model_config.shuffle_seed);
}
MODEL_OPTION(parse_shuffle, "shuffle", NULL, "a number", "Seed that permutes the event codes");

static bool parse_log(const char *value)
{
    model_config.log_path = strdup(value);
    return *value != '\0';
}
MODEL_OPTION(parse_log, "log", NULL, "a file name", "Write a line per delivered interrupt");

static const char *value_of(const char *argument, const char *key)
{
    size_t length = strlen(key);

    if (strncmp(argument, key, length) != 0 || argument[length] != '=')
        return NULL;
    return argument + length + 1;
}

static bool apply_argument(const char *argument)
{
    for (size_t i = 0; model_option_at(i); i++) {
        const struct model_option *option = model_option_at(i);
        const char *value = value_of(argument, option->key);

        if (!value || (option->arch && strcmp(option->arch, model_config.profile->arch->name) != 0))
            continue;
        if (option->parse(value))
            return true;
        if (!refused)
            model_refuse("bad value in '%s': expected %s", argument, option->syntax);
        return false;
    }
    return model_refuse("'%s' is not a KEY=VALUE of profile %s; `pmumodel-info options` lists them",
                        argument, model_config.profile->name);
}

static void load_default_skid(const struct model_profile *profile)
{
    for (unsigned type = 0; type < MODEL_MAX_CORE_TYPES; type++) {
        const char *text = profile->default_skid[profile->default_skid[type] ? type : 0];

        skid_scan(&text, &model_config.skid[type]);
        if (model_config.noise)
            skid_add_noisy_tail(&model_config.skid[type]);
    }
}

bool model_configure(int count, char *const *arguments)
{
    const char *name = NULL;

    for (int i = 0; i < count; i++) {
        if (value_of(arguments[i], "profile"))
            name = value_of(arguments[i], "profile");
    }
    if (!name)
        return model_refuse("profile=NAME is required; `pmumodel-info profiles` lists them");
    if (!parse_profile(name))
        return false;

    const struct model_profile *profile = model_find_profile(name);

    model_config.profile = profile;
    profile->arch->load_profile(profile);
    for (int i = 0; i < count; i++) {
        if (!apply_argument(arguments[i]))
            return false;
    }
    if (!skid_given)
        load_default_skid(profile);
    slowness_apply_defaults();
    return profile->arch->validate();
}
