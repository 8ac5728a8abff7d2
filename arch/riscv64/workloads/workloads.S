/*
 * a0 is the loop register. A loop needs no set-up, since workload_launch jumps straight in. Cores
 * disagree on whether a jump is a branch, so the loops have only conditional ones.
 */
#include "arch/workloads/workload.inc"

.macro CLOSE name
    STEP addi a0, a0, -1
    BRANCH bnez a0, .Lloop_\name
    END \name
.endm

WORKLOAD plain
LOOP plain
    STEP addi a1, a1, 1
    STEP xor a2, a2, a1
    STEP addi a3, a3, 3
CLOSE plain

/* The loop register is never zero inside the loop, so BEQZ falls through and BNEZ is taken. */
WORKLOAD branchy
LOOP branchy
    STEP addi a1, a1, 1
    BRANCH beqz a0, 1f
1:  BRANCH bnez a0, 1f
    ebreak
1:  BRANCH bgeu a0, zero, 1f
    ebreak
1:  BRANCH bltu a0, zero, 1f
1:
CLOSE branchy

WORKLOAD divide
LOOP divide
    STEP ori a1, a1, -256
    STEP addi a2, zero, 3
    STEP divu a1, a1, a2
CLOSE divide

/* Each address depends on the last load, so the misses cannot overlap. */
WORKLOAD cachemiss
LOOP cachemiss
1:  STEP auipc a1, %pcrel_hi(workload_arena)
    STEP addi a1, a1, %pcrel_lo(1b)
    STEP ld a2, 8(a1)
    STEP ld a1, (a1)
    STEP addi a4, zero, 0x66d
    STEP mul a3, a3, a4
    STEP add a3, a3, a0
    STEP srli a4, a3, 8
    STEP and a2, a2, a4
    STEP add a1, a1, a2
    STEP lbu a1, (a1)
    STEP add a3, a3, a1
CLOSE cachemiss

WORKLOAD serialising
LOOP serialising
    STEP fence
    STEP addi a1, a1, 1
    STEP fence
CLOSE serialising

/* A jump through t0 is a return. */
WORKLOAD returns
LOOP returns
2:  STEP auipc t0, %pcrel_hi(1f)
    BRANCH jalr zero, %pcrel_lo(2b)(t0)
1:
CLOSE returns

WORKLOAD operations
LOOP operations
3:  STEP auipc a1, %pcrel_hi(workload_scratch)
    STEP ld a2, %pcrel_lo(3b)(a1)
    STEP addi a1, a1, %pcrel_lo(3b)
    STEP sd a2, 8(a1)
    STEP sltiu a3, a0, 1
    BRANCH bnez a3, 1f
    BRANCH beqz a3, 2f
1:  ebreak
2:
CLOSE operations

WORKLOAD masked
LOOP masked
    STEP csrci sstatus, 2
    .rept 200
    STEP addi a1, a1, 1
    .endr
    STEP csrsi sstatus, 2
    STEP nop
CLOSE masked
