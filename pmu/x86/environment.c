#include "pmu/environment.h"

#include "arch/x86_64/registers.h"

#define IA32_BIOS_SIGN_ID 0x8b /* AMD's PATCH_LEVEL */
#define CPUID_HYPERVISOR_LEAF 0x40000000

/* cpuid() would hold this leaf to the basic range's limit. */
static struct phrase hypervisor_signature(void)
{
    uint32_t leaf = CPUID_HYPERVISOR_LEAF;
    uint32_t name[3];

    __asm__ volatile("cpuid" : "+a"(leaf), "=b"(name[0]), "=c"(name[1]), "=d"(name[2]));
    return name[0] ? phrase("%.12s", (const char *)name) : phrase("unnamed");
}

static uint32_t microcode_revision(const struct pmu *pmu)
{
    if (pmu->driver->family != FAMILY_INTEL)
        return (uint32_t)msr_read(IA32_BIOS_SIGN_ID);
    /* On Intel, CPUID puts it there. */
    msr_write(IA32_BIOS_SIGN_ID, 0);
    cpuid(1, 0);
    return field(msr_read(IA32_BIOS_SIGN_ID), 63, 32);
}

void environment_read(const struct pmu *pmu, struct environment *environment)
{
    static const uint32_t leaves[][2] = {{0xa, 0},  {0x1a, 0}, {0x1c, 0},       {0x23, 0},
                                         {0x23, 1}, {0x23, 3}, {0x80000001, 0}, {0x80000022, 0}};

    if (cpuid(1, 0).ecx & CPUID_1_ECX_HYPERVISOR)
        environment->hypervisor = hypervisor_signature();
    if (pmu->driver)
        environment->microcode = phrase("0x%x", microcode_revision(pmu));
    for (size_t at = 0; at < ARRAY_SIZE(leaves); at++) {
        struct cpuid leaf = cpuid(leaves[at][0], leaves[at][1]);

        if (leaf.eax | leaf.ebx | leaf.ecx | leaf.edx)
            format_append(environment->registers, sizeof(environment->registers),
                          " CPUID.%X.%u=%x:%x:%x:%x", leaves[at][0], leaves[at][1], leaf.eax,
                          leaf.ebx, leaf.ecx, leaf.edx);
    }
    if (pmu->driver && pmu->driver->family == FAMILY_INTEL)
        format_append(environment->registers, sizeof(environment->registers),
                      " IA32_PERF_CAPABILITIES=0x%lx", pmu->capabilities);
}
