#include "arch/asm.inc"
#include "arch/window.h"

/* What runs between a write and its ISB may or may not be counted, so nothing does. */
.macro GATE gate, offset, enable_register
    ldr w9, [\gate, #GATE_REGISTER]
    ldr x10, [\gate, #\offset]
    isb
    cbnz x9, 1f
    msr \enable_register, x10
    isb
    b 3f
1:  tbz x9, #0, 2f
    msr pmcr_el0, x10
    isb
    b 3f
2:  msr S3_1_C15_C0_0, x10 /* Apple's PMCR0_EL1 */
    isb
3:
.endm

FUNCTION gate_open
    GATE x0, GATE_OPEN, pmcntenset_el0
    ret

FUNCTION gate_close
    GATE x0, GATE_CLOSE, pmcntenclr_el0
    ret

FUNCTION window_run
    stp x19, x30, [sp, #-16]!
    mov x19, x0
    mov x0, x1
    ldr x1, [x0, #WORK_RUN_AT_LEVEL]
    GATE x19, GATE_OPEN, pmcntenset_el0
    blr x1
    GATE x19, GATE_CLOSE, pmcntenclr_el0
    ldp x19, x30, [sp], #16
    ret

.macro READ_THRICE
    mov x9, x30
    mov x10, x0
    blr x10
    str x0, [x1]
    blr x10
    str x0, [x1, #8]
    blr x10
    str x0, [x1, #16]
    b 1f
1:
.endm

FUNCTION interrupt_read_and_unmask
    READ_THRICE
    msr daifclr, #3
    isb
    msr daifset, #3
    ret x9

FUNCTION nmi_read_and_unmask
    READ_THRICE
    .inst 0xd501401f /* MSR ALLINT, #0 */
    isb
    ret x9

FUNCTION workload_launch
    mov x9, x30
    mov x10, x0
    ldp x11, x12, [x10]
    ldr x13, [x10, #16]
    blr x11
    str x0, [x10, #24]
    mov x0, x12
    mov x30, x9
    br x13

    .section .rodata
    .balign 4
    .globl workload_lead_in
workload_lead_in:
    .long 6, 2

    .globl interrupt_entry_branches
interrupt_entry_branches:
    .long 1
