/* X0 is the loop register. A loop needs no set-up, since workload_launch jumps straight in. */
#include "arch/workloads/workload.inc"

.macro CLOSE name
    STEP sub x0, x0, #1
    BRANCH cbnz x0, .Lloop_\name
    END \name
.endm

WORKLOAD plain
LOOP plain
    STEP add x1, x1, #1
    STEP eor x2, x2, x1
    STEP add x3, x3, #3
CLOSE plain

/* The loop register is never zero inside the loop, so CBZ falls through and CBNZ is taken. */
WORKLOAD branchy
LOOP branchy
    STEP cmp x0, #0
    BRANCH cbz x0, 1f
1:  BRANCH cbnz x0, 1f
    brk #0
1:  BRANCH b 1f
    brk #0
1:  BRANCH b.eq 1f
1:
CLOSE branchy

WORKLOAD divide
LOOP divide
    STEP orr x1, x1, #0xf0f0f0f0f0f0f0f0
    STEP mov x2, #3
    STEP udiv x1, x1, x2
CLOSE divide

/* Each address depends on the last load, so the misses cannot overlap. */
WORKLOAD cachemiss
LOOP cachemiss
    STEP adrp x1, workload_arena
    STEP add x1, x1, :lo12:workload_arena
    STEP ldp x1, x2, [x1]
    STEP mov x4, #0x4e6d
    STEP madd x3, x3, x4, x0
    STEP and x2, x2, x3, lsr #8
    STEP ldrb w1, [x1, x2]
    STEP add x3, x3, x1
CLOSE cachemiss

/* DSB rather than ISB, which a core may count as a branch. */
WORKLOAD serialising
LOOP serialising
    STEP dsb sy
    STEP add x1, x1, #1
    STEP dsb sy
CLOSE serialising

WORKLOAD returns
LOOP returns
    STEP adr x1, 1f
    BRANCH ret x1
1:
CLOSE returns

WORKLOAD operations
LOOP operations
    STEP adrp x1, workload_scratch
    STEP ldr x2, [x1]
    STEP add x2, x2, #1
    STEP str x2, [x1, #8]
    STEP cmp x0, #0
    BRANCH b.eq 1f
    BRANCH b 2f
1:  brk #0
2:
CLOSE operations

/* Only the ISB makes sure that a pending interrupt is taken before the next mask. */
WORKLOAD masked
LOOP masked
    STEP msr daifset, #3
    .rept 200
    STEP add x1, x1, #1
    .endr
    STEP msr daifclr, #3
    STEP isb
CLOSE masked
