/* Overflow flags, the interrupt and freezing. */
#include "lib/rule.h"

RULE(overflow_sets_flag, "The event that wraps a counter sets its overflow flag, and no other.",
     "The hypervisor notices an overflow only when the counter is read, or only if it interrupts.",
     INTEL_SDM("18.2.2"), AMD_APM("Figure 13-13"), ARM_PSEUDOCODE("AArch64_IncrementEventCounter"),
     APPLE_DRIVER("m1_pmu_handle_irq()"), RISCV_ISA("Sscofpmf, Count Overflow Control"));

RULE(flag_stays_until_cleared, "An overflow flag stays set until software clears that flag.",
     "Clearing one flag clears them all, or none.", INTEL_SDM("18.2.2"), AMD_APM("Figure 13-15"),
     LINUX(ARM, "tools/testing/selftests/kvm/arm64/vpmu_counter_access.c, test_bitmap_pmu_regs()"),
     APPLE_DRIVER("m1_pmu_handle_irq()"), RISCV_ISA("Sscofpmf, Count Overflow Control"));

RULE(counts_past_overflow, "A counter wraps and goes on counting, and its interrupt adds no event.",
     "The hypervisor reloads or stops the counter when it overflows.",
     INTEL_SDM("18.2.1.2, Instructions Retired"),
     SECOND_HAND(AMD, "kvm-unit-tests x86/pmu.c, check_counter_overflow()"),
     ARM_PSEUDOCODE("AArch64_IncrementEventCounter"), APPLE_DRIVER("m1_pmu_handle_irq()"),
     RISCV_ISA("Sscofpmf, Count Overflow Control"));

RULE(overflow_interrupts,
     "Each overflow of a counter whose interrupt is enabled raises that interrupt.",
     "The interrupt is not wired or not injected, or the overflow is noticed only at the next "
     "access.",
     INTEL_SDM("18.2.1.1, INT"), AMD_APM("13.2.3.2"), ARM_PSEUDOCODE("CheckForPMUOverflow"),
     APPLE_DRIVER("m1_pmu_handle_irq()"), RISCV_ISA("Sscofpmf, Count Overflow Control"));

RULE(interrupt_needs_overflow,
     "The interrupt comes only after an overflow, and only from a counter that asks for it.",
     "The hypervisor keeps an earlier period, or ignores the interrupt enable.",
     INTEL_SDM("18.2.1.1, INT"), AMD_APM("13.2.1, INT"), ARM_PSEUDOCODE("CheckForPMUOverflow"),
     APPLE_DRIVER("__m1_pmu_enable_counter_interrupt()"),
     RISCV_ISA("Sscofpmf, Count Overflow Control"));

RULE(interrupt_comes_once, "An overflow that has been acknowledged interrupts no more.",
     "The interrupt is injected twice, or its line does not fall with the flag.",
     INTEL_SDM("18.2.1.1, INT, and 10.5.1"), AMD_APM("13.2.3.2"),
     ARM_PSEUDOCODE("CheckForPMUOverflow"), APPLE_DRIVER("m1_pmu_handle_irq()"),
     RISCV_ISA("Sscofpmf, Count Overflow Control"));

RULE(write_sets_period, "A value written to a running counter decides when it next overflows.",
     "The hypervisor changes the count and keeps the period of its backing event.",
     SECOND_HAND(INTEL, "kvm-unit-tests x86/pmu.c, check_running_counter_wrmsr()"),
     AMD_APM("13.2.3.2"), ARM_PSEUDOCODE("AArch64_IncrementEventCounter"),
     APPLE_DRIVER("m1_pmu_write_counter()"), RISCV_ISA("Sscofpmf, Count Overflow Control"));

RULE(pmi_masks_lvtpc, "A PMI sets the mask bit of LVTPC on Intel, and leaves it clear on AMD.",
     "The emulated APIC does the same for both vendors.", INTEL_SDM("10.5.1"),
     LINUX(AMD, "arch/x86/kvm/lapic.c, kvm_apic_local_deliver()"));

RULE(lvtpc_mask_holds, "A masked LVTPC delivers nothing, and delivers again once it is unmasked.",
     "The hypervisor injects the PMI past the APIC.", INTEL_SDM("10.5.1"),
     LINUX(AMD, "arch/x86/kvm/lapic.c, kvm_apic_local_deliver()"));

RULE(freeze_stops_counters,
     "With freeze on overflow, an overflow stops the counters until it is acknowledged.",
     "The control is accepted and not emulated.", INTEL_SDM("17.4.7"),
     AMD_APM("Figure 13-13, PMCF"), ARM_PSEUDOCODE("CountPMUEvents"));

RULE(skid_within_limit, "No skid exceeds the limit that the user set.",
     "A slower route for the interrupt, or a limit that was set on another machine.",
     SPEC(ANY, "the option max-skid="));
