/* Straight-line code whose every branch has a known source, target and type. */
#pragma once

/* The values of enum branch_type. */
#define PATH_CONDITIONAL 0
#define PATH_JUMP 1
#define PATH_INDIRECT_JUMP 2
#define PATH_CALL 3
#define PATH_INDIRECT_CALL 4
#define PATH_RETURN 5
#define PATH_EXCEPTION 6
#define PATH_EXCEPTION_RETURN 7

/* Beside the values of enum level: wherever the image runs. */
#define PATH_OWN_LEVEL 3

#ifndef __ASSEMBLER__

#include "arch/toggle.h"
#include "arch/window.h"

/* In the order of arch/workloads/paths.inc. */
enum path_name {
    PATH_ONE_OF_EACH, /* six paths, each of one branch: add PATH_CONDITIONAL to PATH_RETURN */
    PATH_MIXED = PATH_ONE_OF_EACH + PATH_RETURN + 1,
    PATH_NOT_TAKEN,
    PATH_LONG,   /* more branches than any recorder holds */
    PATH_NESTED, /* a calls b calls c, and both return */
    PATH_UNWINDING,
    PATH_TIMED,  /* four jumps, with a long delay ahead of the third */
    PATH_PAUSED, /* two branches, a pause of two, and two more */
    PATH_TASK_A, /* a calls b calls c, which yields; then both return */
    PATH_TASK_B,
    PATH_ALL_TYPES, /* down to user mode and back, with every type of branch */
};

/* A path starts and stops the recorder itself, with no branch of the harness in between. */
struct path {
    void (*run)(const struct toggle *toggle);
    const char *name;
    uint64_t count;
    struct path_branch {
        uint64_t source, target;
        uint16_t type, source_level, target_level, unused;
    } branches[]; /* those taken while it records, in order */
};

const struct path *path_get(enum path_name name);

/* With interrupts masked. */
void path_run(const struct path *path, const struct toggle *toggle);

/* A task leaves the recorder alone, and runs in user mode on a stack of its own. */
struct task {
    uint64_t sp, pc;
    uint64_t stack[14];
} __attribute__((aligned(16)));

void task_begin(struct task *task, const struct path *path);

/* Runs a task until it yields. */
void task_resume(struct task *task);

/* For the instruction sets. */
extern const struct path *const path_table[];
void task_entry(uint64_t task);

#endif
