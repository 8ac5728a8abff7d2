/* Calling a function so that it can be abandoned, and on another stack. */
#include "arch/asm.inc"
#include "arch/x86_64/state.h"

FUNCTION stack_call
    push %rbx
    push %rbp
    push %r12
    push %r13
    push %r14
    push %r15
    sub $8, %rsp
    mov %rsp, (%rdx)
    xchg %rdi, %rsi
    call *%rsi
    xor %eax, %eax
    .globl resume_caller
    .hidden resume_caller
resume_caller:
    add $8, %rsp
    pop %r15
    pop %r14
    pop %r13
    pop %r12
    pop %rbp
    pop %rbx
    ret

/* By IRET, which also unblocks NMIs and reloads SS after a trap from ring 3. */
FUNCTION stack_unwind
    mov %rsi, %rax
    lea resume_caller(%rip), %rcx
    push $KERNEL_SS
    push %rdi
    push $2
    push $KERNEL_CS
    push %rcx
    iretq

FUNCTION stack_switch
    push %rbp
    mov %rsp, %rbp
    mov %rdx, %rsp
    xchg %rdi, %rsi
    call *%rsi
    leave
    ret
