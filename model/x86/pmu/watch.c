#include "model/x86/pmu/watch.h"

#include "model/x86/cpu/noise.h"
#include "model/x86/lbr/recorder.h"

#define CPUID_SHADOW 16

MODEL_DEFECT(emulated_not_counted, "kvm-emulated-not-counted", "intel-* amd-*",
             "CPUID, MSR and port instructions are not counted");
MODEL_DEFECT(branch_lost_after_cpuid, "vmware-cpuid-branch", "intel-* amd-*",
             "A conditional branch just after CPUID is not counted one time in four");

void signals_choose_watched(struct cpu *cpu)
{
    uint32_t watched = SIG_MODE_CHANGE;

    cpu->located = recorder_is_recording(cpu) ? SIG_BRANCH : 0;
    if (cpu->located || (cpu->counted & SIG_MISPREDICT))
        watched |= SIG_BRANCH | SIG_MISPREDICT;
    if (cpu->ibs.running || (cpu->counted & (SIG_CACHE_REFERENCE | SIG_CACHE_MISS)))
        watched |= SIG_LOAD | SIG_STORE | SIG_CACHE_FLUSH;
    if (cpu->counting_count)
        watched |= noise_watched_signals() | (model_config.shuffle ? SIG_DIVIDE : 0);
    if (emulated_not_counted.active)
        watched |= SIG_HYPERVISOR_TRAP;
    if (branch_lost_after_cpuid.active)
        watched |= SIG_COND;
    cpu->watched = watched;
}

uint32_t signals_apply_defects(struct cpu *cpu, uint32_t signals)
{
    if (emulated_not_counted.active && (signals & SIG_HYPERVISOR_TRAP))
        return SIG_CYCLE;
    if (signals & SIG_CPUID)
        cpu->last_cpuid_clock = cpu->clock;
    if (branch_lost_after_cpuid.active && cpu->clock - cpu->last_cpuid_clock < CPUID_SHADOW &&
        (signals & SIG_COND) && random_one_in(&cpu->defect_random, 4))
        return signals & ~(uint32_t)SIG_COND;
    return signals;
}
