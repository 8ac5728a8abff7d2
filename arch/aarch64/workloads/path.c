#include "arch/workloads/path.h"

#include "arch/aarch64/state.h"
#include "arch/fault.h"

extern const uint8_t path_vectors_el1[], path_vectors_el2[], path_vectors_forwarding[];

const struct path *path_get(enum path_name name)
{
    return path_table[name + (name == PATH_ALL_TYPES && cpu_level() == LEVEL_HYP)];
}

static void run_with_own_vectors(const struct path *path, const struct toggle *toggle)
{
    bool at_el2 = cpu_level() == LEVEL_HYP;
    uint64_t el1 = el1_read(VBAR);
    uint64_t own = own_read(VBAR);
    enum guard_outcome outcome;
    struct fault crash;

    el1_write(VBAR, at_el2 ? path_vectors_forwarding : path_vectors_el1);
    own_write(VBAR, at_el2 ? path_vectors_el2 : path_vectors_el1);
    outcome = guard_call((void (*)(void *))path->run, (void *)toggle, &crash);
    el1_write(VBAR, el1);
    own_write(VBAR, own);
    if (outcome == GUARD_CRASHED)
        fault_crash(&crash);
}

void path_run(const struct path *path, const struct toggle *toggle)
{
    if (path == path_get(PATH_ALL_TYPES))
        run_with_own_vectors(path, toggle);
    else
        path->run(toggle);
}
