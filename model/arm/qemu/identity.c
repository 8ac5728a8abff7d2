#include "model/arm/qemu/identity.h"

#include <stdatomic.h>

#include "model/arm/pmu/fine_grained_traps.h"
#include "model/arm/qemu/translate.h"
#include "model/arm/spe/spe.h"

#define MIDR_EL1 SYSREG(3, 0, 0, 0, 0)
#define ID_AA64PFR0_EL1 SYSREG(3, 0, 0, 4, 0)
#define ID_AA64DFR0_EL1 SYSREG(3, 0, 0, 5, 0)
#define ID_AA64DFR1_EL1 SYSREG(3, 0, 0, 5, 1)
#define ID_AA64MMFR0_EL1 SYSREG(3, 0, 0, 7, 0)

#define MMFR0_FGT_SHIFT 56
#define PFR0_EL3_SHIFT 12
#define DFR0_PMUVER_SHIFT 8
#define DFR0_PMSVER_SHIFT 32
#define DFR0_BRBE_SHIFT 52
#define DFR0_HPMN0_SHIFT 60
#define DFR1_PMICNTR_SHIFT 36
#define PMUVER_IMPLEMENTATION_DEFINED 0xf

#define MRS_ID_AA64PFR0_EL1 (0xd5200000 | ID_AA64PFR0_EL1 << 5)
#define RT_MASK UINT32_C(0x1f)

/* A plugin cannot read ID_AA64PFR0_EL1, so the model learns it from the first MRS that does. */
static _Atomic uint64_t pfr0_with_el3;

static uint64_t with_field(uint64_t value, unsigned shift, uint64_t field)
{
    return (value & ~(UINT64_C(0xf) << shift)) | field << shift;
}

static void on_pfr0_read(unsigned vcpu, void *argument)
{
    enum cpu_register rt = REG_X0 + (unsigned)(uintptr_t)argument;

    (void)vcpu;
    pfr0_with_el3 = with_field(cpu_read(rt), PFR0_EL3_SHIFT, 1);
    cpu_write(rt, pfr0_with_el3);
}

void identity_instrument_successor(struct qemu_plugin_insn *insn, uint32_t previous)
{
    unsigned rt = previous & RT_MASK;

    if (arm_features.el3 != EL3_ABSENT && (previous & ~RT_MASK) == MRS_ID_AA64PFR0_EL1 && rt != XZR)
        qemu_plugin_register_vcpu_insn_exec_cb(insn, on_pfr0_read, QEMU_PLUGIN_CB_RW_REGS,
                                               translate_argument(rt));
}

static bool is_identity(unsigned name)
{
    return name == MIDR_EL1 || name == ID_AA64PFR0_EL1 || name == ID_AA64DFR0_EL1 ||
           name == ID_AA64DFR1_EL1 || name == ID_AA64MMFR0_EL1;
}

static enum verdict check_identity(struct arm_cpu *cpu, const struct access *access)
{
    if (!access->is_read || cpu->el == 0 || (access->name == ID_AA64PFR0_EL1 && !pfr0_with_el3))
        return ACCESS_NATIVE;
    if (access->name == ID_AA64MMFR0_EL1 && !fgt_has_second_set(cpu))
        return ACCESS_NATIVE;
    if (access->name == MIDR_EL1)
        return cpu->type->midr ? ACCESS_ALLOWED : ACCESS_NATIVE;
    return cpu->el == 1 && (cpu_read(REG_HCR_EL2) & HCR_EL2_TID3) ? ACCESS_NATIVE : ACCESS_ALLOWED;
}

static uint64_t read_identity(struct arm_cpu *cpu, unsigned name)
{
    enum pmu_version version = cpu->type->version;
    uint64_t value;

    switch (name) {
    case MIDR_EL1:
        return cpu->type->midr;
    case ID_AA64PFR0_EL1:
        return pfr0_with_el3;
    case ID_AA64MMFR0_EL1:
        return with_field(cpu_read(REG_ID_AA64MMFR0_EL1), MMFR0_FGT_SHIFT, 2);
    case ID_AA64DFR0_EL1:
        value = with_field(cpu_read(REG_ID_AA64DFR0_EL1), DFR0_PMUVER_SHIFT,
                           version == PMU_NONE ? PMUVER_IMPLEMENTATION_DEFINED : version);
        value = with_field(value, DFR0_HPMN0_SHIFT, version >= PMU_V3P7 && cpu->has_el2);
        value = with_field(value, DFR0_PMSVER_SHIFT, arm_features.spe ? SPE_VERSION : 0);
        return with_field(value, DFR0_BRBE_SHIFT, arm_features.brbe_records != 0);
    default:
        return with_field(cpu_read(REG_ID_AA64DFR1_EL1), DFR1_PMICNTR_SHIFT, version >= PMU_V3P9);
    }
}

const struct register_group identity_registers = {
    .owns = is_identity, .check = check_identity, .read = read_identity};
