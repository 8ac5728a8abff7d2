/* Reaching the registers, and what they hold. */
#include "lib/rule.h"

RULE(registers_accessible, "Every register that the PMU advertises can be reached without a fault.",
     "A hypervisor or firmware advertises a feature and does not provide its registers.",
     INTEL_SDM("18.2.1"), AMD_APM("13.2.2"),
     LINUX(ARM, "tools/testing/selftests/kvm/arm64/vpmu_counter_access.c, test_access_pmc_regs()"),
     APPLE_DRIVER("m1_pmu_reset()"),
     RISCV_SBI("PMU Extension, Function: Get details of a counter"));

RULE(counter_holds_value,
     "A stopped counter reads back what was written, in every bit of its advertised width.",
     "The advertised width is not the real one, or a write is cut to 32 bits.",
     INTEL_SDM("18.2.1.1 and 18.2.5"), AMD_APM("13.2.1"),
     LINUX(ARM, "tools/testing/selftests/kvm/arm64/vpmu_counter_access.c, test_access_pmc_regs()"),
     APPLE_DRIVER("m1_pmu_write_counter()"),
     RISCV_SBI("PMU Extension, Function: Start a set of counters"));

RULE(readers_agree, "Every way to read a counter gives the same value.",
     "One way is emulated and another is passed through.",
     LINUX(INTEL, "tools/testing/selftests/kvm/x86/pmu_counters_test.c, guest_rd_wr_counters()"),
     AMD_APM("13.2.1, RDPMC"),
     LINUX(ARM, "tools/testing/selftests/kvm/arm64/vpmu_counter_access.c, test_access_pmc_regs()"),
     APPLE_DRIVER("m1_pmu_read_hw_counter()"), RISCV_ISA("Counter-Enable (scounteren) Register"));

RULE(selector_holds_value, "Each field of an event selector reads back what was written.",
     "The hypervisor keeps only the fields that it emulates.", INTEL_SDM("18.2.1.1"),
     AMD_APM("Figure 13-11"), ARM_PSEUDOCODE("__get_PMEVTYPER_EL0"));

RULE(aliases_agree, "A register's aliases reach the same state.",
     "Only one range of addresses is emulated.", INTEL_SDM("18.2.5"),
     LINUX(INTEL, "arch/x86/events/intel/core.c, MSR_IA32_PMC_V6_GP0_CTR"),
     AMD_APM("13.2.1, the legacy set"),
     LINUX(ARM, "tools/testing/selftests/kvm/arm64/vpmu_counter_access.c, test_access_pmc_regs()"));

RULE(legacy_write_extends_sign, "A write to IA32_PMCx takes 32 bits and extends bit 31.",
     "The write is taken at full width, or without its sign.", INTEL_SDM("18.2.1.1"));

RULE(
    absent_counters_fault, "An access to a counter that the PMU does not advertise faults.",
    "The hypervisor hides counters in the ID registers only, or ignores unknown MSRs.",
    LINUX(INTEL, "tools/testing/selftests/kvm/x86/pmu_counters_test.c, guest_rd_wr_counters()"),
    LINUX(AMD, "arch/x86/kvm/svm/pmu.c, amd_check_rdpmc_early()"),
    LINUX(
        ARM,
        "tools/testing/selftests/kvm/arm64/vpmu_counter_access.c, test_access_invalid_pmc_regs()"));

RULE(rdpmc_has_no_fast_mode, "RDPMC with ECX bit 31 faults on an architectural PMU.",
     "The hypervisor keeps the fast mode of older PMUs.",
     LINUX(INTEL, "arch/x86/kvm/vmx/pmu_intel.c, intel_rdpmc_ecx_to_pmc()"));

RULE(reserved_bits_fault, "Setting a reserved bit of one of Intel's control registers faults.",
     "The hypervisor does not check the value, or ignores unknown MSRs.",
     LINUX(INTEL, "arch/x86/kvm/vmx/pmu_intel.c, intel_pmu_set_msr()"));

RULE(reserved_bits_ignored, "The reserved bits of AMD's PMU registers read 0 and ignore writes.",
     "The hypervisor treats them as Intel does.", AMD_APM("Figures 13-11 and 13-13"),
     LINUX(AMD, "arch/x86/kvm/svm/pmu.c, amd_pmu_set_msr()"));

RULE(read_only_registers,
     "A write to a read-only register changes nothing: it faults on Intel, and is ignored "
     "elsewhere.",
     "The hypervisor lets the guest write what only a migration may.",
     LINUX(INTEL, "arch/x86/kvm/pmu.c, kvm_pmu_set_msr()"), AMD_APM("Figure 13-13"),
     LINUX(ARM, "arch/arm64/kvm/sys_regs.c, access_pmcr()"));

RULE(global_control_reset, "After reset the global control has every general counter enabled.",
     "The hypervisor or its VMM resets the register to 0.",
     LINUX(X86, "arch/x86/kvm/pmu.c, kvm_pmu_refresh()"));

RULE(status_can_be_set, "Each 1 written to the status-set register sets that overflow flag.",
     "The register is advertised and not emulated.", INTEL_SDM("18.2.4.2"),
     AMD_APM("Figure 13-14"));

RULE(in_use_follows_selectors, "IA32_PERF_GLOBAL_INUSE shows which counters are programmed.",
     "Version 4 is advertised, and this register is not emulated.", INTEL_SDM("18.2.4.3"));

RULE(any_thread_uniform, "AnyThread is offered on general and fixed counters alike, or on neither.",
     "A hypervisor filters it from the selectors and forgets the fixed counters.",
     INTEL_SDM("18.2.3 and 18.2.3.1"));

RULE(user_access_control,
     "User mode reaches a counter only as the kernel's control register allows, and otherwise "
     "traps to the kernel.",
     "An emulated access skips the check, or raises the wrong exception.",
     INTEL_SDM("2.5, CR4.PCE"), AMD_APM("13.2.1, RDPMC"),
     SECOND_HAND(ARM, "QEMU 11.1 target/arm/cpregs-pmu.c, do_pmreg_access()"),
     LINUX(ARM, "drivers/perf/arm_pmuv3.c, armv8pmu_enable_user_access()"),
     RISCV_ISA("Counter-Enable (scounteren) Register"));

RULE(siblings_alike, "CPUs of one type offer the same PMU.",
     "The VMM or firmware sets up only some of the CPUs.",
     LINUX(X86, "arch/x86/events/core.c, init_hw_perf_events()"),
     LINUX(ARM, "drivers/perf/arm_pmuv3.c, armv8pmu_probe_pmu()"), APPLE_DRIVER("m1_pmu_init()"),
     LINUX(RISCV, "drivers/perf/riscv_pmu_sbi.c, pmu_sbi_device_probe()"));

RULE(enumeration_agrees,
     "The identification registers agree with each other, and the registers that they offer exist.",
     "A hypervisor passes on some of its host's fields and makes up the others.",
     LINUX(INTEL, "arch/x86/events/intel/core.c, intel_pmu_init() and update_pmu_cap()"),
     LINUX(AMD, "arch/x86/events/amd/core.c, amd_core_pmu_init(), and uncore.c"),
     LINUX(ARM, "arch/arm64/kvm/pmu-emul.c, compute_pmceid1()"));
