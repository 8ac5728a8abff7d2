/* A0 is the loop register and is never zero inside the loop. An EBREAK is always jumped over. */
    .option norelax

.macro ENTER
    mv a7, ra
    lla a5, .Lscratch
    li a4, 3
.endm

.macro LEAVE
    jr a7
.endm

.macro CLOSE_LOOP start
    IS alu, addi a0, a0, -1
    IS taken, bnez a0, \start
.endm

.macro ADDRESS_OF label
9:  IS alu, auipc a2, %pcrel_hi(\label)
    IS alu, addi a2, a2, %pcrel_lo(9b)
.endm

.macro DO_alu
    IS alu, add a1, a1, a0
.endm

.macro DO_taken
    IS taken, bnez a0, 1f
    ebreak
1:
.endm

/* To a near label: the assembler would turn a far branch into a taken one and a jump. */
.macro DO_not_taken
1:  IS not_taken, beqz a0, 1b
.endm

.macro DO_jump
    IS jump, j 1f
    ebreak
1:
.endm

.macro DO_indirect_jump
    ADDRESS_OF 1f
    IS indirect_jump, jr a2
    ebreak
1:
.endm

/* These never return, so that calls can be told from returns. */
.macro DO_call
    IS call, jal 1f
    ebreak
1:
.endm

.macro DO_indirect_call
    ADDRESS_OF 1f
    IS indirect_call, jalr a2
    ebreak
1:
.endm

.macro DO_return
    IS call, jal 1f
    IS jump, j 2f
1:  IS return, ret
2:
.endm

.macro DO_load
    IS load, ld a3, 0(a5)
.endm

.macro DO_store
    IS store, sd a0, 8(a5)
.endm

.macro DO_multiply
    IS multiply, mul a1, a1, a4
.endm

.macro DO_divide
    IS alu, ori a1, a1, -256
    IS divide, divu a1, a1, a4
.endm

#include "arch/workloads/mix.inc"
