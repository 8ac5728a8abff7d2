#include "model/arm/pmu/fine_grained_traps.h"

#include "model/arm/pmu/noise.h"

#define NO_TRAP 64

MODEL_DEFECT(alias_untrapped, "arm-fgt-misses-alias", "arm-brbe",
             "The fine-grained traps of PMEVCNTR<n>_EL0 leave out PMXEVCNTR_EL0");

static const struct {
    uint16_t name;
    enum fgt_register kept_in;
} registers[] = {
    {SYSREG(3, 4, 3, 1, 4), FGT_HDFGRTR},  {SYSREG(3, 4, 3, 1, 5), FGT_HDFGWTR},
    {SYSREG(3, 4, 1, 1, 6), FGT_HFGITR},   {SYSREG(3, 4, 3, 1, 0), FGT_HDFGRTR2},
    {SYSREG(3, 4, 3, 1, 1), FGT_HDFGWTR2}, {SYSREG(3, 4, 3, 1, 2), FGT_OTHERS},
    {SYSREG(3, 4, 3, 1, 3), FGT_OTHERS},   {SYSREG(3, 4, 3, 1, 7), FGT_OTHERS},
};

/* A read's bit is in `first`, and a write's in the register after it. The first match holds. */
static const struct trap {
    uint16_t from, to;
    enum fgt_register first;
    uint8_t read_bit, write_bit;
    bool traps_when_clear;
} traps[] = {
    {SYSREG(3, 3, 14, 15, 7), SYSREG(3, 3, 14, 15, 7), FGT_HDFGRTR, 14, 14, false}, /* PMCCFILTR */
    {SYSREG(3, 3, 14, 8, 0), SYSREG(3, 3, 14, 11, 6), FGT_HDFGRTR, 12, 12, false},  /* PMEVCNTRn */
    {SYSREG(3, 3, 14, 12, 0), SYSREG(3, 3, 14, 15, 6), FGT_HDFGRTR, 13, 13, false}, /* PMEVTYPERn */
    {SYSREG(3, 3, 9, 13, 2), SYSREG(3, 3, 9, 13, 2), FGT_HDFGRTR, 12, 12, false},   /* PMXEVCNTR */
    {SYSREG(3, 3, 9, 13, 1), SYSREG(3, 3, 9, 13, 1), FGT_HDFGRTR, 13, 13, false},   /* PMXEVTYPER */
    {SYSREG(3, 3, 9, 13, 0), SYSREG(3, 3, 9, 13, 0), FGT_HDFGRTR, 15, 15, false},   /* PMCCNTR */
    {SYSREG(3, 3, 9, 12, 1), SYSREG(3, 3, 9, 12, 2), FGT_HDFGRTR, 16, 16, false},   /* PMCNTEN */
    {SYSREG(3, 0, 9, 14, 1), SYSREG(3, 0, 9, 14, 2), FGT_HDFGRTR, 17, 17, false},   /* PMINTEN */
    {SYSREG(3, 3, 9, 12, 3), SYSREG(3, 3, 9, 12, 3), FGT_HDFGRTR, 18, 18, false},   /* PMOVSCLR */
    {SYSREG(3, 3, 9, 14, 3), SYSREG(3, 3, 9, 14, 3), FGT_HDFGRTR, 18, 18, false},   /* PMOVSSET */
    {SYSREG(3, 3, 9, 12, 5), SYSREG(3, 3, 9, 12, 5), FGT_HDFGRTR, 19, 19, false},   /* PMSELR */
    {SYSREG(3, 3, 9, 12, 4), SYSREG(3, 3, 9, 12, 4), FGT_HDFGRTR, NO_TRAP, 20, false}, /* PMSWINC */
    {SYSREG(3, 3, 9, 12, 0), SYSREG(3, 3, 9, 12, 0), FGT_HDFGRTR, NO_TRAP, 21, false}, /* PMCR */
    {SYSREG(3, 0, 9, 14, 6), SYSREG(3, 0, 9, 14, 6), FGT_HDFGRTR, 22, NO_TRAP, false}, /* PMMIR */
    {SYSREG(3, 3, 9, 14, 0), SYSREG(3, 3, 9, 14, 0), FGT_HDFGRTR, 57, 57, false}, /* PMUSERENR */
    {SYSREG(3, 3, 9, 12, 6), SYSREG(3, 3, 9, 12, 7), FGT_HDFGRTR, 58, NO_TRAP, false}, /* PMCEID */
    {SYSREG(3, 0, 9, 9, 1), SYSREG(3, 0, 9, 9, 1), FGT_HDFGRTR, 62, 62, true},      /* PMSNEVFR */
    {SYSREG(2, 1, 9, 2, 0), SYSREG(2, 1, 9, 2, 0), FGT_HDFGRTR, 59, NO_TRAP, true}, /* BRBIDR */
    {SYSREG(2, 1, 9, 0, 0), SYSREG(2, 1, 9, 0, 1), FGT_HDFGRTR, 60, 60, true},      /* BRBCTL */
    {SYSREG(2, 1, 8, 0, 0), SYSREG(2, 1, 9, 1, 2), FGT_HDFGRTR, 61, 61, true},      /* BRBDATA */
    {SYSREG(1, 1, 7, 2, 5), SYSREG(1, 1, 7, 2, 5), FGT_HFGITR - 1, NO_TRAP, 55, true}, /* BRB INJ */
    {SYSREG(1, 1, 7, 2, 4), SYSREG(1, 1, 7, 2, 4), FGT_HFGITR - 1, NO_TRAP, 56,
     true},                                                                     /* BRB IALL */
    {SYSREG(3, 3, 9, 4, 0), SYSREG(3, 3, 9, 4, 0), FGT_HDFGRTR2, 2, 2, true},   /* PMICNTR */
    {SYSREG(3, 3, 9, 6, 0), SYSREG(3, 3, 9, 6, 0), FGT_HDFGRTR2, 3, 3, true},   /* PMICFILTR */
    {SYSREG(3, 0, 9, 14, 4), SYSREG(3, 0, 9, 14, 4), FGT_HDFGRTR2, 4, 4, true}, /* PMUACR */
    {SYSREG(3, 3, 9, 13, 4), SYSREG(3, 3, 9, 13, 4), FGT_HDFGRTR2, NO_TRAP, 21, true}, /* PMZR */
};

static bool has_first_set(const struct arm_cpu *cpu)
{
    return cpu->has_el2 && bit_field(cpu_read(REG_ID_AA64MMFR0_EL1), 59, 56);
}

bool fgt_has_second_set(const struct arm_cpu *cpu)
{
    return cpu->type->version >= PMU_V3P9 && has_first_set(cpu);
}

void fgt_reset(struct arm_cpu *cpu)
{
    for (unsigned i = 0; i < FGT_REGISTERS; i++)
        cpu->pmuv3.fine_grained_traps[i] = noise_unknown(cpu);
}

enum verdict fgt_apply(const struct arm_cpu *cpu, const struct access *access, enum verdict verdict)
{
    if (verdict != ACCESS_ALLOWED || !cpu->has_el2 || cpu->in_host)
        return verdict;
    if (alias_untrapped.active && access->name == SYSREG(3, 3, 9, 13, 2))
        return verdict;
    for (const struct trap *trap = traps; trap < traps + COUNT_OF(traps); trap++) {
        unsigned bit = access->is_read ? trap->read_bit : trap->write_bit;
        uint64_t value = cpu->pmuv3.fine_grained_traps[trap->first + !access->is_read];

        if (access->name < trap->from || access->name > trap->to)
            continue;
        if (bit != NO_TRAP && (value >> bit & 1) != trap->traps_when_clear && has_first_set(cpu))
            return ACCESS_TRAP_EL2;
        break;
    }
    return verdict;
}

static enum fgt_register register_named(unsigned name)
{
    for (size_t i = 0; i < COUNT_OF(registers); i++) {
        if (registers[i].name == name)
            return registers[i].kept_in;
    }
    return FGT_REGISTERS;
}

static bool is_trap_register(unsigned name)
{
    return register_named(name) != FGT_REGISTERS;
}

/* QEMU needs the bits that trap its own registers. */
static enum verdict check_access(struct arm_cpu *cpu, const struct access *access)
{
    bool is_second = register_named(access->name) >= FGT_HDFGRTR2;

    if (cpu->el < 2 || !(is_second ? fgt_has_second_set(cpu) : has_first_set(cpu)))
        return ACCESS_NATIVE;
    return is_second || access->is_read ? ACCESS_ALLOWED : ACCESS_SHARED;
}

static uint64_t read_register(struct arm_cpu *cpu, unsigned name)
{
    enum fgt_register which = register_named(name);

    return which == FGT_OTHERS ? 0 : cpu->pmuv3.fine_grained_traps[which];
}

static void write_register(struct arm_cpu *cpu, const struct access *access)
{
    cpu->pmuv3.fine_grained_traps[register_named(access->name)] = access->value;
}

static bool starts_nothing(const struct arm_cpu *cpu, const struct access *access)
{
    (void)cpu, (void)access;
    return true;
}

const struct register_group fgt_registers = {
    .owns = is_trap_register,
    .check = check_access,
    .read = read_register,
    .write = write_register,
    .is_inert = starts_nothing,
};
