/*
 * The table `mixes` and its code. An instruction set defines ENTER, LEAVE, CLOSE_LOOP and a DO_
 * macro for each kind, in which `IS kind, instruction` counts what it emits.
 */
#define KINDS alu, taken, not_taken, jump, indirect_jump, call, indirect_call, return, load, \
    store, multiply, divide

.macro IS kind, instruction:vararg
    \instruction
    .set .Lcount_\kind, .Lcount_\kind + 1
.endm

.macro MIX_BEGIN name
    .text
    .balign 64
.Lrun_\name:
    ENTER
    .irp kind, KINDS
    .set .Lcount_\kind, 0
    .endr
.Lloop_\name:
.endm

.macro MIX_END name
    CLOSE_LOOP .Lloop_\name
    LEAVE
    .section .rodata.str.mixes, "a"
.Lname_\name:
    .asciz "\name"
    .section .data.rel.ro.mixes, "aw"
    .quad .Lrun_\name, .Lname_\name
    .irp kind, KINDS
    .long .Lcount_\kind
    .endr
.endm

.macro MIX_OF name
    MIX_BEGIN \name
    .rept 8
    DO_\name
    .endr
    MIX_END \name
.endm

    .section .data.rel.ro.mixes, "aw"
    .balign 8
    .globl mixes
    .hidden mixes
mixes:
    .irp each, KINDS
    MIX_OF \each
    .endr

    MIX_BEGIN loop
    MIX_END loop

    MIX_BEGIN mixed
    .irp each, KINDS
    DO_\each
    .endr
    MIX_END mixed

    .bss
    .balign 64
.Lscratch:
    .zero 64
