/* Calling a function so that it can be abandoned, and on another stack. */
#include "arch/asm.inc"

FUNCTION stack_call
    stp x29, x30, [sp, #-96]!
    stp x19, x20, [sp, #16]
    stp x21, x22, [sp, #32]
    stp x23, x24, [sp, #48]
    stp x25, x26, [sp, #64]
    stp x27, x28, [sp, #80]
    mov x3, sp
    str x3, [x2]
    mov x2, x0
    mov x0, x1
    blr x2
    mov x0, sp
    mov x1, #0
FUNCTION stack_unwind
    mov sp, x0
    mov x0, x1
    ldp x19, x20, [sp, #16]
    ldp x21, x22, [sp, #32]
    ldp x23, x24, [sp, #48]
    ldp x25, x26, [sp, #64]
    ldp x27, x28, [sp, #80]
    ldp x29, x30, [sp], #96
    ret

FUNCTION stack_switch
    stp x29, x30, [sp, #-16]!
    mov x29, sp
    mov sp, x2
    mov x2, x0
    mov x0, x1
    blr x2
    mov sp, x29
    ldp x29, x30, [sp], #16
    ret
