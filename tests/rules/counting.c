/* What a counter counts, and what starts and stops it. */
#include "lib/rule.h"

RULE(counters_count, "An enabled counter advances on an event that the PMU advertises.",
     "A hypervisor offers a PMU that its host lacks, filters the event out, or has lost the "
     "counter to the host.",
     INTEL_SDM("18.2.1.1 and 18.2.1.2"), AMD_APM("13.2.1"), ARM_PSEUDOCODE("CountPMUEvents"),
     APPLE_DRIVER("m1_pmu_enable_event()"),
     RISCV_SBI("PMU Extension, Function: Start a set of counters"));

RULE(instructions_exact,
     "The event for retired instructions adds one for each instruction that retires.",
     "Work of the hypervisor or of firmware reaches the counter, or an erratum of this core "
     "miscounts.",
     INTEL_SDM("18.2.1.2, Instructions Retired"),
     SECOND_HAND(AMD, "kvm-unit-tests x86/pmu.c, check_gp_counter()"),
     SPEC(ARM, "Arm's list of common PMU events, INST_RETIRED"),
     APPLE_DRIVER("M1_PMU_PERFCTR_INST_ALL"),
     RISCV_SBI("PMU Extension, Event: Hardware general events"));

RULE(branches_exact,
     "An event for retired branches adds one for each branch of its kind that retires.",
     "A wrong unit mask, branches of the hypervisor or of firmware, or an erratum of this core.",
     INTEL_SDM("18.2.1.2, Branch Instructions Retired"),
     SECOND_HAND(AMD, "kvm-unit-tests x86/pmu.c, check_gp_counter()"),
     SPEC(ARM, "Arm's list of common PMU events, BR_RETIRED and PC_WRITE_RETIRED"),
     APPLE_DRIVER("M1_PMU_PERFCTR_INST_BRANCH"),
     RISCV_SBI("PMU Extension, Event: Hardware general events"));

RULE(events_mean_their_name, "Each event counts what the architecture or its vendor names it for.",
     "The event select or unit mask is dropped, cut short or mapped to another event.",
     INTEL_SDM("18.2.1.1, Event select and Unit mask"),
     AMD_APM("13.2.1, EVENT_SELECT and UNIT_MASK"), SPEC(ARM, "Arm's list of common PMU events"),
     APPLE_DRIVER("m1_pmu_configure_counter()"),
     RISCV_SBI("PMU Extension, Event: Hardware general events"));

RULE(event_select_width, "Every bit of the event number takes part in choosing the event.",
     "A hypervisor masks the event number to the width of an older PMU.",
     AMD_APM("13.2.1, EVENT_SELECT[11:8]"), ARM_PSEUDOCODE("__get_PMEVTYPER_EL0"));

RULE(emulated_instructions_count,
     "An instruction counts once, whether the CPU or a hypervisor carries it out.",
     "The hypervisor emulates the instruction and does not add it to the guest's counters.",
     SECOND_HAND(X86, "kvm-unit-tests x86/pmu.c, check_emulated_instr()"),
     SPEC(ARM, "Arm's list of common PMU events, INST_RETIRED"));

RULE(counters_independent, "Counters count side by side, and a write to one changes no other.",
     "The host holds a counter, as Linux's NMI watchdog does, or two counters share one state.",
     INTEL_SDM("18.2.1"), AMD_APM("13.2.1"), ARM_PSEUDOCODE("AArch64_PMUCycle"),
     APPLE_DRIVER("m1_pmu_write_hw_counter()"), RISCV_ISA("Hardware Performance Monitor"));

RULE(cpus_independent, "Each CPU has its own counters, flags and overflow interrupt.",
     "An emulator keeps one count for the machine, or the interrupt is routed to another CPU.",
     INTEL_SDM("18.2.1"), LINUX(AMD, "arch/x86/events/core.c, x86_perf_event_set_period()"),
     LINUX(ARM, "drivers/perf/arm_pmu.c, armpmu_event_set_period()"),
     APPLE_DRIVER("m1_pmu_handle_irq()"),
     RISCV_SBI("PMU Extension, Function: Start a set of counters"));

RULE(counter_carries,
     "A counter carries through all of its bits, and only a carry out of the top is an overflow.",
     "The counter is emulated with fewer bits, or with a signed period.",
     INTEL_SDM("18.2.1.1, the bit width"), AMD_APM("13.2.1"),
     ARM_PSEUDOCODE("AArch64_IncrementEventCounter"), APPLE_DRIVER("m1_pmu_read_counter()"),
     RISCV_ISA("Sscofpmf, Count Overflow Control"));

RULE(enable_controls_counting,
     "A counter runs while all of its enables are set, and stands still otherwise.",
     "An enable is ignored, or acts on the wrong counter.", INTEL_SDM("18.2.1.1, EN, and 18.2.2"),
     AMD_APM("13.2.1, EN and PerfCntGlobalCtl"), ARM_PSEUDOCODE("CountPMUEvents"),
     APPLE_DRIVER("__m1_pmu_enable_counter()"),
     RISCV_SBI("PMU Extension, Function: Stop a set of counters"));

RULE(count_survives_control, "Stopping, starting or reprogramming a counter keeps its count.",
     "The hypervisor recreates the counter's backing event and loses what it had counted.",
     INTEL_SDM("18.2.1.1, EN"), AMD_APM("13.2.3.1"),
     ARM_PSEUDOCODE("AArch64_IncrementEventCounter"), APPLE_DRIVER("m1_pmu_enable_event()"),
     RISCV_SBI("PMU Extension, Function: Start a set of counters"));

RULE(selector_takes_effect, "A new event chosen for a running counter takes effect at once.",
     "The hypervisor reprograms its backing event only when the counter is enabled anew.",
     INTEL_SDM("18.2.1.1, Event select"), AMD_APM("13.2.3.1"), ARM_PSEUDOCODE("PMUEvent"),
     APPLE_DRIVER("m1_pmu_configure_counter()"), RISCV_ISA("Hardware Performance Monitor"));

RULE(write_replaces_count, "A write to a running counter replaces its count.",
     "The hypervisor adds what its backing event had counted before the write.",
     SECOND_HAND(X86, "kvm-unit-tests x86/pmu.c, check_running_counter_wrmsr()"),
     LINUX(ARM, "drivers/perf/arm_pmu.c, armpmu_event_set_period()"),
     APPLE_DRIVER("m1_pmu_write_counter()"),
     RISCV_SBI("PMU Extension, Function: Start a set of counters"));

RULE(level_filter,
     "A counter counts at the privilege levels that its filter names, and at no other.",
     "A filter bit is ignored or swapped, or is applied only when the counter is started.",
     INTEL_SDM("18.2.1.1, USR and OS, and 18.2.2"), AMD_APM("Table 13-6"),
     ARM_PSEUDOCODE("CountPMUEvents"), APPLE_DRIVER("__m1_pmu_configure_event_filter()"),
     RISCV_ISA("Sscofpmf, Count Overflow Control"));

RULE(side_filter,
     "A host-only counter counts nothing of a guest, and a guest-only counter nothing of its host.",
     "A nested hypervisor drops the bits, or switches counters late.",
     INTEL_SDM("26.3.2.1, load IA32_PERF_GLOBAL_CTRL"), AMD_APM("Table 13-4"),
     ARM_PSEUDOCODE("CountPMUEvents"), APPLE_DRIVER("__m1_pmu_configure_event_filter()"));

RULE(counter_mask,
     "With a counter mask, a counter adds one in each cycle that has at least that many events, or "
     "fewer if inverted.",
     "The hypervisor does not pass CMASK or INV to its backing event.",
     INTEL_SDM("18.2.1.1, CMASK and INV"), AMD_APM("Table 13-5"));

RULE(edge_detect, "With edge detection, a counter adds one each time that its condition begins.",
     "The hypervisor does not pass the edge bit to its backing event.", INTEL_SDM("18.2.1.1, E"),
     AMD_APM("13.2.1, EDGE"));

RULE(transaction_filter,
     "IN_TX counts only inside a transaction, and IN_TXCP leaves out only aborted ones.",
     "The hypervisor gives its backing event a period that IN_TXCP cannot have.",
     INTEL_SDM("18.11.5"));

RULE(exceptions_count,
     "An exception counts at the level that it leaves, and a return at the level that it starts "
     "from.",
     "An emulator changes level before it counts.",
     SPEC(ARM, "Arm's list of common PMU events, EXC_TAKEN and EXC_RETURN"));

RULE(ecall_does_not_retire, "ECALL raises an exception, so it does not count as retired.",
     "An emulator counts each instruction that it starts.", RISCV_ISA("Zicntr, instret"));
