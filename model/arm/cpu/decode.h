/* The little that the model needs to know about an A64 instruction. */
#pragma once

#include <stdbool.h>

#include "model/arm/cpu/tally.h"

/* OCC_NO_BRANCH to OCC_CONDITIONAL_TAKEN, which here stands for any conditional branch. */
enum occurrence decode_branch(uint32_t instruction);
/* A sum of PACKED() fields. */
uint64_t decode_packed(uint32_t instruction);
bool decode_is_wait(uint32_t instruction);
/* MRS, MSR (register), SYS or SYSL. */
bool decode_is_system_access(uint32_t instruction);

/* A conditional branch whose two successors have the same offset in their pages. */
bool decode_hides_direction(uint32_t instruction);
bool decode_condition_holds(uint32_t instruction);
