#include "pmu/environment.h"

#include "arch/riscv64/sbi.h"

void environment_read(const struct pmu *pmu, struct environment *environment)
{
    /* By the SBI's implementation IDs. */
    static const char *const hypervisors[] = {[2] = "Xvisor", [3] = "KVM", [7] = "Xen"};
    uint64_t implementation = sbi_base(SBI_GET_IMPL_ID);

    if (implementation < ARRAY_SIZE(hypervisors) && hypervisors[implementation])
        environment->hypervisor = phrase("%s", hypervisors[implementation]);
    environment->microcode = phrase("mimpid=0x%lx", sbi_base(SBI_GET_MIMPID));
    format(environment->registers, sizeof(environment->registers),
           " sbi_spec_version=0x%lx sbi_impl_id=%lu sbi_impl_version=0x%lx counters=0x%lx",
           sbi_base(SBI_GET_SPEC_VERSION), implementation, sbi_base(SBI_GET_IMPL_VERSION),
           pmu->present);
}
