/* What a core can tell its counters about an instruction. An event is a set of these. */
#pragma once

enum signal {
    SIG_INSTRUCTION = 1 << 0,
    SIG_CYCLE = 1 << 1,
    SIG_COND_TAKEN = 1 << 2,
    SIG_COND_NOT_TAKEN = 1 << 3,
    SIG_REL_JUMP = 1 << 4,
    SIG_IND_JUMP = 1 << 5,
    SIG_REL_CALL = 1 << 6,
    SIG_IND_CALL = 1 << 7,
    SIG_RETURN = 1 << 8,
    SIG_FAR = 1 << 9,
    SIG_MISPREDICT = 1 << 10,
    SIG_LBR_INSERT = 1 << 11,
    SIG_LOAD = 1 << 12,
    SIG_STORE = 1 << 13,
    SIG_CACHE_REFERENCE = 1 << 14,
    SIG_CACHE_MISS = 1 << 15,
    SIG_CACHE_FLUSH = 1 << 16,
    SIG_MULTIPLY = 1 << 17,
    SIG_DIVIDE = 1 << 18,
    SIG_NOP = 1 << 19,
    SIG_LOCKED = 1 << 20,
    SIG_CPUID = 1 << 21,
    SIG_INTERRUPT = 1 << 22, /* an external interrupt or NMI was taken */
    SIG_SMI = 1 << 23,
    SIG_HYPERVISOR_TRAP = 1 << 24, /* CPUID, MSR and port accesses, which a hypervisor emulates */
    SIG_MODE_CHANGE = 1 << 25,     /* may change the privilege level or enter a guest */
    SIG_FENCE = 1 << 26,           /* waits for all that is ahead of it to retire */

    SIG_COND = SIG_COND_TAKEN | SIG_COND_NOT_TAKEN,
    SIG_CALL = SIG_REL_CALL | SIG_IND_CALL,
    SIG_INDIRECT = SIG_IND_JUMP | SIG_IND_CALL,
    SIG_UNCONDITIONAL = SIG_REL_JUMP | SIG_IND_JUMP | SIG_CALL | SIG_RETURN,
    SIG_NEAR_TAKEN = SIG_COND_TAKEN | SIG_UNCONDITIONAL,
    SIG_TAKEN = SIG_NEAR_TAKEN | SIG_FAR,
    SIG_BRANCH = SIG_TAKEN | SIG_COND_NOT_TAKEN,
    SIG_EVERY_INSTRUCTION = SIG_INSTRUCTION | SIG_CYCLE,
};
