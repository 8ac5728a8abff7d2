/* A promise of the architecture. Every check belongs to one. */
#pragma once

#include "lib/bits.h"

/* Whose PMU it is, as a mask. */
enum pmu_family {
    FAMILY_INTEL = 1 << 0,
    FAMILY_AMD = 1 << 1,
    FAMILY_ARM = 1 << 2,
    FAMILY_APPLE = 1 << 3,
    FAMILY_RISCV = 1 << 4,
    FAMILY_X86 = FAMILY_INTEL | FAMILY_AMD,
    FAMILY_ANY = (1 << 5) - 1,
};

struct rule_source {
    uint32_t families;
    bool second_hand; /* code that relies on the promise, and not the specification */
    const char *text;
};

struct rule {
    const char *id, *promise;
    const char *usual_cause;
    const struct rule_source *sources; /* the last has no text */
};

#define SPEC(family, text)                                                                         \
    {                                                                                              \
        FAMILY_##family, false, text                                                               \
    }
#define SECOND_HAND(family, text)                                                                  \
    {                                                                                              \
        FAMILY_##family, true, text                                                                \
    }

/* The editions that the section numbers belong to. */
#define INTEL_SDM(section) SPEC(INTEL, "Intel SDM vol. 3 (325384-059), " section)
#define AMD_APM(section) SPEC(AMD, "AMD APM vol. 2, " section)
#define ARM_PSEUDOCODE(function) SPEC(ARM, "Arm's pseudocode for v9.4-A, " function "()")
#define RISCV_ISA(section) SPEC(RISCV, "RISC-V ISA manual, " section)
#define RISCV_SBI(section) SPEC(RISCV, "RISC-V SBI specification, " section)
#define LINUX(family, place) SECOND_HAND(family, "Linux 7.3 " place)
#define IBS_DRIVER(function) LINUX(AMD, "arch/x86/events/amd/ibs.c, " function "()")
#define APPLE_DRIVER(symbol) LINUX(APPLE, "drivers/perf/apple_m1_cpu_pmu.c, " symbol)

/* At the start of a line in any file under tests/, where the build finds it for pmutool too. */
#define RULE(id, promise, usual_cause, ...)                                                        \
    static const struct rule_source sources_of_##id[] = {__VA_ARGS__, {0, false, NULL}};           \
    const struct rule rule_##id = {#id, promise, usual_cause, sources_of_##id}

/* A pointer to a rule of any file. */
#define RULE_OF(id)                                                                                \
    ({                                                                                             \
        extern const struct rule rule_##id;                                                        \
        &rule_##id;                                                                                \
    })
