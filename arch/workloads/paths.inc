/*
 * The paths of arch/workloads/path.h, written once in the order that they execute. A callee's code goes to
 * a subsection of its own. Each instruction set first defines the macros that begin with "DO_";
 * in them the label 1 is the branch and 2 its target.
 */
#include "arch/workloads/path.h"

/* Of seven branches each. An instruction set with deeper recorders than 64 defines more. */
#ifndef PATH_LONG_ROUNDS
#define PATH_LONG_ROUNDS 11
#endif

#define PATH_DATA .section .data.rel.ro.paths, "aw"

.macro PATH name, level = PATH_OWN_LEVEL
    .section .rodata.str.paths, "a"
.Lpath_name_\name:
    .asciz "\name"
    .section .data.rel.ro.path_table, "aw"
    .quad .Lpath_\name
    PATH_DATA
    .balign 8
.Lpath_\name:
    .quad .Lpath_run_\name, .Lpath_name_\name, .Lpath_count_\name
    .set .Lcount, 0
    .set .Ldepth, 0
    .set .Llevel, \level
    .set .Lrecording, 0
    .text
    .balign 16
.Lpath_run_\name:
.endm

.macro END_PATH name
    .set .Lpath_count_\name, .Lcount
    ret
.endm

.macro TAKEN type, source, target, target_level = .Llevel
    .if .Lrecording
    PATH_DATA
    .quad \source, \target
    .short \type, .Llevel, \target_level, 0
    .text .Ldepth
    .set .Lcount, .Lcount + 1
    .endif
    .set .Llevel, \target_level
.endm

.macro START
    DO_TOGGLE 8
    .set .Lrecording, 1
.endm

.macro STOP
    DO_TOGGLE 16
    .set .Lrecording, 0
.endm

/* The padding keeps a target from being the next instruction. */
.macro HOP type, branch
    \branch
    DO_PAD
2:  TAKEN \type, 1b, 2b
.endm

.macro CONDITIONAL
    HOP PATH_CONDITIONAL, DO_TAKEN
.endm

.macro JUMP
    HOP PATH_JUMP, DO_JUMP
.endm

.macro INDIRECT_JUMP
    HOP PATH_INDIRECT_JUMP, DO_INDIRECT_JUMP
.endm

.macro NOT_TAKEN
    DO_NOT_TAKEN
    nop
2:
.endm

.macro DESCEND type, branch
    \branch
    .set .Ldepth, .Ldepth + 1
    .text .Ldepth
    DO_PAD
2:  TAKEN \type, 1b, 2b
.endm

.macro DIRECT_CALL
    DESCEND PATH_CALL, DO_CALL
.endm

.macro INDIRECT_CALL
    DESCEND PATH_INDIRECT_CALL, DO_INDIRECT_CALL
.endm

.macro RETURN
1:  ret
    .set .Ldepth, .Ldepth - 1
    .text .Ldepth
2:  TAKEN PATH_RETURN, 1b, 2b
    DO_AFTER_CALL
.endm

.macro EVERY_NEAR_TYPE
    CONDITIONAL
    DIRECT_CALL
    NOT_TAKEN
    INDIRECT_JUMP
    RETURN
    JUMP
    INDIRECT_CALL
    RETURN
.endm

.macro ONE name, branch
PATH \name
    START
    \branch
    STOP
    .if .Ldepth
    RETURN
    .endif
END_PATH \name
.endm

    .section .data.rel.ro.path_table, "aw"
    .balign 8
    .globl path_table
    .hidden path_table
path_table:

ONE conditional, CONDITIONAL
ONE jump, JUMP
ONE indirect_jump, INDIRECT_JUMP
ONE call, DIRECT_CALL
ONE indirect_call, INDIRECT_CALL

PATH return
    DIRECT_CALL
    START
    RETURN
    STOP
END_PATH return

PATH mixed
    START
    EVERY_NEAR_TYPE
    STOP
END_PATH mixed

PATH not_taken
    START
    NOT_TAKEN
    CONDITIONAL
    NOT_TAKEN
    NOT_TAKEN
    CONDITIONAL
    NOT_TAKEN
    STOP
END_PATH not_taken

PATH long
    START
    .rept PATH_LONG_ROUNDS
    EVERY_NEAR_TYPE
    .endr
    STOP
END_PATH long

PATH nested
    START
    DIRECT_CALL
    CONDITIONAL
    INDIRECT_CALL
    RETURN
    RETURN
    STOP
END_PATH nested

/* It stops at its deepest, because a core may leave a popped entry uncleared. */
PATH unwinding
    START
    DIRECT_CALL
    INDIRECT_CALL
    DIRECT_CALL
    RETURN
    JUMP
    RETURN
    DIRECT_CALL
    CONDITIONAL
    INDIRECT_CALL
    STOP
    RETURN
    RETURN
    RETURN
END_PATH unwinding

PATH timed
    START
    JUMP
    JUMP
    .rept 300
    DO_DELAY
    .endr
    JUMP
    JUMP
    STOP
END_PATH timed

PATH paused
    START
    JUMP
    CONDITIONAL
    STOP
    JUMP
    CONDITIONAL
    START
    JUMP
    CONDITIONAL
    STOP
END_PATH paused

PATH task_a, 0
    .set .Lrecording, 1
    DIRECT_CALL
    DIRECT_CALL
    DO_YIELD
    RETURN
    RETURN
    DO_YIELD
END_PATH task_a

PATH task_b, 0
    .set .Lrecording, 1
    .rept 10
    DIRECT_CALL
    RETURN
    .endr
    DO_YIELD
END_PATH task_b
