/* What the x86 cases share. */
#pragma once

#include "pmu/x86/counters.h"
#include "tests/support/observe.h"
#include "tests/support/vendor_events.h"

/* A direct and an indirect call, their returns, two jumps, and JZ, LOOP twice and JNZ. */
void loop_of_branches(uint64_t iterations);

enum {
    BRANCH_LOOP_INSTRUCTIONS = 15,
    BRANCH_LOOP_BRANCHES = 10,
    BRANCH_LOOP_CALLS = 2,
    BRANCH_LOOP_CONDITIONAL = 4,
    BRANCH_LOOP_NOT_TAKEN = 2,
};

/* Two CPUIDs with a branch between them, and an RDMSR: what a hypervisor has to emulate. */
void loop_of_exits(uint64_t iterations);

enum {
    EXIT_LOOP_INSTRUCTIONS = 22,
    EXIT_LOOP_BRANCHES = 8,
    EXIT_LOOP_EXITS = 3,
};

/* This core's events for kinds of branch in loop_of_branches(), which CPUID does not list. */
struct branch_events {
    struct exercise conditional;
    struct exercise others[5]; /* up to the first without a name */
};

/* Skips the case on a core whose codes are not known here. */
struct branch_events need_branch_events(struct pmu *pmu, uint32_t counter);

/* Each fails unless the access raises #GP, and says what happened instead. */
void expect_read_to_fault(uint32_t msr, const char *name);
void expect_write_to_fault(uint32_t msr, uint64_t value, const char *name);
void expect_rdpmc_to_fault(uint32_t index, const char *why);

/* Fails unless each write to the MSR adds just its own overflow flag. */
void expect_flags_to_be_set_by(struct pmu *pmu, uint32_t msr, const char *name);
