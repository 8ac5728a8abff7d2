/* What firmware, and a CPU's virtualization, must provide. */
#include "lib/rule.h"

RULE(listed_cpus_start, "Every CPU that firmware's tables list as enabled can be started.",
     "The tables list a CPU that is absent, or firmware does not release it.", INTEL_SDM("8.4.4.2"),
     LINUX(AMD, "arch/x86/kernel/smpboot.c, wakeup_secondary_cpu_via_init()"),
     LINUX(ARM, "Documentation/arch/arm64/booting.rst"),
     LINUX(APPLE, "Documentation/arch/arm64/booting.rst"),
     RISCV_SBI("Hart State Management Extension, sbi_hart_start"));

RULE(firmware_leaves_counters_stopped, "Firmware hands over with no counter enabled.",
     "Firmware uses a counter for power or performance monitoring.",
     LINUX(X86, "arch/x86/events/core.c, check_hw_exists()"),
     SECOND_HAND(ARM, "TF-A 2.12 lib/extensions/pmuv3/aarch64/pmuv3.c, pmuv3_init_el3()"),
     SECOND_HAND(RISCV, "OpenSBI 1.6 lib/sbi/sbi_hart.c, mstatus_init()"));

RULE(firmware_names_interrupt,
     "The overflow interrupt that firmware describes reaches the kernel, on every CPU.",
     "A wrong or missing interrupt in the MADT or the device tree, or one that is not delegated.",
     LINUX(ARM, "drivers/perf/arm_pmu_acpi.c, arm_pmu_acpi_register_irq()"),
     LINUX(ARM, "Documentation/devicetree/bindings/arm/pmu.yaml"),
     RISCV_ISA("Sscofpmf, Count Overflow Control"));

RULE(firmware_gives_el1_counters, "At entry MDCR_EL2.HPMN is the number of counters.",
     "Firmware writes 0 to the whole of MDCR_EL2.",
     SECOND_HAND(ARM, "TF-A 2.12 lib/extensions/pmuv3/aarch64/pmuv3.c, init_mdcr_el2_hpmn()"));

RULE(firmware_opens_registers, "EL3 lets the kernel reach BRBE and the registers of PMUv3p9.",
     "Firmware leaves MDCR_EL3.SBRBE or EnPM2 clear.",
     LINUX(ARM, "Documentation/arch/arm64/booting.rst"));

RULE(firmware_work_uncounted,
     "Counters do not count firmware's work, where the CPU has a control to stop that.",
     "Firmware does not set MDCR_EL3.SCCD and MCCD, or FREEZE_WHILE_SMM is not honoured.",
     INTEL_SDM("17.4.1, FREEZE_WHILE_SMM_EN"),
     SECOND_HAND(ARM, "TF-A 2.12 docs/process/security-hardening.rst"));

RULE(guest_runs_and_exits,
     "A guest can be entered and resumed, and exits for an interrupt and for a single step.",
     "Nested virtualization is incomplete.", INTEL_SDM("25.4.1 and 25.5.2"),
     LINUX(AMD, "arch/x86/kvm/svm/svm.c, intr_interception()"),
     LINUX(ARM, "arch/arm64/kvm/hyp/nvhe/switch.c, __kvm_vcpu_run()"),
     LINUX(APPLE, "arch/arm64/kvm/hyp/vhe/switch.c, __kvm_vcpu_run()"));

RULE(required_case_runs, "A case that the user requires is not skipped.",
     "The machine, its firmware or a hypervisor no longer offers the feature.",
     SPEC(ANY, "the option require="));
