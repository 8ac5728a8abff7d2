/* Intel's architectural performance monitoring, versions 1 to 6. */
#pragma once

#include "pmu/x86/counters.h"

#define MSR_SMI_COUNT 0x34
#define IA32_PMC0 0xc1
#define IA32_PERFEVTSEL0 0x186
#define IA32_DEBUGCTL 0x1d9
#define IA32_FIXED_CTR0 0x309
#define PERF_METRICS 0x329
#define IA32_PERF_CAPABILITIES 0x345
#define IA32_FIXED_CTR_CTRL 0x38d
#define IA32_PERF_GLOBAL_STATUS 0x38e
#define IA32_PERF_GLOBAL_CTRL 0x38f
#define IA32_PERF_GLOBAL_STATUS_RESET 0x390
#define IA32_PERF_GLOBAL_STATUS_SET 0x391
#define IA32_A_PMC0 0x4c1
/* Version 6: four MSRs per counter. */
#define IA32_PMC_GP0_CTR 0x1900
#define IA32_PMC_FX0_CTR 0x1980

enum intel_counter_register {
    IA32_PMC_CTR,
    IA32_PMC_CFG_A,
    IA32_PMC_CFG_B,
    IA32_PMC_CFG_C,
    IA32_PMC_REGISTERS
};

#define CPUID_1_ECX_PDCM BIT(15)

/* IA32_PERF_CAPABILITIES is a PMU's `capabilities`. */
#define PERF_CAPABILITIES_SMM_FREEZE BIT(12)
#define PERF_CAPABILITIES_FW_WRITE BIT(13)
#define PERF_CAPABILITIES_PERF_METRICS BIT(15)

#define DEBUGCTL_FREEZE_PERFMON_ON_PMI BIT(12)
#define DEBUGCTL_FREEZE_WHILE_SMM BIT(14)

#define GLOBAL_CTRL_PERF_METRICS BIT(48)

#define GLOBAL_STATUS_ARCH_PEBS BIT(54)
#define GLOBAL_STATUS_LBR_FRZ BIT(58)
#define GLOBAL_STATUS_CTR_FRZ BIT(59)
#define GLOBAL_STATUS_OVF_BUF BIT(62)

#define EVTSEL_ANY BIT(21)
#define EVTSEL_UMASK2(mask) ((uint64_t)(mask) << 40)
#define CPUID_23_EBX_UMASK2 BIT(0)

/* Four bits per counter in IA32_FIXED_CTR_CTRL. */
#define FIXED_OS UINT64_C(1)
#define FIXED_USR UINT64_C(2)
#define FIXED_ANY UINT64_C(4)
#define FIXED_PMI UINT64_C(8)

#define INTEL_FIRST_FIXED 32
#define INTEL_KNOWN_FIXED 7 /* the last three count the top-down events */
#define RDPMC_FIXED BIT(30)

extern const struct pmu_driver intel_driver;

bool intel_enumerate(struct pmu *pmu);

/* A sub-leaf of CPUID leaf 0x23; all zero where there is no such leaf or sub-leaf. */
struct cpuid intel_extended_leaf(uint32_t subleaf);

static inline uint32_t intel_counter_msr(uint32_t counter, enum intel_counter_register which)
{
    return (counter < INTEL_FIRST_FIXED ? IA32_PMC_GP0_CTR : IA32_PMC_FX0_CTR) +
           counter % INTEL_FIRST_FIXED * IA32_PMC_REGISTERS + which;
}
