#include "pmu/environment.h"

#include "arch/aarch64/psci.h"
#include "arch/aarch64/registers.h"

#define PSCI_FEATURES UINT32_C(0x8400000a)
#define SMCCC_VERSION UINT32_C(0x80000000)
#define SMCCC_VENDOR_HYPERVISOR_UID UINT32_C(0x8600ff01)
#define KVM_UID_FIRST_WORD UINT32_C(0xb66fb428)

static void name_hypervisor(struct environment *environment)
{
    int32_t uid;

    /* Only from SMCCC 1.1 on is a call that nobody implements sure to return. */
    if (machine.platform.psci != PSCI_HVC || psci_call(PSCI_FEATURES, SMCCC_VERSION, 0, 0) < 0)
        return;
    uid = psci_call(SMCCC_VENDOR_HYPERVISOR_UID, 0, 0, 0);
    if ((uint32_t)uid == KVM_UID_FIRST_WORD)
        environment->hypervisor = phrase("KVM");
    else if (uid != PSCI_NOT_SUPPORTED)
        environment->hypervisor = phrase("UID 0x%08x", (uint32_t)uid);
}

void environment_read(const struct pmu *pmu, struct environment *environment)
{
    name_hypervisor(environment);
    environment->microcode = phrase("REVIDR_EL1=0x%lx", sysreg_read(REVIDR_EL1));
    format(environment->registers, sizeof(environment->registers),
           " ID_AA64DFR0_EL1=0x%lx ID_AA64DFR1_EL1=0x%lx", sysreg_read(ID_AA64DFR0_EL1),
           sysreg_read(ID_AA64DFR1_EL1));
    if (pmu->driver && pmu->driver->family == FAMILY_ARM)
        format_append(environment->registers, sizeof(environment->registers),
                      " PMCR_EL0=0x%lx PMCEID0_EL0=0x%lx PMCEID1_EL0=0x%lx", sysreg_read(PMCR_EL0),
                      sysreg_read(PMCEID0_EL0), sysreg_read(PMCEID1_EL0));
}
