/* X0 is the number of iterations. special_loops.c has the tallies. */
#include "arch/asm.inc"

    .arch armv8.1-a

.macro LOOP name
FUNCTION special_\name
    sub sp, sp, #16
1:
.endm

.macro CLOSE
    subs x0, x0, #1
    b.ne 1b
    add sp, sp, #16
    ret
.endm

LOOP nop
    nop
CLOSE

LOOP locked
    ldaddal x0, x1, [sp]
CLOSE

/* A store that fails is tried again, as in any lock; but only once, so that this always ends. */
LOOP exclusives
    ldxr x1, [sp]
    stxr w2, x1, [sp]
    cbz w2, 2f
    ldxr x1, [sp]
    stxr w2, x1, [sp]
    cbz w2, 2f
2:
CLOSE

LOOP floating_point
    fmov d31, xzr
    fadd d31, d31, d31
CLOSE

FUNCTION special_return
    ret

/* The image maps nothing in the upper half. */
FUNCTION special_page_fault
    mov x0, #0xffff000000000000
    ldrb w0, [x0]
    ret
