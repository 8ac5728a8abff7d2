/* The plugin's KEY=VALUE arguments. */
#pragma once

#include "model/core/registry.h"
#include "model/core/skid.h"

struct model_config {
    const struct model_profile *profile;
    struct skid skid[MODEL_MAX_CORE_TYPES];
    uint64_t seed;
    bool hypervisor;
    bool noise;
    uint64_t freeze_delay; /* instructions that retire between an overflow and its freeze */
    bool shuffle;
    uint64_t shuffle_seed;
    const char *log_path; /* or NULL */
};

extern struct model_config model_config;

/* Fills model_config, or says why not on standard error. */
bool model_configure(int count, char *const *arguments);

/* Prints why the arguments are wrong, and returns false. */
bool model_refuse(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* For option parsers. Numbers are decimal, or hexadecimal after 0x. */
bool model_scan_number(const char **text, uint64_t *out);
bool model_parse_number(const char *text, uint64_t min, uint64_t max, uint64_t *out);
bool model_parse_unsigned(const char *text, unsigned min, unsigned max, unsigned *out);
bool model_parse_switch(const char *text, bool *out);
/* names ends with NULL; *out is the index of the one that text equals. */
bool model_parse_choice(const char *text, const char *const *names, unsigned *out);
