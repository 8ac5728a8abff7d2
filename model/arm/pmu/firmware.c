#include "model/arm/pmu/firmware.h"

#include "model/arm/pmu/counters.h"
#include "model/arm/pmu/pmuv3.h"

#define UNUSED_SPI_BASE 224
#define UNUSED_SPI_COUNT 32

#define SECURE_CYCLES_PER_CALL 5000
/* From the SMC until firmware has set PMCR_EL0.DP, and from restoring it until the ERET. */
#define CYCLES_AROUND_DP 100

MODEL_DEFECT_WITH(clh_gsiv, "clh-madt-gsiv-zero", PMUV3_PROFILES, "--firmware=edk2",
                  "The MADT gives 0 as every CPU's performance interrupt");
MODEL_DEFECT_WITH(openvmm_gsiv, "openvmm-madt-gsiv", PMUV3_PROFILES, "--firmware=edk2",
                  "The MADT leaves the performance interrupt unset; it should be 0x17");
MODEL_DEFECT(wired_to_spi, "rpi4-gsiv-wrong", PMUV3_PROFILES,
             "Firmware names PPI 23, but each overflow is wired to an SPI");
MODEL_DEFECT(cluster1_irq, "tfa-fvp-cluster1-irq", "arm-biglittle",
             "The second cluster has no PMU interrupt in the MADT, and none fires");
MODEL_DEFECT(secure_cycles, "tfa-secure-cycles", PMUV3_PROFILES,
             "With PMCR_EL0.DP clear, the cycle counter runs during the work behind a PSCI call");
MODEL_DEFECT(enpm2_clear, "tfa-enpm2", "arm-brbe",
             "PMUv3p9, whose new registers trap to EL3 and come back as UNDEFINED");

void firmware_adjust_features(void)
{
    if ((secure_cycles.active || enpm2_clear.active) && arm_features.el3 == EL3_ABSENT)
        arm_features.el3 = EL3_OPEN;
    if (enpm2_clear.active)
        arm_features.types[0].version = PMU_V3P9;
}

static bool counts_unless_prohibited(const struct pmuv3_state *pmu)
{
    uint64_t filter = pmu->filter[CYCLE_COUNTER];

    return (pmu->pmcr & (PMCR_E | PMCR_DP)) == PMCR_E && (pmu->pmcnten & BIT64(CYCLE_COUNTER)) &&
           !(filter & FILTER_P) == !(filter & FILTER_M);
}

enum verdict firmware_check_brbe(void)
{
    return arm_features.el3 == EL3_LOCKED ? ACCESS_NEVER_RETURNS : ACCESS_ALLOWED;
}

enum verdict firmware_check_pmuv3p9(void)
{
    return enpm2_clear.active ? ACCESS_UNDEFINED : firmware_check_brbe();
}

bool firmware_exposes_instruction_counter(void)
{
    return firmware_check_pmuv3p9() == ACCESS_ALLOWED;
}

unsigned firmware_wired_intid(const struct arm_cpu *cpu)
{
    if (wired_to_spi.active)
        return UNUSED_SPI_BASE + cpu->index % UNUSED_SPI_COUNT;
    return cluster1_irq.active && cpu->type_index == 1 ? 0 : VIRT_PMU_INTID;
}

bool firmware_omits_interrupt(unsigned type_index)
{
    return clh_gsiv.active || openvmm_gsiv.active || (cluster1_irq.active && type_index == 1);
}

/* Before PMUv3p5 there is no MDCR_EL3.SCCD, so firmware's first and last instructions count. */
void firmware_serve_call(struct arm_cpu *cpu)
{
    uint64_t work = delay_draw(DELAY_EL3, &cpu->noise.delays);

    if (arm_features.el3 == EL3_ABSENT || !counts_unless_prohibited(&cpu->pmuv3))
        return;
    if (secure_cycles.active)
        counters_advance(cpu, CYCLE_COUNTER, SECURE_CYCLES_PER_CALL);
    else if (cpu->type->version < PMU_V3P5)
        counters_advance(cpu, CYCLE_COUNTER, work < CYCLES_AROUND_DP ? work : CYCLES_AROUND_DP);
}
