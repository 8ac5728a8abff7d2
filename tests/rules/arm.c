/* Arm's PMUv3: its own registers, and EL2's control of them. */
#include "lib/rule.h"

RULE(pmcr_resets_counters,
     "PMCR_EL0.P zeroes the event counters that the writer can reach, PMCR_EL0.C the cycle "
     "counter, and nothing else changes.",
     "The reset reaches too many counters, or clears flags too.",
     ARM_PSEUDOCODE("AArch64_ClearEventCounters"),
     LINUX(ARM, "arch/arm64/kvm/pmu-emul.c, kvm_pmu_handle_pmcr()"));

RULE(pmcr_divides_cycles,
     "With PMCR_EL0.D set and LC clear, the cycle counter adds one in 64 cycles.",
     "The bit is stored and not emulated.", ARM_PSEUDOCODE("AArch64_IncrementCycleCounter"));

RULE(overflow_bit,
     "A counter overflows from bit 31 or bit 63, as PMCR_EL0.LP, PMCR_EL0.LC or MDCR_EL2.HLP "
     "chooses.",
     "The period is not recomputed when the control changes, or is taken as signed.",
     ARM_PSEUDOCODE("AArch64_IncrementEventCounter"),
     ARM_PSEUDOCODE("AArch64_IncrementCycleCounter"));

RULE(software_increment,
     "Each bit of PMSWINC_EL0 adds one to its own counter, if that counts SW_INCR, is enabled and "
     "is not filtered.",
     "The emulation skips an enable or the filter.", ARM_PSEUDOCODE("AArch64_PMUSwIncrement"),
     ARM_PSEUDOCODE("CountPMUEvents"));

RULE(chain_counts_overflows,
     "CHAIN counts each 32-bit overflow of the counter below, and each half keeps its own flag.",
     "The pair is emulated as one 64-bit counter.",
     ARM_PSEUDOCODE("AArch64_IncrementEventCounter"));

RULE(interrupt_is_a_level,
     "The interrupt is asserted for as long as a flag, its interrupt enable and the counter's "
     "global enable are all set.",
     "The line is updated at an overflow, and not when a control changes.",
     ARM_PSEUDOCODE("CheckForPMUOverflow"));

RULE(set_and_clear_pairs,
     "A set or clear register acts on the ones written, both read alike, and the bits of absent "
     "counters stay 0.",
     "The value is stored whole, or is not masked by PMCR_EL0.N.",
     LINUX(ARM, "tools/testing/selftests/kvm/arm64/vpmu_counter_access.c, test_bitmap_pmu_regs()"));

RULE(required_events,
     "PMCEID0_EL0 and PMCEID1_EL0 offer the events that this version of the PMU requires.",
     "A hypervisor's event filter, or an emulator that lacks the event.",
     SECOND_HAND(ARM, "kvm-unit-tests arm/pmu.c, test_event_introspection()"));

RULE(el2_traps_accesses,
     "MDCR_EL2.TPM traps every access from EL1 and EL0 that is otherwise allowed, and TPMCR those "
     "to PMCR_EL0 alone.",
     "One register's access check leaves out EL2's trap.",
     SECOND_HAND(ARM, "QEMU 11.1 target/arm/cpregs-pmu.c, do_pmreg_access()"),
     LINUX(ARM, "arch/arm64/kvm/emulate-nested.c, CGT_MDCR_TPM"));

RULE(hpmn_hides_counters,
     "EL1 and EL0 can neither see nor change a counter that MDCR_EL2.HPMN reserves.",
     "The limit is applied to PMCR_EL0.N and not to each register.",
     ARM_PSEUDOCODE("AArch64_GetNumEventCountersAccessible"), ARM_PSEUDOCODE("PMUCounterMask"),
     LINUX(ARM, "arch/arm64/kvm/emulate-nested.c, check_mdcr_hpmn()"));

RULE(
    reserved_counters_obey_el2,
    "A reserved counter is enabled, frozen and made to interrupt by MDCR_EL2, and not by PMCR_EL0.",
    "The emulation consults PMCR_EL0 for every counter.", ARM_PSEUDOCODE("CountPMUEvents"),
    ARM_PSEUDOCODE("PMUOverflowCondition"));

RULE(el2_prohibits_counting,
     "MDCR_EL2.HPMD keeps EL2 out of EL1's counters, and HCCD keeps it out of the cycle counter.",
     "The bit is stored and never consulted.", ARM_PSEUDOCODE("CountPMUEvents"));

RULE(pmzr_zeroes_counters, "Each bit written to PMZR_EL0 zeroes its own counter.",
     "PMUv3p9 is advertised, and the register is not emulated.",
     SPEC(ARM, "Arm ARM, register PMZR_EL0 (Performance Monitors Zero with Mask)"));
