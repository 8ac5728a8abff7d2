#include "tools/pmutool/encode/encode_target.h"

#include <fnmatch.h>
#include <stdio.h>
#include <strings.h>

#define INTEL (1U << EVENTS_INTEL)
#define AMD (1U << EVENTS_AMD)
#define ARM (1U << EVENTS_ARM)
#define APPLE (1U << EVENTS_APPLE)
#define RISCV (1U << EVENTS_RISCV)
#define ANY_VENDOR ((1U << EVENTS_VENDORS) - 1)

enum meaning {
    A_MACHINE,
    A_HYBRID_MACHINE,
    A_PMU,
    A_CPU_ID
};

static const struct {
    const char *glob;
    uint32_t vendors;
    enum meaning meaning;
    const char *cpu_id;
} names[] = {
    {"intel", INTEL, A_MACHINE, NULL},
    {"amd", AMD, A_MACHINE, NULL},
    {"hygon", AMD, A_MACHINE, NULL},
    {"arm", ARM, A_MACHINE, NULL},
    {"apple", APPLE, A_MACHINE, NULL},
    {"riscv", RISCV, A_MACHINE, NULL},

    {"intel-haswell", INTEL, A_MACHINE, "GenuineIntel-6-3C-3"},
    {"intel-skylake", INTEL, A_MACHINE, "GenuineIntel-6-5E-3"},
    {"intel-sapphirerapids", INTEL, A_MACHINE, "GenuineIntel-6-8F-4"},
    {"intel-hybrid", INTEL, A_HYBRID_MACHINE, "GenuineIntel-6-97-2"},
    {"intel-pantherlake", INTEL, A_HYBRID_MACHINE, "GenuineIntel-6-CC-2"},
    {"amd-zen2", AMD, A_MACHINE, "AuthenticAMD-23-31-0"},
    {"amd-zen4", AMD, A_MACHINE, "AuthenticAMD-25-11-0"},
    {"amd-zen5", AMD, A_MACHINE, "AuthenticAMD-26-0-0"},
    {"arm-brbe", ARM, A_MACHINE, NULL},
    {"arm-biglittle", ARM, A_MACHINE, NULL},
    {"apple-m1", APPLE, A_MACHINE, NULL},

    {"cpu", INTEL | AMD | RISCV, A_PMU, NULL},
    {"cpu_core", INTEL, A_PMU, NULL},
    {"cpu_atom", INTEL, A_PMU, NULL},
    {"cpu_lowpower", INTEL, A_PMU, NULL},
    {"armv8_pmuv3*", ARM, A_MACHINE, NULL},
    {"armv[89]_*", ARM, A_PMU, NULL},
    {"apple_*", APPLE, A_PMU, NULL},

    {"GenuineIntel-*-*", INTEL, A_CPU_ID, NULL},
    {"AuthenticAMD-*-*", AMD, A_CPU_ID, NULL},
    {"HygonGenuine-*-*", AMD, A_CPU_ID, NULL},
    {"0x*-0x*-0x*", RISCV, A_CPU_ID, NULL},
    {"0x????????*", ARM, A_CPU_ID, NULL},
};

bool encode_target_parse(struct encode_target *target, const char *name)
{
    *target = (struct encode_target){.machine.vendors = ANY_VENDOR};
    for (size_t i = 0; name && i < sizeof(names) / sizeof(names[0]); i++) {
        if (fnmatch(names[i].glob, name, FNM_CASEFOLD) != 0)
            continue;
        target->machine.vendors = names[i].vendors;
        target->machine.cpu_id = names[i].meaning == A_CPU_ID ? name : names[i].cpu_id;
        target->pmu_name = names[i].meaning == A_PMU ? name : NULL;
        target->is_hybrid = names[i].meaning == A_HYBRID_MACHINE;
        return true;
    }
    return !name;
}

static struct events_pmu named_pmu(enum events_vendor vendor, const char *name)
{
    struct events_pmu pmu = events_default_pmu(vendor);

    if (name)
        (void)snprintf(pmu.name, sizeof(pmu.name), "%s", name);
    return pmu;
}

static size_t default_pmus(const struct encode_target *target, struct events_pmu *pmus)
{
    static const char *const hybrid_names[] = {"cpu_core", "cpu_atom", "cpu_lowpower"};
    size_t count = 0;

    for (enum events_vendor vendor = 0; vendor < EVENTS_VENDORS && !target->is_hybrid; vendor++)
        if (target->machine.vendors >> vendor & 1)
            pmus[count++] = named_pmu(vendor, target->pmu_name);
    if (!(target->machine.vendors & INTEL) || target->pmu_name ||
        (target->machine.cpu_id && !target->is_hybrid))
        return count;
    for (size_t i = 0; i < (target->is_hybrid ? 2 : 3); i++) {
        pmus[count] = named_pmu(EVENTS_INTEL, hybrid_names[i]);
        pmus[count++].only_when_named = !target->is_hybrid;
    }
    return count;
}

size_t encode_target_pmus(const struct encode_target *target, const struct events_catalog *catalog,
                          struct events_pmu pmus[ENCODE_MOST_PMUS])
{
    const char *cpu_id = target->machine.cpu_id;
    /* A MIDR picks among Arm's files by itself. */
    bool infer = !(cpu_id && target->machine.vendors == ARM);
    size_t inferred = infer ? events_infer_pmus(catalog, pmus, ENCODE_MOST_PMUS) : 0;
    size_t count = 0;

    for (size_t i = 0; i < inferred; i++)
        if ((target->machine.vendors >> pmus[i].vendor & 1) &&
            (!target->pmu_name || strcasecmp(target->pmu_name, pmus[i].name) == 0))
            pmus[count++] = pmus[i];
    if (!count)
        count = default_pmus(target, pmus);
    for (size_t i = 0; i < count && cpu_id; i++)
        (void)snprintf(pmus[i].cpu_id, sizeof(pmus[i].cpu_id), "%s", cpu_id);
    return count;
}
