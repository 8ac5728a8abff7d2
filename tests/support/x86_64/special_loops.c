#include "tests/support/special_loops.h"

#include "arch/x86_64/registers.h"

#define CR0_EM BIT(2)
#define CR0_TS BIT(3)

void special_nop(uint64_t iterations);
void special_locked(uint64_t iterations);
void special_string(uint64_t iterations);
void special_floating_point(uint64_t iterations);
void special_cpuid(uint64_t iterations);

static const char *prepare_x87(void)
{
    if (cr0_read() & (CR0_EM | CR0_TS))
        return "firmware left the x87 unit off";
    /* That masks its exceptions, as UEFI does. */
    if (!machine.borrowed)
        __asm__ volatile("fninit");
    return NULL;
}

const struct special_loop special_loops[] = {
    {"nop", "NOPs", special_nop, .per_iteration = {3, 1, 1}},
    {"locked", "locked instructions", special_locked, .per_iteration = {3, 1, 1}},
    {"string", "string instructions", special_string, .per_iteration = {6, 1, 1}},
    {"floating_point", "floating point", special_floating_point, .per_iteration = {5, 1, 1},
     .prepare = prepare_x87},
    {"cpuid", "CPUID, which exits", special_cpuid, .per_iteration = {6, 1, 1}},
    {"page_faults", "page faults", visit_by_page_faults, .per_iteration = {1, 1, 0},
     .exceptions = 1, .enters_user_mode = true},
    {"system_calls", "system calls", visit_by_system_calls, .per_iteration = {3, 2, 0},
     .exceptions = 1, .enters_user_mode = true},
    {.id = NULL},
};
