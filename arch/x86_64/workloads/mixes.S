/* RDI is the loop register and is never zero inside the loop. An INT3 is always jumped over. */
.macro ENTER
    lea .Lscratch(%rip), %rsi
    mov $0x7fffffff, %ecx
.endm

.macro LEAVE
    ret
.endm

.macro CLOSE_LOOP start
    IS alu, dec %rdi
    IS taken, jnz \start
.endm

.macro DO_alu
    IS alu, add %rdi, %rax
.endm

.macro DO_taken
    IS alu, test %rdi, %rdi
    IS taken, jnz 1f
    int3
1:
.endm

.macro DO_not_taken
    IS alu, test %rdi, %rdi
    IS not_taken, jz .Lnever
.endm

.macro DO_jump
    IS jump, jmp 1f
    int3
1:
.endm

.macro DO_indirect_jump
    IS alu, lea 1f(%rip), %rdx
    IS indirect_jump, jmp *%rdx
    int3
1:
.endm

/* These never return, so that calls can be told from returns. */
.macro DO_call
    IS call, call 1f
    int3
1:  IS alu, add $8, %rsp
.endm

.macro DO_indirect_call
    IS alu, lea 1f(%rip), %rdx
    IS indirect_call, call *%rdx
    int3
1:  IS alu, add $8, %rsp
.endm

.macro DO_return
    IS call, call 1f
    IS jump, jmp 2f
1:  IS return, ret
2:
.endm

.macro DO_load
    IS load, mov (%rsi), %r8
.endm

.macro DO_store
    IS store, mov %rdi, 8(%rsi)
.endm

.macro DO_multiply
    IS multiply, imul %rcx, %rax
.endm

.macro DO_divide
    IS alu, mov $0x7654321, %edx
    IS divide, div %rcx
.endm

    .text
.Lnever:
    int3

#include "arch/workloads/mix.inc"
