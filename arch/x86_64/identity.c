/* CPUID, and the clock. */
#include "arch/cpu.h"
#include "arch/x86_64/registers.h"
#include "lib/string.h"

struct cpuid raw_cpuid(uint32_t leaf, uint32_t subleaf)
{
    struct cpuid result;

    __asm__ volatile("cpuid"
                     : "=a"(result.eax), "=b"(result.ebx), "=c"(result.ecx), "=d"(result.edx)
                     : "a"(leaf), "c"(subleaf));
    return result;
}

struct cpuid cpuid(uint32_t leaf, uint32_t subleaf)
{
    if (leaf > raw_cpuid(leaf & 0x80000000, 0).eax)
        return (struct cpuid){0};
    return raw_cpuid(leaf, subleaf);
}

struct x86_model x86_model(void)
{
    struct cpuid name = cpuid(0, 0);
    uint32_t signature = cpuid(1, 0).eax;
    struct x86_model result = {.family = field(signature, 11, 8),
                               .model = field(signature, 7, 4),
                               .stepping = field(signature, 3, 0)};

    memcpy(result.vendor, (uint32_t[]){name.ebx, name.edx, name.ecx}, 12);
    if (result.family == 0xf)
        result.family += field(signature, 27, 20);
    if (result.family >= 6)
        result.model |= field(signature, 19, 16) << 4;
    return result;
}

struct phrase cpu_identity(void)
{
    struct x86_model model = x86_model();

    return phrase("%s %u-%x-%x", model.vendor, model.family, model.model, model.stepping);
}

struct cpu_model cpu_model(void)
{
    struct x86_model model = x86_model();
    struct cpu_model result = {.hybrid_id = cpuid(0x1a, 0).eax};

    format(result.id, sizeof(result.id), "%s-%u-%X-%X", model.vendor, model.family, model.model,
           model.stepping);
    return result;
}

uint64_t cpu_hardware_id(void)
{
    struct cpuid topology = cpuid(0xb, 0);

    return topology.ebx ? topology.edx : field(cpuid(1, 0).ebx, 31, 24);
}

uint64_t clock_now(void)
{
    return __builtin_ia32_rdtsc();
}

uint64_t clock_nominal_hz(void)
{
    return 0;
}
