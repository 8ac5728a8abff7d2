/* Exception vectors, and moving between levels and page tables. */
#include "arch/aarch64/state.h"
#include "arch/asm.inc"
#include "arch/cpu.h"

/* For an interrupt, seven instructions come ahead of the one that reads the counter. */
.macro VECTOR el, kind
    .balign 128
    sub sp, sp, #FRAME_SIZE
    stp x0, x1, [sp]
    str x30, [sp, #FRAME_LR]
    .if \kind == TRAP_IRQ || \kind == TRAP_FIQ
    mrs x0, tpidr_el0
    ldr x0, [x0, #CPU_ENTRY_READER]
    blr x0
    str x0, [sp, #FRAME_COUNTER]
    .endif
    mov x1, #\kind
    b trap_\el
.endm

.macro PAIRS operation
    \operation x2, x3, [sp, #16]
    \operation x4, x5, [sp, #32]
    \operation x6, x7, [sp, #48]
    \operation x8, x9, [sp, #64]
    \operation x10, x11, [sp, #80]
    \operation x12, x13, [sp, #96]
    \operation x14, x15, [sp, #112]
    \operation x16, x17, [sp, #128]
    \operation x18, x19, [sp, #144]
    \operation x20, x21, [sp, #160]
    \operation x22, x23, [sp, #176]
    \operation x24, x25, [sp, #192]
    \operation x26, x27, [sp, #208]
    \operation x28, x29, [sp, #224]
.endm

.macro LEVEL el, invalidate
    .text
    .balign 2048
FUNCTION vectors_\el
    .rept 4
    VECTOR \el, TRAP_SYNC
    VECTOR \el, TRAP_IRQ
    VECTOR \el, TRAP_FIQ
    VECTOR \el, TRAP_SERROR
    .endr

trap_\el:
    PAIRS stp
    mrs x2, elr_\el
    mrs x3, spsr_\el
    stp x2, x3, [sp, #FRAME_PC]
    mov x0, sp
    bl trap_handle
    ldp x2, x3, [sp, #FRAME_PC]
    msr elr_\el, x2
    msr spsr_\el, x3
    PAIRS ldp
    ldp x0, x1, [sp]
    ldr x30, [sp, #FRAME_LR]
    add sp, sp, #FRAME_SIZE
    eret

/*
 * The table format may change, so the MMU is off in between. Meanwhile instructions come from
 * memory, hence the cleaning, and no data is touched.
 */
FUNCTION mmu_switch_\el
    ldp x1, x2, [x0]
    ldp x3, x4, [x0, #16]
    adr x5, 2f
    adr x6, 3f
1:  dc cvac, x5
    add x5, x5, #16
    cmp x5, x6
    b.ls 1b
    dsb sy
    mrs x5, sctlr_\el
    bic x5, x5, #1
    .balign 16
2:  msr sctlr_\el, x5
    isb
    msr mair_\el, x1
    msr tcr_\el, x2
    msr ttbr0_\el, x3
    isb
    tlbi \invalidate
    dsb nsh
    isb
    msr sctlr_\el, x4
    isb
    .balign 16
3:  ret
.endm

LEVEL el1, vmalle1
LEVEL el2, alle2

/* EL1's vectors when the image runs at EL2. */
    .balign 2048
FUNCTION vectors_forwarding
    .rept 16
    .balign 128
    hvc #0
    .endr
FUNCTION vectors_forwarding_end

FUNCTION lower_enter
    ldp x1, x0, [x0, #8]
    eret

FUNCTION lower_start
    blr x1
    svc #0
