/* An iteration is 10 instructions. Of its 8 branches, one is not taken. */
    .text
    .globl workload, workload_end
workload:
    lea .Lleaf(%rip), %rsi
    lea .Lcount(%rip), %rdx
.Ltop:
    call .Lleaf
.Lindirect_call:
    call *%rsi
.Ltest:
    test %rdi, %rdi
.Lnot_taken:
    jz .Ldone
.Ljump:
    jmp .Lindirect_jump
    ud2
.Lindirect_jump:
    jmp *%rdx
    ud2
.Lcount:
    dec %rdi
.Lrepeat:
    jnz .Ltop
.Ldone:
    ret
.Lleaf:
    ret
workload_end:

    .section .rodata
    .balign 8
    .globl workload_path, workload_path_length, workload_order
workload_order:
    .quad .Ltop, .Lleaf, .Lindirect_call, .Lleaf, .Ltest, .Lnot_taken, .Ljump, .Lindirect_jump
    .quad .Lcount, .Lrepeat
workload_path:
    .quad .Ltop, .Lleaf
    .quad .Lleaf, .Lindirect_call
    .quad .Lindirect_call, .Lleaf
    .quad .Lleaf, .Ltest
    .quad .Ljump, .Lindirect_jump
    .quad .Lindirect_jump, .Lcount
    .quad .Lrepeat, .Ltop
workload_path_length:
    .quad (. - workload_path) / 16

    .section .note.GNU-stack, "", @progbits
