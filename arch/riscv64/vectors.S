/* The trap vector, and moving between stacks and modes. U-mode runs on S-mode's stack. */
#include "arch/asm.inc"
#include "arch/cpu.h"
#include "arch/riscv64/state.h"

.macro OTHERS operation
    .irp n, 5,6,7,8,9,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
    \operation x\n, 8 * \n(sp)
    .endr
.endm

/* The trap's own state is saved ahead of reading the counter, since that can trap in turn. */
FUNCTION trap_vector
    addi sp, sp, -FRAME_SIZE
    sd ra, 8(sp)
    sd a0, 80(sp)
    csrr a0, sepc
    sd a0, FRAME_PC(sp)
    csrr a0, sstatus
    sd a0, FRAME_STATUS(sp)
    csrr a0, scause
    sd a0, FRAME_CAUSE(sp)
    bgez a0, 1f
    csrr a0, sscratch
    ld a0, CPU_ENTRY_READER(a0)
    jalr a0
    sd a0, FRAME_COUNTER(sp)
1:  OTHERS sd
    mv a0, sp
    call trap_handle
    ld a0, FRAME_PC(sp)
    csrw sepc, a0
    ld a0, FRAME_STATUS(sp)
    csrw sstatus, a0
    OTHERS ld
    ld ra, 8(sp)
    ld a0, 80(sp)
    addi sp, sp, FRAME_SIZE
    sret

FUNCTION user_enter
    ld a1, 8(a0)
    ld a0, 16(a0)
    sret

FUNCTION user_start
    jalr a1
    ecall
