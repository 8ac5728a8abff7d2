/* The Arm profiles, and the options that override their features. */
#include <string.h>

#include "model/arm/cpu/features.h"
#include "model/arm/pmu/apple.h"
#include "model/arm/pmu/firmware.h"
#include "model/arm/pmu/pmuv3.h"
#include "model/arm/qemu/translate.h"
#include "model/core/config.h"

#define MIDR_CORTEX_A53 0x410fd034
#define MIDR_CORTEX_A76 0x414fd0b1
#define MIDR_APPLE_ICESTORM 0x611f0221
#define MIDR_APPLE_FIRESTORM 0x611f0231
#define MIDR_APPLE_BLIZZARD 0x611f0320
#define MIDR_APPLE_AVALANCHE 0x611f0330

/* Only this CPU has FEAT_FGT, which PMUv3p7 implies. The features turned off are slow in TCG. */
#define QEMU_CPU_ARMV9 "max,pauth=off,sve=off,sme=off"

static const struct arm_features brbe_features = {
    .pmu = &pmuv3_pmu,
    .type_count = 1,
    .types = {{0, PMU_V3P7, 6, EVENTS_GENERIC}},
    .brbe_records = 64,
    .spe = true,
};
MODEL_PROFILE(brbe_profile, .name = "arm-brbe",
              .description = "Armv9 core at EL2: PMUv3p7 with 6 counters, 64 BRBE records, SPE",
              .arch = &arm_arch, .qemu_cpu = QEMU_CPU_ARMV9, .qemu_machine = "virtualization=on",
              .default_cpus = 1, .default_skid = {"6"}, .features = &brbe_features);

static const struct arm_features biglittle_features = {
    .pmu = &pmuv3_pmu,
    .type_count = 2,
    .types = {{MIDR_CORTEX_A53, PMU_V3, 6, EVENTS_CORTEX_A53},
              {MIDR_CORTEX_A76, PMU_V3P1, 6, EVENTS_CORTEX_A76}},
};
MODEL_PROFILE(biglittle_profile, .name = "arm-biglittle",
              .description = "Cortex-A53 (PMUv3) and Cortex-A76 (PMUv3p1) cores at EL1",
              .arch = &arm_arch, .qemu_cpu = "cortex-a76", .default_cpus = 2,
              .default_skid = {"3", "24"}, .features = &biglittle_features);

static const struct arm_features m1_features = {
    .pmu = &apple_pmu,
    .type_count = 2,
    .types = {{.midr = MIDR_APPLE_ICESTORM}, {.midr = MIDR_APPLE_FIRESTORM}},
    .apple_overflow_bit = 47,
};
MODEL_PROFILE(m1_profile, .name = "apple-m1",
              .description = "Icestorm and Firestorm cores at EL2: Apple's ten counters, FIQ",
              .arch = &arm_arch, .qemu_cpu = QEMU_CPU_ARMV9, .qemu_machine = "virtualization=on",
              .default_cpus = 2, .default_skid = {"9", "40"}, .features = &m1_features);

static bool needs_pmuv3(const char *key)
{
    return arm_features.pmu == &pmuv3_pmu ||
           model_refuse("%s= does not apply to profile %s", key, model_config.profile->name);
}

static bool parse_version(const char *value)
{
    static const char *const names[] = {"v3", "v3p1", "v3p4", "v3p5", "v3p7", "v3p8", "v3p9", NULL};
    unsigned index;

    if (!needs_pmuv3("version") || !model_parse_choice(value, names, &index))
        return false;
    for (unsigned type = 0; type < MODEL_MAX_CORE_TYPES; type++)
        arm_features.types[type].version = index == 0 ? PMU_V3 : PMU_V3P1 + index - 1;
    return true;
}
MODEL_OPTION(
    parse_version, "version", "aarch64", "v3, v3p1, v3p4, v3p5, v3p7, v3p8 or v3p9",
    "The version of PMUv3; v3p8 has thresholds, and v3p9 edges and the instruction counter");

static bool parse_counters(const char *value)
{
    unsigned count;

    if (!needs_pmuv3("counters") || !model_parse_unsigned(value, 0, CYCLE_COUNTER, &count))
        return false;
    for (unsigned type = 0; type < MODEL_MAX_CORE_TYPES; type++)
        arm_features.types[type].counters = count;
    return true;
}
MODEL_OPTION(parse_counters, "counters", "aarch64", "0 to 31", "The number of event counters");

static bool parse_brbe(const char *value)
{
    static const char *const names[] = {"none", "8", "16", "32", "64", NULL};
    unsigned index;

    if (!needs_pmuv3("brbe") || !model_parse_choice(value, names, &index))
        return false;
    arm_features.brbe_records = index == 0 ? 0 : 4U << index;
    return true;
}
MODEL_OPTION(parse_brbe, "brbe", "aarch64", "none, 8, 16, 32 or 64", "The number of BRBE records");

static bool parse_spe(const char *value)
{
    return needs_pmuv3("spe") && model_parse_switch(value, &arm_features.spe);
}
MODEL_OPTION(parse_spe, "spe", "aarch64", "on or off", "The Statistical Profiling Extension");

static bool parse_el3(const char *value)
{
    static const char *const names[] = {"off", "on", "locked", NULL};
    unsigned index;

    if (!needs_pmuv3("el3") || !model_parse_choice(value, names, &index))
        return false;
    arm_features.el3 = index;
    return true;
}
MODEL_OPTION(parse_el3, "el3", "aarch64", "off, on or locked",
             "Advertise EL3; when locked, BRBE, SPE and PMUv3p9 accesses never return");

static bool parse_midr(const char *value)
{
    return model_parse_unsigned(value, 1, UINT32_MAX, &arm_features.types[0].midr);
}
MODEL_OPTION(parse_midr, "midr", "aarch64", "a 32-bit number other than 0",
             "MIDR_EL1 of the first core type, which selects the errata of noise=on");

static bool parse_chip(const char *value)
{
    if (arm_features.pmu != &apple_pmu)
        return model_refuse("chip= does not apply to profile %s", model_config.profile->name);
    if (strcmp(value, "m2") != 0)
        return strcmp(value, "m1") == 0;
    arm_features.types[0].midr = MIDR_APPLE_BLIZZARD;
    arm_features.types[1].midr = MIDR_APPLE_AVALANCHE;
    arm_features.apple_overflow_bit = 63;
    return true;
}
MODEL_OPTION(parse_chip, "chip", "aarch64", "m1 or m2",
             "Apple's chip; m2 has Blizzard and Avalanche cores and overflows from bit 63");

static void load_profile(const struct model_profile *profile)
{
    arm_features = *(const struct arm_features *)profile->features;
}

static bool validate(void)
{
    /* No hypervisor offers it to a guest. */
    arm_features.spe = arm_features.spe && !model_config.hypervisor;
    firmware_adjust_features();
    pmuv3_adjust_features();
    return true;
}

const struct model_arch arm_arch = {"aarch64", load_profile, validate, translate_install};
