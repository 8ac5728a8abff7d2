#include "tests/support/special_loops.h"

#include "arch/aarch64/state.h"

#define ID_AA64ISAR0_ATOMIC(id) field(id, 23, 20)
#define ID_AA64PFR0_FP(id) field(id, 19, 16)
#define FP_NOT_IMPLEMENTED 0xf
#define CPACR_EL12 S3_5_C1_C0_2
#define CPACR_FPEN (BIT(20) | BIT(21))
#define CPTR_EL2_TFP BIT(10)

void special_nop(uint64_t iterations);
void special_locked(uint64_t iterations);
void special_exclusives(uint64_t iterations);
void special_floating_point(uint64_t iterations);

static const char *need_atomics(void)
{
    return ID_AA64ISAR0_ATOMIC(sysreg_read(ID_AA64ISAR0_EL1)) ? NULL : "the core lacks FEAT_LSE";
}

static void restore_cpacr(void *value)
{
    el1_write(CPACR, (uintptr_t)value);
}

static const char *open_floating_point(void)
{
    uint64_t cpacr = el1_read(CPACR);

    if (ID_AA64PFR0_FP(sysreg_read(ID_AA64PFR0_EL1)) == FP_NOT_IMPLEMENTED)
        return "the core has none";
    /* With VHE, CPTR_EL2 has the layout of CPACR_EL1. */
    if (cpu_level() == LEVEL_HYP &&
        (vhe_is_on() ? !(sysreg_read(CPTR_EL2) & BIT(20)) : sysreg_read(CPTR_EL2) & CPTR_EL2_TFP))
        return "firmware left it trapped to EL2";
    if (~cpacr & CPACR_FPEN) {
        case_defer(restore_cpacr, (void *)cpacr);
        el1_write(CPACR, cpacr | CPACR_FPEN);
    }
    return NULL;
}

const struct special_loop special_loops[] = {
    {"nop", "NOPs", special_nop, .per_iteration = {3, 1, 1}},
    {"locked", "atomic instructions", special_locked, .per_iteration = {3, 1, 1},
     .prepare = need_atomics},
    {"exclusives", "exclusives", special_exclusives, .per_iteration = {5, 2, 2}},
    {"floating_point", "floating point", special_floating_point, .per_iteration = {4, 1, 1},
     .prepare = open_floating_point},
    {"page_faults", "page faults", visit_by_page_faults, .per_iteration = {2, 1, 0},
     .exceptions = 1, .enters_user_mode = true},
    {"system_calls", "system calls", visit_by_system_calls, .per_iteration = {3, 2, 0},
     .exceptions = 1, .enters_user_mode = true},
    {.id = NULL},
};
