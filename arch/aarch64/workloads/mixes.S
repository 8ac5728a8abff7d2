/* X0 is the loop register and is never zero inside the loop. A BRK is always jumped over. */
.macro ENTER
    mov x9, x30
    adrp x5, .Lscratch
    add x5, x5, :lo12:.Lscratch
    mov x4, #3
.endm

.macro LEAVE
    ret x9
.endm

.macro CLOSE_LOOP start
    IS alu, sub x0, x0, #1
    IS taken, cbnz x0, \start
.endm

.macro DO_alu
    IS alu, add x1, x1, x0
.endm

.macro DO_taken
    IS taken, cbnz x0, 1f
    brk #0
1:
.endm

.macro DO_not_taken
    IS not_taken, cbz x0, .Lnever
.endm

.macro DO_jump
    IS jump, b 1f
    brk #0
1:
.endm

.macro DO_indirect_jump
    IS alu, adr x2, 1f
    IS indirect_jump, br x2
    brk #0
1:
.endm

/* These never return, so that calls can be told from returns. */
.macro DO_call
    IS call, bl 1f
    brk #0
1:
.endm

.macro DO_indirect_call
    IS alu, adr x2, 1f
    IS indirect_call, blr x2
    brk #0
1:
.endm

.macro DO_return
    IS call, bl 1f
    IS jump, b 2f
1:  IS return, ret
2:
.endm

.macro DO_load
    IS load, ldr x3, [x5]
.endm

.macro DO_store
    IS store, str x0, [x5, #8]
.endm

.macro DO_multiply
    IS multiply, mul x1, x1, x4
.endm

.macro DO_divide
    IS alu, orr x1, x1, #0xf0f0f0f0f0f0f0f0
    IS divide, udiv x1, x1, x4
.endm

    .text
    .balign 4
.Lnever:
    brk #0

#include "arch/workloads/mix.inc"
