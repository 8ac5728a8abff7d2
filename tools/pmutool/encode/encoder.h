/* What the commands about events share: their flags, the files and the PMUs. */
#pragma once

#include "tools/pmutool/encode/encode_target.h"
#include "tools/pmutool/util/status.h"

#define ENCODER_HELP                                                                               \
    "  --events PATH  a JSON file or folder of Intel's, Linux's or Arm's; may be repeated\n"       \
    "  --pmu NAME     a vendor (intel, amd, arm, apple, riscv), a PMU (cpu_atom), a profile\n"     \
    "                 (intel-skylake) or a CPU (GenuineIntel-6-5E, 0x410fd0c0); by default,\n"     \
    "                 whatever the files describe\n"

struct encoder {
    struct events_catalog *catalog;
    struct events_pmu pmus[ENCODE_MOST_PMUS];
    size_t pmu_count;
    bool all; /* --all was given */
};

struct encoder_command {
    const char *usage;
    const char *needs; /* what it must be given at least one of, or NULL */
    bool takes_all;
    enum status (*run)(struct encoder *encoder, char **operands);
};

int encoder_main(int argc, char **argv, const struct encoder_command *command);

/* Visits the generic names, and then those in the files. */
void encoder_each_name(const struct encoder *encoder,
                       void (*visit)(void *context, const char *name), void *context);

/* Blanks and control characters become %XX, so that a line always splits into its words. */
void encoder_print_word(const char *text);

void encoder_warn(void *context, const char *text);
