/* The state in which firmware leaves the PMU. */
#include "model/arm/pmu/el2.h"
#include "model/arm/pmu/firmware.h"
#include "model/arm/pmu/pmuv3.h"

MODEL_DEFECT(hpmn_zero, "tfa-hpmn-zero", "arm-brbe", "MDCR_EL2.HPMN is 0 at entry");
MODEL_DEFECT(owns_cycles, "arm-firmware-owns-cycles", PMUV3_PROFILES,
             "The cycle counter is running at entry");

bool firmware_leaves_counters_running(void)
{
    return owns_cycles.active;
}

void firmware_hand_over(struct arm_cpu *cpu)
{
    if (hpmn_zero.active && cpu->has_el2)
        cpu->pmuv3.mdcr_el2 &= ~MDCR_EL2_HPMN;
    if (owns_cycles.active) {
        cpu->pmuv3.pmcr = PMCR_E | PMCR_LC;
        cpu->pmuv3.pmcnten = BIT64(CYCLE_COUNTER);
        cpu->pmuv3.pminten = 0;
        pmuv3_set_filter(cpu, CYCLE_COUNTER, FILTER_NSH);
    }
}
