/* For instruction sets that have no branch recorder. */
#include "arch/workloads/path.h"

const struct path *path_get(enum path_name name)
{
    (void)name;
    return NULL;
}

void path_run(const struct path *path, const struct toggle *toggle)
{
    path->run(toggle);
}

void task_entry(uint64_t task)
{
    (void)task;
    __builtin_trap();
}
