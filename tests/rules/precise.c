/* Precise sampling. */
#include "lib/rule.h"

RULE(sample_per_period, "Each period leaves one sample, after its overflow.",
     "The hypervisor advertises sampling and does not switch it on, or a sample is lost.",
     INTEL_SDM("18.4.4.2 and 18.8.1.1"), IBS_DRIVER("get_ibs_op_count"),
     ARM_PSEUDOCODE("SPEToCollectSample"));

RULE(sample_period_randomised, "A unit that randomises its period varies it from sample to sample.",
     "The random bits are constant, so that samples lock to one instruction of a loop.",
     IBS_DRIVER("get_ibs_op_count"), ARM_PSEUDOCODE("SPEResetSampleCounter"));

RULE(sample_layout,
     "A sample has the size, the groups and the counter bits that its format and configuration "
     "give.",
     "The advertised format is not the hardware's.",
     SECOND_HAND(INTEL, "kvm-unit-tests x86/pmu_pebs.c, check_pebs_records()"),
     LINUX(INTEL, "arch/x86/events/intel/ds.c, setup_arch_pebs_sample_data()"),
     ARM_PSEUDOCODE("SPEConstructRecord"));

RULE(sample_names_instruction,
     "A sample's address is that of an instruction which caused the event.",
     "The sample is taken by an interrupt, with its skid.", INTEL_SDM("18.4.4.2"),
     LINUX(INTEL, "arch/x86/events/intel/ds.c, __setup_pebs_basic_group()"),
     IBS_DRIVER("forward_event_to_ibs"), ARM_PSEUDOCODE("SPESampleAddAddressPCVirtual"));

RULE(sample_describes_operation,
     "A sample's kind of operation, branch target and data address are those of the instruction "
     "that it names.",
     "Some fields are left from another sample, or the address is a neighbour's.",
     LINUX(AMD, "arch/x86/include/asm/amd/ibs.h, ibs_op_data and ibs_op_data3"),
     ARM_PSEUDOCODE("SPEBranch"), ARM_PSEUDOCODE("SPESampleLoadStore"));

RULE(sample_filter, "Samples come only from operations that pass every filter that is enabled.",
     "A filter is advertised and ignored, or rejects everything.", IBS_DRIVER("perf_ibs_init"),
     LINUX(AMD, "tools/perf/arch/x86/util/evsel.c, ibs_l3miss_warn()"),
     ARM_PSEUDOCODE("SPECollectRecord"),
     LINUX(ARM, "tools/perf/Documentation/perf-arm-spe.txt, min_latency"));

RULE(sample_reloads_counter, "A sample reloads its counter with that counter's reset value.",
     "The reset value of another counter is used.", INTEL_SDM("17.4.9"),
     LINUX(INTEL, "arch/x86/events/intel/core.c, intel_pmu_enable_event_ext()"));

RULE(sample_holds_counters,
     "A sample's counter snapshot holds the chosen counters as they were at that sample.",
     "The values are stale, or are another counter's.",
     LINUX(INTEL, "arch/x86/events/intel/ds.c, __setup_pebs_counter_group()"));

RULE(sample_buffer_limit,
     "A full buffer takes no more samples, and a sample in registers stays while it is valid.",
     "The limit, or the valid bit, is not checked.", INTEL_SDM("17.4.9 and 18.8.1.1"),
     IBS_DRIVER("perf_ibs_handle_irq"), ARM_PSEUDOCODE("SPEBufferIsFull"));

RULE(sample_threshold_interrupts,
     "The sample that reaches the buffer's threshold interrupts, and sets the buffer's status bit.",
     "The hypervisor does not forward the buffer's interrupt.", INTEL_SDM("17.4.9 and 18.2.2"),
     LINUX(INTEL, "arch/x86/events/intel/core.c, handle_pmi_common()"));

RULE(sample_interrupts,
     "A unit with an interrupt of its own raises it where firmware says: IBS for each sample, and "
     "SPE when its buffer needs service.",
     "Firmware names the wrong LVT entry or PPI.", IBS_DRIVER("setup_APIC_ibs"),
     LINUX(ARM, "drivers/perf/arm_spe_pmu.c, arm_spe_pmu_irq_handler()"));

RULE(ibs_counts_its_unit,
     "IBS counts operations or cycles, as IbsOpCntCtl says, from IbsOpCurCnt up to all the bits of "
     "IbsOpMaxCnt.",
     "The upper bits of the period, or a count that software wrote, are dropped.",
     IBS_DRIVER("core_pmu_ibs_config"), IBS_DRIVER("get_ibs_op_count"));

RULE(spe_reports_events,
     "A full profiling buffer, or a fault on it, stops profiling, and PMBSR_EL1 says which it was.",
     "The syndrome is wrong, or the pointer moves past a fault.", ARM_PSEUDOCODE("SPEBufferFilled"),
     ARM_PSEUDOCODE("DebugWriteFault"));

RULE(spe_obeys_owner,
     "MDCR_EL2.E2PB says whether EL2 or EL1 owns the profiling buffer. No level above the owner is "
     "sampled, and E2PB and TPMS trap EL1's accesses.",
     "A guest's buffer takes the hypervisor's samples, or a trap is missing.",
     ARM_PSEUDOCODE("StatisticalProfilingEnabled"),
     LINUX(ARM, "arch/arm64/kvm/emulate-nested.c, CGT_MDCR_E2PB and CGT_MDCR_TPMS"));
