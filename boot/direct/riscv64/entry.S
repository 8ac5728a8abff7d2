/*
 * The header of a Linux Image, and its entry: S-mode, translation off, the hart's id in a0 and the
 * device tree's address in a1. See Linux's Documentation/arch/riscv/boot-image-header.rst.
 */
#include "arch/asm.inc"

#define LOAD_OFFSET 0x200000
#define HEADER_VERSION 2

    .section .header, "ax"
header:
    j image_entry
    .org header + 8
    .quad LOAD_OFFSET, image_end - header, 0
    .long HEADER_VERSION, 0
    .quad 0
    .ascii "RISCV\0\0\0RSC\x05"
    .long 0

FUNCTION image_entry
    csrw sie, zero
    /* An SBI without the HSM extension sends every hart here. The first goes on. */
    lla t0, harts_arrived
    li t1, 1
    amoadd.w t1, t1, (t0)
    beqz t1, 2f
1:  wfi
    j 1b

2:  lla t0, data_end
    lla t1, image_end
3:  sd zero, (t0)
    addi t0, t0, 8
    bltu t0, t1, 3b
    lla t0, boot_hart_id
    sd a0, (t0)
    lla sp, stack_top
    mv s0, a1
    call image_relocate
    mv a0, s0
    call direct_main

    .data
    .balign 4
harts_arrived:
    .long 0

    .bss
    .balign 16
    .skip 256 * 1024
stack_top:
