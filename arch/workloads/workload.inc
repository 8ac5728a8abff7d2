/*
 * Builds a struct workload beside its code:
 *
 *     WORKLOAD name
 *         set-up, which is not counted
 *     LOOP name
 *         STEP instruction
 *         BRANCH instruction that falls or jumps to the next step
 *         STEP decrement
 *         BRANCH back to .Lloop_name
 *     END name
 */
.macro WORKLOAD name
    .section .rodata.str.workloads, "a"
.Lname_\name:
    .asciz "\name"
    .section .data.rel.ro.workloads, "aw"
    .balign 8
    .globl workload_\name
workload_\name:
    .quad .Lrun_\name, .Lname_\name, .Lloop_\name, .Lend_\name
    .long .Linstructions_\name, .Lbranches_\name
    .text
    .balign 64
.Lrun_\name:
.endm

.macro LOOP name
    .set .Linstructions, 0
    .set .Lbranches, 0
.Lloop_\name:
777:
.endm

.macro STEP instruction:vararg
778:
    \instruction
    .section .data.rel.ro.workloads, "aw"
    .long 778b - 777b, .Lbranches
    .text
    .set .Linstructions, .Linstructions + 1
.endm

.macro BRANCH instruction:vararg
    STEP \instruction
    .set .Lbranches, .Lbranches + 1
.endm

.macro END name
    .set .Linstructions_\name, .Linstructions
    .set .Lbranches_\name, .Lbranches
.Lend_\name:
    ret
.endm
