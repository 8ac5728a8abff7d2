#include "arch/asm.inc"
#include "arch/window.h"
#include "arch/x86_64/state.h"

/* Writes the value at `offset` in each of the gate's entries. WRMSR serialises. */
.macro GATE gate, offset
    mov GATE_COUNT(\gate), %r8
    lea GATE_WRITES(\gate), %r9
    jmp 2f
1:  mov TOGGLE_NUMBER(%r9), %ecx
    mov \offset(%r9), %eax
    mov \offset + 4(%r9), %edx
    wrmsr
    add $TOGGLE_SIZE, %r9
2:  dec %r8
    jns 1b
.endm

FUNCTION gate_open
    GATE %rdi, TOGGLE_OPEN
    ret

FUNCTION gate_close
    GATE %rdi, TOGGLE_CLOSE
    ret

FUNCTION window_run
    push %rbx
    mov %rdi, %rbx
    mov %rsi, %rdi
    GATE %rbx, TOGGLE_OPEN
    call *WORK_RUN_AT_LEVEL(%rdi)
    GATE %rbx, TOGGLE_CLOSE
    pop %rbx
    ret

.macro READING index
    lfence
    rdpmc
    mov %eax, 8 * \index(%rsi)
    mov %edx, 8 * \index + 4(%rsi)
.endm

/* An interrupt waits for the instruction that follows STI. */
FUNCTION interrupt_read_and_unmask
    mov %edi, %ecx
    READING 0
    nop
    READING 1
    READING 2
    sti
    lfence
    cli
    ret

.macro RETURN_FRAME target
    mov %rsp, %rax
    push $KERNEL_SS
    push %rax
    pushfq
    push $KERNEL_CS
    lea \target(%rip), %rax
    push %rax
.endm

/* The NMI comes after the first IRET. The second has nothing pending, and so shows IRET's cost. */
FUNCTION nmi_read_and_unblock
    mov %edi, %ecx
    RETURN_FRAME nmi_unblocked
    READING 2
    lfence
    iretq
    .globl nmi_unblocked
    .hidden nmi_unblocked
nmi_unblocked:
    RETURN_FRAME 1f
    READING 0
    iretq
1:  READING 1
    ret

/* LFENCE on both sides, because RDPMC does not wait for retirement or hold later work back. */
FUNCTION workload_launch
    mov %rdi, %rsi
    mov (%rsi), %ecx
    mov 8(%rsi), %rdi
    lfence
    rdpmc
    lfence
    mov %eax, 24(%rsi)
    mov %edx, 28(%rsi)
    jmp *16(%rsi)

    .section .rodata
    .balign 4
    .globl workload_lead_in
workload_lead_in:
    .long 5, 1

    .globl interrupt_entry_branches
interrupt_entry_branches:
    .long 0
