/* Trap entries, and moving between stacks and rings. */
#include "arch/asm.inc"
#include "arch/cpu.h"
#include "arch/x86_64/state.h"

#define VECTORS_WITH_ERROR_CODE 0x60227d00

FUNCTION vector_stubs
    .set vector, 0
    .rept 256
    .balign VECTOR_STUB_SIZE
    .if vector >= 32 || !((VECTORS_WITH_ERROR_CODE >> (vector & 31)) & 1)
    push $0
    .endif
    push $vector
    jmp save_scratch
    .set vector, vector + 1
    .endr

save_scratch:
    push %rax
    push %rcx
    push %rdx
save_rest:
    push %rdx
    push %rax
    push %rdi
    push %rsi
    push %r8
    push %r9
    push %r10
    push %r11
    cld
    mov %rsp, %rdi
    call trap_handle
    pop %r11
    pop %r10
    pop %r9
    pop %r8
    pop %rsi
    pop %rdi
    add $16, %rsp
    pop %rdx
    pop %rcx
    pop %rax
    add $16, %rsp
    iretq

/* Seven instructions and no branch ahead of the read. Both routes cost the same. */
.macro SAMPLING_VECTOR name, number
FUNCTION \name
    push $0
    push $\number
    push %rax
    push %rcx
    push %rdx
    mov %gs:CPU_ENTRY_READER, %ecx
    lfence
    .globl \name\()_read
    .hidden \name\()_read
\name\()_read:
    rdpmc
    jmp save_rest
.endm

SAMPLING_VECTOR vector_pmi, VECTOR_PMI
SAMPLING_VECTOR vector_nmi, VECTOR_NMI

/* RDI points to the entry, its argument, the stack and RFLAGS. */
FUNCTION user_enter
    lea user_start(%rip), %rcx
    push $USER_SS
    push 16(%rdi)
    push 24(%rdi)
    push $USER_CS
    push %rcx
    mov (%rdi), %rax
    mov 8(%rdi), %rdi
    iretq

user_start:
    call *%rax
    int $VECTOR_LEVEL_RETURN

FUNCTION vector_level_return
    mov %gs:CPU_LEVEL_STACK, %rsp
    mov $KERNEL_SS, %eax
    mov %eax, %ss
    jmp resume_caller

FUNCTION code_segment_load
    pop %rax
    movzwl %di, %edi
    push %rdi
    push %rax
    lretq
