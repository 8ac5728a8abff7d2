/* For each bank of System registers, 128 routines that read one and 128 that write it. */
#include "arch/asm.inc"
#include "lib/script/sysreg_banks.h"

#define MRS_X0 0xd5200000
#define MSR_X0 0xd5000000

.macro ROUTINES opcode, bank
    .set .Lregister, 0
    .rept 128
    .inst \opcode | ((\bank) << 12) | (.Lregister << 5)
    ret
    .set .Lregister, .Lregister + 1
    .endr
.endm

.macro BANKS first, rest:vararg
    ROUTINES MRS_X0, \first
    ROUTINES MSR_X0, \first
    .ifnb \rest
    BANKS \rest
    .endif
.endm

FUNCTION sysreg_routines
    BANKS SYSREG_BANKS
