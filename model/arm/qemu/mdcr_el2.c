/* The register MDCR_EL2, which the model shares with QEMU. */
#include "model/arm/pmu/el2.h"
#include "model/arm/pmu/pmuv3.h"
#include "model/arm/qemu/exception.h"
#include "model/arm/qemu/translate.h"

#define MDCR_EL2 SYSREG(3, 4, 1, 1, 1)

static bool is_mdcr_el2(unsigned name)
{
    return name == MDCR_EL2;
}

/* QEMU needs the debug controls that share the register. */
static enum verdict check_mdcr_el2(struct arm_cpu *cpu, const struct access *access)
{
    if (cpu->el < 2)
        return ACCESS_NATIVE;
    return access->is_read ? ACCESS_ALLOWED : ACCESS_SHARED;
}

static uint64_t read_mdcr_el2(struct arm_cpu *cpu, unsigned name)
{
    (void)name;
    return cpu->pmuv3.mdcr_el2;
}

static uint64_t absent_controls(enum pmu_version version)
{
    uint64_t absent = 0;

    if (version < PMU_V3P7)
        absent |= MDCR_EL2_HPMFZO;
    if (version < PMU_V3P5)
        absent |= MDCR_EL2_HLP | MDCR_EL2_HCCD;
    if (version < PMU_V3P1)
        absent |= MDCR_EL2_HPMD;
    return absent;
}

static void write_mdcr_el2(struct arm_cpu *cpu, const struct access *access)
{
    cpu->pmuv3.mdcr_el2 = access->value & ~absent_controls(cpu->type->version);
    /* The model's traps from EL0 reach EL2 by this trap of QEMU's. */
    if (translate_is_following() && access->rt != XZR)
        exception_borrow_register(cpu, access->rt, access->value | MDCR_EL2_TDCC);
}

static bool leaves_pmu_alone(const struct arm_cpu *cpu, const struct access *access)
{
    /* A FIQ from EL0 needs the trap that write_mdcr_el2() sets only once the model follows. */
    return !arm_features.pmu->uses_fiq && (access->value & MDCR_EL2_HPMN) >= cpu->type->counters &&
           !(access->value & (MDCR_EL2_TPMCR | MDCR_EL2_TPM | MDCR_EL2_HPME));
}

const struct register_group el2_registers = {
    .owns = is_mdcr_el2,
    .check = check_mdcr_el2,
    .read = read_mdcr_el2,
    .write = write_mdcr_el2,
    .is_inert = leaves_pmu_alone,
};
