/* A counter's number is part of the instruction that reads it, so each has its own routine. */
#include "arch/asm.inc"

FUNCTION reader_none
    mov x0, #0
    ret

/* Without the ISB the read may be made before earlier instructions have been counted. */
.macro READER register
    isb
    mrs x0, \register
    ret
    nop
.endm

FUNCTION readers_pmuv3
    .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30
    READER pmevcntr\n\()_el0
    .endr
    READER pmccntr_el0
    READER S3_3_C9_C4_0 /* PMICNTR_EL0 */

/* Apple's PMC0 to PMC9; there is none at CRm 8. */
#define APPLE_COUNTER_CRMS 0,1,2,3,4,5,6,7,9,10

FUNCTION readers_apple
    .irp n, APPLE_COUNTER_CRMS
    READER S3_2_C15_C\n\()_0
    .endr

FUNCTION apple_count_read
    adr x9, readers_apple
    add x9, x9, w0, uxtw #4
    br x9

FUNCTION apple_count_write
    adr x9, 1f
    add x9, x9, w0, uxtw #3
    br x9
1:
    .irp n, APPLE_COUNTER_CRMS
    msr S3_2_C15_C\n\()_0, x1
    b 2f
    .endr
2:  isb
    ret
