#include "arch/workloads/path.h"

void task_begin(struct task *task, const struct path *path)
{
    task->sp = (uintptr_t)(task->stack + ARRAY_SIZE(task->stack));
    task->pc = (uintptr_t)path->run;
}

void task_resume(struct task *task)
{
    struct work work = work_at(LEVEL_USER, task_entry, (uintptr_t)task);

    (level_run)(&work);
}
