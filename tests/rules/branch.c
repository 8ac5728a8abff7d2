/* Branch recorders: LBR, BRBE and CTR. */
#include "lib/rule.h"

RULE(recorder_works, "A branch recorder that is advertised can be reached, and records.",
     "A hypervisor advertises the recorder and does not pass it through.",
     INTEL_SDM("17.4.1 and 17.4.8"), AMD_APM("13.1.6.1 and 13.1.8"), ARM_PSEUDOCODE("BRBEBranch"),
     RISCV_ISA("Smctr, Behavior"));

RULE(records_match_branches,
     "Each taken branch leaves one record of its source, target and type, newest first, up to the "
     "depth.",
     "Branches of the host or of firmware get in, or the stack's top is not kept.",
     INTEL_SDM("17.4.8"), AMD_APM("13.1.6.1 and 13.1.8"),
     ARM_PSEUDOCODE("UpdateBranchRecordBuffer"), RISCV_ISA("Smctr, Behavior, and Entry Registers"));

RULE(exceptions_recorded, "Exceptions and their returns are recorded.",
     "The hypervisor injects the exception, so the hardware never sees it.", INTEL_SDM("17.4.1"),
     AMD_APM("13.1.6"), ARM_PSEUDOCODE("BRBEException"),
     RISCV_ISA("Smctr, Privilege Mode Transitions"));

RULE(record_type_filter,
     "The recorder keeps the types of branch that its filter names, and no others.",
     "A filter bit is ignored or swapped.", INTEL_SDM("17.7.2"),
     AMD_APM("13.1.8, LastBranchStackSelect"), ARM_PSEUDOCODE("FilterBranchRecord"),
     RISCV_ISA("Smctr, Transfer Type Filtering"));

RULE(record_level_filter,
     "The recorder shows nothing of a privilege level that its filter leaves out.",
     "The filter is not applied, and kernel addresses leak.", INTEL_SDM("17.7.2"),
     LINUX(AMD, "arch/x86/events/amd/lbr.c, amd_pmu_lbr_setup_filter()"),
     ARM_PSEUDOCODE("BranchRecordAllowed"), ARM_PSEUDOCODE("BRBEException"),
     RISCV_ISA("Smctr, Privilege Mode Transitions"));

RULE(call_stack_pops, "In call-stack mode a return removes the record of its call.",
     "The mode bit is ignored.", INTEL_SDM("17.9"),
     RISCV_ISA("Smctr, RAS (Return Address Stack) Emulation Mode"));

RULE(records_count_cycles,
     "A record holds the cycles since the record before it, or says that they are unknown.",
     "The count is not kept, or is not marked unknown after a pause.", INTEL_SDM("17.10.1"),
     LINUX(INTEL, "arch/x86/events/intel/lbr.c, get_lbr_cycles()"),
     ARM_PSEUDOCODE("BranchEncCycleCount"), RISCV_ISA("Smctr, Cycle Counting, and ctrdata"));

RULE(records_invalidate, "Invalidating removes every record.",
     "Only some of the entries are cleared.",
     LINUX(INTEL, "arch/x86/events/intel/lbr.c, intel_pmu_lbr_reset()"), AMD_APM("Table 13-3"),
     ARM_PSEUDOCODE("BRB_IALL"), RISCV_ISA("Smctr, Supervisor CTR Clear Instruction"));

RULE(records_restore, "Records that software writes read back, and recording goes on after them.",
     "A field is dropped on a write, or the order is reversed.",
     LINUX(INTEL, "arch/x86/events/intel/lbr.c, intel_pmu_lbr_restore()"), AMD_APM("Table 13-3"),
     ARM_PSEUDOCODE("BRB_INJ"), RISCV_ISA("Smctr, Entry Registers, and sctrstatus"));

RULE(recorder_pauses, "A stopped recorder records nothing, and keeps its records.",
     "The enable is ignored.", INTEL_SDM("17.4.1"), AMD_APM("13.1.8"),
     ARM_PSEUDOCODE("BranchRecordAllowed"), RISCV_ISA("Smctr, Behavior"));

RULE(recorder_freezes,
     "With freeze on overflow, and only then, an overflow stops the recorder before the handler "
     "runs.",
     "The control is accepted and not emulated.", INTEL_SDM("17.4.7"),
     AMD_APM("Figure 13-13, LBRSF"), ARM_PSEUDOCODE("ShouldBRBEFreeze"),
     RISCV_ISA("Smctr, Freeze"));

RULE(guest_records_are_its_own,
     "A guest's branch records hold its own branches, and none of its host's.",
     "The recorder is not switched at entry and exit.", INTEL_SDM("26.3.2.1, load debug controls"),
     LINUX(AMD, "arch/x86/kvm/svm/svm.c, svm_enable_lbrv()"),
     ARM_PSEUDOCODE("BranchRecordAllowed"));

RULE(debugctl_lbr_ignored,
     "Beside Architectural LBR, IA32_DEBUGCTL.LBR can be written and reads 0.",
     "The hypervisor knows only the model-specific LBR.",
     SECOND_HAND(INTEL, "Intel's patches for Architectural LBR in KVM, vmx_set_msr()"));
