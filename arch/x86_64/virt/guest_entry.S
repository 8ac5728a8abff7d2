/* Swapping the general registers around a VM entry. The rest of the state is the hardware's job. */
#include "arch/asm.inc"
#include "arch/x86_64/virtualisation.h"

.macro SAVE_HOST
    .irp register, rbx, rbp, r12, r13, r14, r15, rdi
    push %\register
    .endr
.endm

/* MOV only, which keeps the flags. RAX is the caller's business. */
.macro LOAD_GUEST
    mov GUEST_RCX(%rdi), %rcx
    mov GUEST_RDX(%rdi), %rdx
    mov GUEST_RBX(%rdi), %rbx
    mov GUEST_RBP(%rdi), %rbp
    mov GUEST_RSI(%rdi), %rsi
    .irp n, 8, 9, 10, 11, 12, 13, 14, 15
    mov GUEST_R8 + 8 * (\n - 8)(%rdi), %r\n
    .endr
    mov GUEST_RDI(%rdi), %rdi
.endm

/* Leaves the struct guest in RDI. */
.macro SAVE_GUEST
    push %rdi
    mov 8(%rsp), %rdi
    popq GUEST_RDI(%rdi)
    mov %rcx, GUEST_RCX(%rdi)
    mov %rdx, GUEST_RDX(%rdi)
    mov %rbx, GUEST_RBX(%rdi)
    mov %rbp, GUEST_RBP(%rdi)
    mov %rsi, GUEST_RSI(%rdi)
    .irp n, 8, 9, 10, 11, 12, 13, 14, 15
    mov %r\n, GUEST_R8 + 8 * (\n - 8)(%rdi)
    .endr
.endm

.macro RETURN_TO_HOST
    .irp register, rdi, r15, r14, r13, r12, rbp, rbx
    pop %\register
    .endr
    ret
.endm

FUNCTION svm_enter
    SAVE_HOST
    mov %rsi, %rax
    LOAD_GUEST
    vmrun
    SAVE_GUEST
    RETURN_TO_HOST

FUNCTION vmx_enter
    SAVE_HOST
    mov $VMCS_HOST_RSP, %eax
    vmwrite %rsp, %rax
    lea .Lvm_exit(%rip), %rdx
    mov $VMCS_HOST_RIP, %eax
    vmwrite %rdx, %rax
    test %sil, %sil
    mov GUEST_RAX(%rdi), %rax
    LOAD_GUEST
    jnz 1f
    vmlaunch
    jmp 2f
1:  vmresume
2:  xor %eax, %eax
    RETURN_TO_HOST
.Lvm_exit:
    SAVE_GUEST
    mov %rax, GUEST_RAX(%rdi)
    mov $1, %eax
    RETURN_TO_HOST

FUNCTION svm_guest_start
    call *%rax
    vmmcall

FUNCTION vmx_guest_start
    call *%rax
    vmcall
FUNCTION guest_code_end
