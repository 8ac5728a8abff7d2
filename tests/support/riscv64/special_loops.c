#include "tests/support/special_loops.h"

void special_nop(uint64_t iterations);
void special_locked(uint64_t iterations);
void special_exclusives(uint64_t iterations);

const struct special_loop special_loops[] = {
    {"nop", "NOPs", special_nop, .per_iteration = {3, 1, 1}},
    {"locked", "atomic instructions", special_locked, .per_iteration = {3, 1, 1}},
    {"exclusives", "LR and SC", special_exclusives, .per_iteration = {5, 2, 2}},
    /* ECALL does not retire. */
    {"system_calls", "system calls", visit_by_system_calls, .per_iteration = {2, 2, 0},
     .exceptions = 1, .enters_user_mode = true},
    {.id = NULL},
};
