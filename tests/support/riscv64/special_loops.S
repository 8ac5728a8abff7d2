/* A0 is the number of iterations. special_loops.c has the tallies. */
#include "arch/asm.inc"

.macro LOOP name
FUNCTION special_\name
    addi sp, sp, -16
1:
.endm

.macro CLOSE
    addi a0, a0, -1
    bnez a0, 1b
    addi sp, sp, 16
    ret
.endm

LOOP nop
    nop
CLOSE

LOOP locked
    amoadd.d zero, a0, (sp)
CLOSE

/* A store that fails is tried again, as in any lock; but only once, so that this always ends. */
LOOP exclusives
    lr.d a1, (sp)
    sc.d a2, a1, (sp)
    beqz a2, 2f
    lr.d a1, (sp)
    sc.d a2, a1, (sp)
    beqz a2, 2f
2:
CLOSE

/* U-mode runs with translation off, so it has no page faults. */
FUNCTION special_page_fault
FUNCTION special_return
    ret
