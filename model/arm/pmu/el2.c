#include "model/arm/pmu/el2.h"

#include "model/arm/pmu/pmuv3.h"

MODEL_DEFECT(hpmn_ignored, "arm-hpmn-ignored", "arm-brbe", "MDCR_EL2.HPMN reserves no counter");
MODEL_DEFECT(zero_as_all, "arm-hpmn-zero-ignored", "arm-brbe",
             "FEAT_HPMN0 is advertised, and an MDCR_EL2.HPMN of 0 reserves no counter");
MODEL_DEFECT(hpmn_visible, "arm-hpmn-not-hidden", "arm-brbe",
             "EL1 and EL0 see and reach the counters that MDCR_EL2.HPMN reserves");
MODEL_DEFECT(tpm_ignored, "arm-tpm-ignored", "arm-brbe", "MDCR_EL2.TPM traps nothing");
MODEL_DEFECT(tpmcr_ignored, "arm-tpmcr-ignored", "arm-brbe", "MDCR_EL2.TPMCR traps nothing");
MODEL_DEFECT(el0_untrapped, "arm-tpm-misses-el0", "arm-brbe",
             "MDCR_EL2 traps accesses from EL1 but not from EL0");
MODEL_DEFECT(hpme_ignored, "arm-hpme-ignored", "arm-brbe",
             "Reserved counters obey PMCR_EL0.E instead of MDCR_EL2.HPME");
MODEL_DEFECT(hpmd_ignored, "arm-hpmd-ignored", "arm-brbe",
             "MDCR_EL2.HPMD does not stop counting at EL2");
MODEL_DEFECT(hccd_ignored, "arm-hccd-ignored", "arm-brbe",
             "MDCR_EL2.HCCD does not stop the cycle counter at EL2");
MODEL_DEFECT(hlp_ignored, "arm-hlp-ignored", "arm-brbe",
             "Reserved counters overflow from bit 31 although MDCR_EL2.HLP is set");
MODEL_DEFECT(tpmcr_too_wide, "arm-tpmcr-traps-all", "arm-brbe",
             "MDCR_EL2.TPMCR traps every PMU register");
MODEL_DEFECT(hpmfzo_ignored, "arm-hpmfzo-ignored", "arm-brbe", "MDCR_EL2.HPMFZO freezes nothing");

uint64_t el2_controls(const struct arm_cpu *cpu)
{
    uint64_t controls = cpu->pmuv3.mdcr_el2;
    uint64_t ignored = tpm_ignored.active * MDCR_EL2_TPM | tpmcr_ignored.active * MDCR_EL2_TPMCR |
                       hpmd_ignored.active * MDCR_EL2_HPMD | hccd_ignored.active * MDCR_EL2_HCCD |
                       hlp_ignored.active * MDCR_EL2_HLP | hpmfzo_ignored.active * MDCR_EL2_HPMFZO;

    if (hpme_ignored.active)
        controls = (controls & ~MDCR_EL2_HPME) | (cpu->pmuv3.pmcr & PMCR_E ? MDCR_EL2_HPME : 0);
    return controls & ~ignored;
}

uint64_t el2_reserved_counters(const struct arm_cpu *cpu)
{
    unsigned hpmn = cpu->pmuv3.mdcr_el2 & MDCR_EL2_HPMN;

    return hpmn_ignored.active || (zero_as_all.active && !hpmn)
               ? 0
               : low_bits(cpu->type->counters) & ~low_bits(hpmn);
}

uint64_t el2_hidden_counters(const struct arm_cpu *cpu)
{
    return cpu->el < 2 && !hpmn_visible.active ? el2_reserved_counters(cpu) : 0;
}

uint64_t el2_prohibited_counters(const struct arm_cpu *cpu)
{
    return cpu->el == 2 && (el2_controls(cpu) & MDCR_EL2_HPMD) ? ~el2_reserved_counters(cpu) : 0;
}

bool el2_prohibits_cycles(const struct arm_cpu *cpu)
{
    return cpu->el == 2 && (el2_controls(cpu) & MDCR_EL2_HCCD);
}

bool el2_traps(const struct arm_cpu *cpu, bool is_pmcr, uint64_t counters_named)
{
    uint64_t traps = MDCR_EL2_TPM | (is_pmcr || tpmcr_too_wide.active ? MDCR_EL2_TPMCR : 0);

    if (cpu->el >= 2 || (cpu->el == 0 && el0_untrapped.active))
        return false;
    return (el2_controls(cpu) & traps) || (counters_named & el2_hidden_counters(cpu));
}
