/* Which GIC interrupt the PMU really raises, whatever firmware's tables say. */
#include "arch/aarch64/gic.h"
#include "arch/io.h"
#include "arch/wait.h"
#include "pmu/armv8/armv8.h"

#define GICD_TYPER 0x4

static uint32_t interrupt_lines(void)
{
    uint32_t lines = 32 * (field(mmio_read32(machine.platform.gicd_base + GICD_TYPER), 4, 0) + 1);

    return MIN(lines, GIC_FIRST_SPECIAL);
}

static void request_interrupt(struct pmu *pmu, bool requested)
{
    pmu_reset(pmu);
    if (requested) {
        sysreg_write(PMINTENSET_EL1, BIT(ARMV8_CYCLE_COUNTER));
        sysreg_write(PMOVSSET_EL0, BIT(ARMV8_CYCLE_COUNTER));
    }
    spin(LONGEST_DELAY);
}

/* Down, up and down again, so that a device which happens to fire is not taken for the PMU. */
uint32_t armv8_find_wired_interrupt(struct pmu *pmu)
{
    static bool follows[GIC_FIRST_SPECIAL];
    uint32_t lines = interrupt_lines();

    for (uint32_t step = 0; step < 3; step++) {
        request_interrupt(pmu, step == 1);
        /* A disabled line still shows as pending. */
        for (uint32_t intid = GIC_FIRST_PPI; intid < lines; intid++)
            follows[intid] =
                (!step || follows[intid]) && gic_read_bit(GIC_ISPENDR, intid) == (step == 1);
    }
    for (uint32_t intid = GIC_FIRST_PPI; intid < lines; intid++) {
        if (follows[intid])
            return intid;
    }
    return 0;
}

void armv8_adopt_wired_interrupt(struct pmu *pmu)
{
    struct platform_cpu *cpu = &machine.platform.cpus[cpu_current()->index];

    if (cpu->pmu_interrupt || *machine.platform.pmu_interrupt_behind ||
        !cpu_current()->state->gic.private_base)
        return;
    cpu->pmu_interrupt = armv8_find_wired_interrupt(pmu);
    cpu->pmu_interrupt_was_probed = true;
}
