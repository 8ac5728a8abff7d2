/*
 * The header of a Linux Image, and its entry: EL2 or EL1, the MMU off, and the device tree's
 * address in X0. See Linux's Documentation/arch/arm64/booting.rst.
 */
#include "arch/asm.inc"

#define FLAGS_4K_PAGES_ANYWHERE 0xa
#define CURRENT_EL2 8
#define HCR_EL2_RW 0x80000000
#define HCR_EL2_E2H_BIT 34
#define ID_AA64MMFR4_EL1_ENCODING S3_0_C0_C7_4
#define MMFR4_E2H0_SIGN_BIT 27
#define CPACR_FPEN (3 << 20)
#define CPTR_EL2_RES1 0x33ff
#define SMALLEST_CACHE_LINE 16

.macro ADDRESS register, symbol
    adrp \register, \symbol
    add \register, \register, :lo12:\symbol
.endm

    .section .header, "ax"
header:
    b image_entry
    .long 0
    .quad 0, image_end - header, FLAGS_4K_PAGES_ANYWHERE, 0, 0, 0
    .ascii "ARM\x64"
    .long 0

FUNCTION image_entry
    msr daifset, #15
    msr spsel, #1
    mov x19, x0

    /* The compiler's library uses vector registers. */
    mov x1, #CPACR_FPEN
    mrs x0, CurrentEL
    cmp x0, #CURRENT_EL2
    b.eq 1f
    msr cpacr_el1, x1
    b 3f
    /* Where E2H is RES1 it may still read as what was written, as it does under KVM. */
1:  mrs x0, ID_AA64MMFR4_EL1_ENCODING
    ubfx x0, x0, #MMFR4_E2H0_SIGN_BIT, #1
    lsl x0, x0, #HCR_EL2_E2H_BIT
    orr x0, x0, #HCR_EL2_RW
    msr hcr_el2, x0
    msr cntvoff_el2, xzr
    isb
    /* Some CPUs keep E2H set, and CPTR_EL2 then has CPACR_EL1's layout. */
    mrs x0, hcr_el2
    tbnz x0, #HCR_EL2_E2H_BIT, 2f
    msr cpacr_el1, x1
    mov x1, #CPTR_EL2_RES1
2:  msr cptr_el2, x1
3:  isb

    /* Stale lines would hide what is written before the caches are on. */
    ADDRESS x0, image_base
    ADDRESS x1, image_end
5:  dc civac, x0
    add x0, x0, #SMALLEST_CACHE_LINE
    cmp x0, x1
    b.lo 5b
    dsb sy

    ADDRESS x0, data_end
4:  stp xzr, xzr, [x0], #16
    cmp x0, x1
    b.lo 4b
    ADDRESS x0, stack_top
    mov sp, x0
    bl image_relocate
    mov x0, x19
    bl direct_main

    .bss
    .balign 16
    .skip 256 * 1024
stack_top:
