/* An iteration is 10 instructions. Of its 8 branches, one is not taken. */
    .text
    .globl workload, workload_end
workload:
    mov x11, x30
    adr x9, .Lleaf
    adr x10, .Lcount
.Ltop:
    bl .Lleaf
.Lindirect_call:
    blr x9
.Ltest:
    cmp x0, #0
.Lnot_taken:
    b.eq .Ldone
.Ljump:
    b .Lindirect_jump
    udf #0
.Lindirect_jump:
    br x10
    udf #0
.Lcount:
    sub x0, x0, #1
.Lrepeat:
    cbnz x0, .Ltop
.Ldone:
    ret x11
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

    .section .note.GNU-stack, "", %progbits
