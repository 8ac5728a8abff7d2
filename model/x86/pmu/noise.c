#include "model/x86/pmu/noise.h"

uint32_t noise_watched_signals(void)
{
    return model_config.noise ? SIG_COND | SIG_DIVIDE | SIG_LOCKED | SIG_HYPERVISOR_TRAP : 0;
}

bool noise_sends_late_nmi(struct cpu *cpu)
{
    return model_config.noise && x86.vendor == VENDOR_AMD && random_one_in(&cpu->noise.random, 2);
}

/* AMD's erratum 1452. */
bool noise_records_non_branch(struct cpu *cpu)
{
    return model_config.noise && cpu->type->microarchitecture == ZEN4 &&
           random_one_in(&cpu->noise.random, 512);
}

/* With an even seed the machine is like a KVM guest, which cannot freeze its counters. */
uint64_t noise_refused_debugctl_bits(void)
{
    if (!model_config.noise || model_config.seed % 2)
        return 0;
    return DEBUGCTL_FREEZE_PERFMON_ON_PMI;
}
