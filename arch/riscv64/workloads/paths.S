/* a0 points to the recorder's toggle, or to the task. A jump through ra or t0 would be a return. */
#include "arch/asm.inc"

#define CSR_SCTRCTL 0x14e
#define CAUSE_USER_ECALL 8
#define SSTATUS_SPP_SPIE 0x120

/* 266 branches, for a depth of 256. */
#define PATH_LONG_ROUNDS 38

.macro DO_TOGGLE offset
    ld a1, \offset(a0)
    csrw CSR_SCTRCTL, a1
.endm

.macro DO_PAD
    ebreak
.endm

.macro DO_TAKEN
1:  bnez a0, 2f
.endm

.macro DO_NOT_TAKEN
1:  beqz a0, 2f
.endm

.macro DO_JUMP
1:  j 2f
.endm

.macro DO_INDIRECT_JUMP
    lla a1, 2f
1:  jr a1
.endm

.macro PUSH_RA
    addi sp, sp, -16
    sd ra, (sp)
.endm

.macro DO_CALL
    PUSH_RA
1:  jal 2f
.endm

.macro DO_INDIRECT_CALL
    PUSH_RA
    lla a1, 2f
1:  jalr a1
.endm

.macro DO_AFTER_CALL
    ld ra, (sp)
    addi sp, sp, 16
.endm

.macro DO_DELAY
    mul a2, a2, a2
.endm

/* A trap stays on the stack that it finds, and a task's is too small: a3 holds S-mode's. */
.macro DO_YIELD
    PUSH_RA
    lla a1, 2f
    sd sp, (a0)
    sd a1, 8(a0)
    mv sp, a3
    ecall
2:  DO_AFTER_CALL
.endm

#include "arch/workloads/paths.inc"

/* A trap's source is its epc, which for ECALL is the instruction itself. */
PATH all_types, 1
    START
    JUMP
    li a1, SSTATUS_SPP_SPIE
    csrc sstatus, a1
    lla a1, 2f
    csrw sepc, a1
1:  sret
    DO_PAD
2:  TAKEN PATH_EXCEPTION_RETURN, 1b, 2b, 0
    EVERY_NEAR_TYPE
    lla a1, 2f
1:  ecall
    DO_PAD
2:  TAKEN PATH_EXCEPTION, 1b, path_vector, 1
    TAKEN PATH_INDIRECT_JUMP, .Lresume, 2b
    STOP
END_PATH all_types

/* ECALL goes on at a1. Every other trap takes the ordinary vector. */
FUNCTION path_vector
    csrr a2, scause
    addi a2, a2, -CAUSE_USER_ECALL
    bnez a2, 1f
.Lresume:
    jr a1
1:  tail trap_vector

FUNCTION task_entry
    mv a3, sp
    ld sp, (a0)
    ld a1, 8(a0)
    jr a1
