/* What Intel's two kinds of LBR share. */
#pragma once

#include "pmu/intel/intel.h"
#include "pmu/x86/lbr.h"

#define LBR_INFO_CYC_CNT(info) field(info, 15, 0)

bool intel_has_arch_lbr(void);

/* Whether IA32_DEBUGCTL takes the freeze bit. */

/* Version 2 promises freezing on a PMI. Notes it as a feature, or as missing. */
void intel_lbr_find_freeze(struct recorder *recorder);

/* Stops the model-specific LBR, ends a freeze, and returns IA32_DEBUGCTL. */
uint64_t intel_lbr_thaw(const struct recorder *recorder, bool freeze_again);
