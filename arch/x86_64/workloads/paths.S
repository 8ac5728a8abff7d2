/* RDI points to the recorder's toggle, or to the task. */
#include "arch/asm.inc"
#include "arch/x86_64/state.h"

.macro DO_TOGGLE offset
    mov (%rdi), %ecx
    mov \offset(%rdi), %eax
    mov \offset + 4(%rdi), %edx
    wrmsr
.endm

.macro DO_PAD
    int3
.endm

/* LEA keeps the test from fusing with the branch: AMD would record the test's address. */
.macro ON_FLAGS branch
    test %rdi, %rdi
    lea 1(%rsi), %rsi
1:  \branch 2f
.endm

.macro DO_TAKEN
    ON_FLAGS jnz
.endm

.macro DO_NOT_TAKEN
    ON_FLAGS jz
.endm

.macro DO_JUMP
1:  jmp 2f
.endm

.macro DO_INDIRECT_JUMP
    lea 2f(%rip), %rax
1:  jmp *%rax
.endm

.macro DO_CALL
1:  call 2f
.endm

.macro DO_INDIRECT_CALL
    lea 2f(%rip), %rax
1:  call *%rax
.endm

.macro DO_AFTER_CALL
.endm

.macro DO_DELAY
    imul %rsi, %rsi
.endm

.macro DO_YIELD
    lea 2f(%rip), %rax
    mov %rsp, (%rdi)
    mov %rax, 8(%rdi)
    int $VECTOR_LEVEL_RETURN
2:
.endm

#include "arch/workloads/paths.inc"

/* Ring 3 borrows the stack, and SYSCALL leads straight to the next step. */
PATH all_types, 1
    START
    JUMP
    mov %rsp, %rax
    push $USER_SS
    push %rax
    pushfq
    push $USER_CS
    lea 2f(%rip), %rax
    push %rax
1:  iretq
    DO_PAD
2:  TAKEN PATH_EXCEPTION_RETURN, 1b, 2b, 0
    EVERY_NEAR_TYPE
1:  syscall
    DO_PAD
    .globl path_system_call
    .hidden path_system_call
path_system_call:
    TAKEN PATH_EXCEPTION, 1b, path_system_call, 1
    CONDITIONAL
    STOP
END_PATH all_types

FUNCTION task_entry
    mov (%rdi), %rsp
    jmp *8(%rdi)
