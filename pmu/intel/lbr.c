#include "pmu/intel/lbr.h"

#define CPUID_7_EDX_ARCH_LBR BIT(19)

bool intel_has_arch_lbr(void)
{
    return cpuid(7, 0).edx & CPUID_7_EDX_ARCH_LBR;
}

void intel_lbr_find_freeze(struct recorder *recorder)
{
    struct phrase problem;

    if (recorder->pmu->version < 2)
        return;
    problem = lbr_try_register(IA32_DEBUGCTL, DEBUGCTL_FREEZE_LBRS_ON_PMI);
    if (!problem.text[0])
        recorder->features |= RECORDER_FREEZES;
    else if (!recorder->missing[0])
        format(recorder->missing, sizeof(recorder->missing), "FREEZE_LBRS_ON_PMI, but %s",
               problem.text);
}

/* Versions 2 and 3 freeze by clearing the enable bit; later ones set LBR_Frz instead. */
uint64_t intel_lbr_thaw(const struct recorder *recorder, bool freeze_again)
{
    uint64_t debugctl = lbr_set_debugctl(freeze_again && recorder->features & RECORDER_FREEZES);

    if (recorder->pmu->version >= 4 && msr_read(IA32_PERF_GLOBAL_STATUS) & GLOBAL_STATUS_LBR_FRZ)
        msr_write(IA32_PERF_GLOBAL_STATUS_RESET, GLOBAL_STATUS_LBR_FRZ);
    return debugctl;
}
