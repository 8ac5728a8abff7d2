/* RDI is the number of iterations. special_loops.c has the tallies. */
#include "arch/asm.inc"

.macro LOOP name
FUNCTION special_\name
    sub $128, %rsp
    mov %rdi, %r8
1:
.endm

.macro CLOSE
    dec %r8
    jnz 1b
    add $128, %rsp
    ret
.endm

LOOP nop
    nop
CLOSE

LOOP locked
    lock addl $1, (%rsp)
CLOSE

LOOP string
    mov %rsp, %rsi
    lea 64(%rsp), %rdi
    mov $64, %ecx
    rep movsb
CLOSE

LOOP floating_point
    fld1
    fadd %st(0), %st(0)
    fstp %st(0)
CLOSE

LOOP cpuid
    mov %rbx, %r9
    xor %eax, %eax
    cpuid
    mov %r9, %rbx
CLOSE

FUNCTION special_return
    ret

/* The image maps nothing in the upper half. */
FUNCTION special_page_fault
    movabs 0xffffff0000000000, %al
    ret
