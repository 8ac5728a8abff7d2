#include "arch/workloads/path.h"

#include "arch/fault.h"
#include "arch/riscv64/state.h"

extern const uint8_t path_vector[];

const struct path *path_get(enum path_name name)
{
    return path_table[name];
}

/* As in level_run(), U-mode needs translation off, and only sie masks its interrupts. */
static void run_with_own_vector(const struct path *path, const struct toggle *toggle)
{
    uint64_t enabled = csr_read(sie);
    enum guard_outcome outcome;
    struct fault crash;

    csr_write(sie, 0);
    csr_write(stvec, path_vector);
    csr_write(satp, 0);
    outcome = guard_call((void (*)(void *))path->run, (void *)toggle, &crash);
    csr_write(satp, cpu_current()->state->satp);
    csr_write(stvec, trap_vector);
    csr_write(sie, enabled);
    if (outcome == GUARD_CRASHED)
        fault_crash(&crash);
}

void path_run(const struct path *path, const struct toggle *toggle)
{
    if (path == path_get(PATH_ALL_TYPES))
        run_with_own_vector(path, toggle);
    else
        path->run(toggle);
}
