/* A struct sled that directly follows a write of PMBLIMITR_EL1. */
#include "arch/asm.inc"

FUNCTION spe_write_and_slide
    msr S3_0_C9_C10_0, x0
    isb
.Lfirst:
    .rept 2048
    add x1, x1, #1
    .endr
.Lend:
    ret

    .section .data.rel.ro, "aw"
    .balign 8
    .globl spe_sled
    .hidden spe_sled
spe_sled:
    .quad .Lfirst, .Lend, 4
