/* A struct sled that directly follows a write of IbsOpCtl. */
#include "arch/asm.inc"

#define IBS_OP_CTL 0xc0011033

FUNCTION ibs_write_and_slide
    mov $IBS_OP_CTL, %ecx
    mov %edi, %eax
    mov %rdi, %rdx
    shr $32, %rdx
    wrmsr
.Lfirst:
    .rept 2048
    add $1, %eax
    .endr
.Lend:
    ret

    .section .data.rel.ro, "aw"
    .balign 8
    .globl ibs_sled
    .hidden ibs_sled
ibs_sled:
    .quad .Lfirst, .Lend, 3
