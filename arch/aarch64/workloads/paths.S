/* X0 points to the recorder's toggle, or to the task. */
#include "arch/asm.inc"

#define VECTOR_LOWER_SYNC 0x400
#define SPSR_MASKED_EL0T 0x3c0
#define SPSR_MASKED_EL1H 0x3c5

.macro DO_TOGGLE offset
    ldr x1, [x0, #\offset]
    isb
    msr S2_1_C9_C0_1, x1 /* BRBFCR_EL1 */
    isb
.endm

.macro DO_PAD
    brk #0
.endm

.macro DO_TAKEN
1:  cbnz x0, 2f
.endm

.macro DO_NOT_TAKEN
1:  cbz x0, 2f
.endm

.macro DO_JUMP
1:  b 2f
.endm

.macro DO_INDIRECT_JUMP
    adr x1, 2f
1:  br x1
.endm

.macro DO_CALL
    str x30, [sp, #-16]!
1:  bl 2f
.endm

.macro DO_INDIRECT_CALL
    str x30, [sp, #-16]!
    adr x1, 2f
1:  blr x1
.endm

.macro DO_AFTER_CALL
    ldr x30, [sp], #16
.endm

.macro DO_DELAY
    mul x2, x2, x2
.endm

.macro DO_YIELD
    str x30, [sp, #-16]!
    mov x1, sp
    adr x2, 2f
    stp x1, x2, [x0]
    svc #0
2:  ldr x30, [sp], #16
.endm

#include "arch/workloads/paths.inc"

/* The lower level borrows the stack. */
.macro DOWN el, lower_sp, pstate, level
    mov x1, sp
    msr \lower_sp, x1
    adr x1, 2f
    msr elr_\el, x1
    mov x1, #\pstate
    msr spsr_\el, x1
1:  eret
    DO_PAD
2:  TAKEN PATH_EXCEPTION_RETURN, 1b, 2b, \level
.endm

/* An exception's source is its return address, which for a call is the next instruction. */
.macro UP call, vectors, level
    adr x1, 2f
    \call #0
1:  DO_PAD
2:  TAKEN PATH_EXCEPTION, 1b, \vectors + VECTOR_LOWER_SYNC, \level
    TAKEN PATH_INDIRECT_JUMP, \vectors + VECTOR_LOWER_SYNC, 2b
.endm

.macro VISIT_EL0 vectors
    JUMP
    DOWN el1, sp_el0, SPSR_MASKED_EL0T, 0
    EVERY_NEAR_TYPE
    UP svc, \vectors, 1
.endm

PATH all_types, 1
    START
    VISIT_EL0 path_vectors_el1
    STOP
END_PATH all_types

PATH all_types_from_el2, 2
    START
    CONDITIONAL
    DOWN el2, sp_el1, SPSR_MASKED_EL1H, 1
    VISIT_EL0 path_vectors_forwarding
    UP hvc, path_vectors_el2, 2
    STOP
END_PATH all_types_from_el2

/* A call from below goes on at X1. Every other exception takes the ordinary vector. */
.macro VECTORS ordinary
    .text
    .balign 2048
FUNCTION path_\ordinary
    .set .Loffset, 0
    .rept 16
    .balign 128
    .if .Loffset == VECTOR_LOWER_SYNC
    br x1
    .else
    b \ordinary + .Loffset
    .endif
    .set .Loffset, .Loffset + 128
    .endr
.endm

VECTORS vectors_el1
VECTORS vectors_el2
VECTORS vectors_forwarding

FUNCTION task_entry
    ldp x1, x2, [x0]
    mov sp, x1
    br x2
