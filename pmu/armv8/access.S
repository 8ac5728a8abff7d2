/* Direct access to a counter's registers by number, through tables of one routine each. */
#include "arch/asm.inc"

#define EVENT_COUNTERS 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30

.macro DISPATCH table, shift
    add x9, \table, w0, uxtw #\shift
    br x9
.endm

.macro WRITE register, number, suffix
    msr \register\number\suffix, x1
    isb
    ret
    .balign 16
.endm

.macro WRITERS name, indexed, cycle, instruction
FUNCTION \name
    adr x9, 1f
    DISPATCH x9, 4
    .balign 16
1:
    .irp n, EVENT_COUNTERS
    WRITE \indexed, \n, _el0
    .endr
    WRITE \cycle
    WRITE \instruction
.endm

WRITERS armv8_type_write, pmevtyper, pmccfiltr_el0, S3_3_C9_C6_0
WRITERS armv8_count_write, pmevcntr, pmccntr_el0, S3_3_C9_C4_0

FUNCTION armv8_count_read
    adrp x9, readers_pmuv3
    add x9, x9, :lo12:readers_pmuv3
    DISPATCH x9, 4

FUNCTION armv8_type_read
    adr x9, 1f
    DISPATCH x9, 3
1:
    .irp n, EVENT_COUNTERS
    mrs x0, pmevtyper\n\()_el0
    ret
    .endr
    mrs x0, pmccfiltr_el0
    ret
    mrs x0, S3_3_C9_C6_0
    ret
