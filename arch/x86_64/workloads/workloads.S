/* RDI is the loop register. A loop needs no set-up, since workload_launch jumps straight in. */
#include "arch/workloads/workload.inc"

.macro CLOSE name
    STEP dec %rdi
    BRANCH jnz .Lloop_\name
    END \name
.endm

WORKLOAD plain
LOOP plain
    STEP add $1, %rax
    STEP xor %rax, %rdx
    STEP add $3, %rcx
CLOSE plain

/* The loop register is never zero inside the loop, so JZ falls through and JNZ is taken. */
WORKLOAD branchy
LOOP branchy
    STEP test %rdi, %rdi
    BRANCH jz 1f
1:  BRANCH jnz 1f
    int3
1:  BRANCH jmp 1f
    int3
1:  BRANCH jz 1f
1:
CLOSE branchy

WORKLOAD divide
LOOP divide
    STEP mov $0x7654321, %edx
    STEP mov $0x7fffffff, %ecx
    STEP div %rcx
CLOSE divide

/* Each address depends on the last load, so the misses cannot overlap. */
WORKLOAD cachemiss
LOOP cachemiss
    STEP imul $0x41c64e6d, %r10, %r10
    STEP lea 12345(%r10, %rdi), %r10
    STEP mov %r10, %rax
    STEP shr $8, %rax
    STEP and workload_arena + 8(%rip), %rax
    STEP add workload_arena(%rip), %rax
    STEP movzbl (%rax), %eax
    STEP add %rax, %r10
CLOSE cachemiss

/* Fences rather than CPUID, which would measure a hypervisor's exit instead. */
WORKLOAD serialising
LOOP serialising
    STEP mfence
    STEP add $1, %rax
    STEP lfence
CLOSE serialising

/* The return lies outside the loop, which an interrupt may end only while the stack is level. */
WORKLOAD returns
LOOP returns
    BRANCH call .Lreturn
    .set .Linstructions, .Linstructions + 1
    .set .Lbranches, .Lbranches + 1
CLOSE returns
.Lreturn:
    ret

WORKLOAD operations
LOOP operations
    STEP lea workload_scratch(%rip), %rsi
    STEP mov (%rsi), %rax
    STEP add $1, %rax
    STEP mov %rax, 8(%rsi)
    STEP test %rdi, %rdi
    BRANCH jz 1f
    BRANCH jmp 2f
1:  int3
2:
CLOSE operations

/* An interrupt waits for the instruction that follows STI. */
WORKLOAD masked
LOOP masked
    STEP cli
    .rept 200
    STEP add $1, %rax
    .endr
    STEP sti
    STEP nop
CLOSE masked
