#include "arch/asm.inc"
#include "arch/riscv64/state.h"

/* Where another hart enters the image, with translation off and its struct cpu_state in a1. */
FUNCTION secondary_entry
    fence.i
    ld sp, STATE_START_STACK(a1)
    ld a0, STATE_PROCESSOR(a1)
    tail secondary_main
