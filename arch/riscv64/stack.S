/* Calling a function so that it can be abandoned, and on another stack. */
#include "arch/asm.inc"

.macro CALLEE_SAVED operation
    .irp n, 0,1,2,3,4,5,6,7,8,9,10,11
    \operation s\n, 8 * \n(sp)
    .endr
    \operation ra, 96(sp)
.endm

FUNCTION stack_call
    addi sp, sp, -112
    CALLEE_SAVED sd
    sd sp, (a2)
    mv a2, a0
    mv a0, a1
    jalr a2
    mv a0, sp
    li a1, 0
FUNCTION stack_unwind
    mv sp, a0
    mv a0, a1
    CALLEE_SAVED ld
    addi sp, sp, 112
    ret

FUNCTION stack_switch
    sd sp, -16(a2)
    sd ra, -8(a2)
    addi sp, a2, -16
    mv a2, a0
    mv a0, a1
    jalr a2
    ld ra, 8(sp)
    ld sp, (sp)
    ret
