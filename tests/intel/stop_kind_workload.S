/* Branches of three kinds, of which the table counts only the indirect jump. */
#include "arch/workloads/workload.inc"

WORKLOAD one_indirect_jump
LOOP one_indirect_jump
    STEP lea 1f(%rip), %rax
    BRANCH jmp *%rax
1:  STEP jmp 1f
    int3
1:  STEP dec %rdi
    STEP jnz .Lloop_one_indirect_jump
END one_indirect_jump
