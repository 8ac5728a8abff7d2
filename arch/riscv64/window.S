#include "arch/asm.inc"
#include "arch/window.h"

.macro GATE gate, offset, jump
    ld t1, \offset(\gate)
    ld a1, GATE_COUNTERS(\gate)
    ld a0, GATE_PMU(\gate)
    \jump t1
.endm

FUNCTION gate_open
    GATE a0, GATE_OPEN, jr

FUNCTION gate_close
    GATE a0, GATE_CLOSE, jr

FUNCTION window_run
    addi sp, sp, -32
    sd ra, (sp)
    sd a0, 8(sp)
    sd a1, 16(sp)
    GATE a0, GATE_OPEN, jalr
    ld a0, 16(sp)
    ld a1, WORK_RUN_AT_LEVEL(a0)
    jalr a1
    ld a0, 8(sp)
    ld ra, (sp)
    addi sp, sp, 32
    GATE a0, GATE_CLOSE, jr

FUNCTION interrupt_read_and_unmask
    mv t1, ra
    mv t2, a0
    jalr t2
    sd a0, (a1)
    nop
    jalr t2
    sd a0, 8(a1)
    jalr t2
    sd a0, 16(a1)
    j 1f
1:  csrsi sstatus, 2
    csrci sstatus, 2
    mv ra, t1
    ret

FUNCTION workload_launch
    mv t1, ra
    mv t2, a0
    ld t3, (t2)
    ld t4, 8(t2)
    ld t5, 16(t2)
    jalr t3
    sd a0, 24(t2)
    mv a0, t4
    mv ra, t1
    jr t5

FUNCTION reader_none
    li a0, 0
    ret

/* A counter's number is part of the instruction that reads it, so each has its own routine. */
FUNCTION readers_hpm
    .option push
    .option norvc
    .set .Lcsr, 0xc00
    .rept 32
    csrr a0, .Lcsr
    ret
    .set .Lcsr, .Lcsr + 1
    .endr
    .option pop

    .section .rodata
    .balign 4
    .globl workload_lead_in
workload_lead_in:
    .long 6, 2

    .globl interrupt_entry_branches
interrupt_entry_branches:
    .long 2
