/* Precise sampling. */
#include "lib/rule.h"

RULE(sample_per_period, "Each period leaves one sample, after its overflow.",
     "The hypervisor advertises sampling and does not switch it on, or a sample is lost.",
     INTEL_SDM("18.4.4.2 and 18.8.1.1"));

RULE(sample_layout,
     "A sample has the size, the groups and the counter bits that its format and configuration "
     "give.",
     "The advertised format is not the hardware's.",
     SECOND_HAND(INTEL, "kvm-unit-tests x86/pmu_pebs.c, check_pebs_records()"));

RULE(sample_names_instruction,
     "A sample's address is that of an instruction which caused the event.",
     "The sample is taken by an interrupt, with its skid.", INTEL_SDM("18.4.4.2"),
     LINUX(INTEL, "arch/x86/events/intel/ds.c, __setup_pebs_basic_group()"));

RULE(sample_reloads_counter, "A sample reloads its counter from the DS area.",
     "The reset value of another counter is used.", INTEL_SDM("17.4.9"));

RULE(sample_buffer_limit, "A full buffer takes no more samples.", "The limit is not checked.",
     INTEL_SDM("17.4.9 and 18.8.1.1"));

RULE(sample_threshold_interrupts,
     "The sample that reaches the threshold interrupts, and sets OvfDSBuffer.",
     "The hypervisor does not forward the buffer's interrupt.", INTEL_SDM("17.4.9 and 18.2.2"));
