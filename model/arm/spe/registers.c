/* SPE's registers, and who may reach them. */
#include <stddef.h>

#include "model/arm/spe/spe.h"
#include "model/core/config.h"

#define PMSCR_EL1 SYSREG(3, 0, 9, 9, 0)
#define PMSCR_EL2 SYSREG(3, 4, 9, 9, 0)
#define PMSCR_EL12 SYSREG(3, 5, 9, 9, 0)
#define PMSIDR_EL1 SYSREG(3, 0, 9, 9, 7)
#define PMBLIMITR_EL1 SYSREG(3, 0, 9, 10, 0)
#define PMBIDR_EL1 SYSREG(3, 0, 9, 10, 7)

/* Every filter, whole instructions, an interval from 256, and counters of 12 bits. */
#define PMSIDR_VALUE (BITS64(3, 0) | BIT64(6) | SPE_MAX_SIZE_LOG2 << 12 | 2 << 16)
#define PMBIDR_P BIT64(4)
#define MDCR_EL2_E2PB_UNTRAPPED BIT64(12)
#define MDCR_EL2_TPMS BIT64(14)
#define FILTERED_EVENTS (BIT64(1) | BIT64(3) | BITS64(7, 5) | BIT64(11))

MODEL_DEFECT(untrapped, "spe-tpms-ignored", "arm-brbe", "MDCR_EL2.TPMS traps nothing");

#define REGISTER(name, member, valid)                                                              \
    {                                                                                              \
        name, offsetof(struct spe_state, member), valid                                            \
    }

static const struct spe_register {
    unsigned name;
    size_t offset;
    uint64_t valid;
} registers[] = {
    REGISTER(PMSCR_EL1, pmscr_el1, BITS64(1, 0) | BITS64(7, 3)),
    REGISTER(PMSCR_EL2, pmscr_el2, BITS64(1, 0) | BITS64(7, 3)),
    REGISTER(SYSREG(3, 0, 9, 9, 1), pmsnevfr, FILTERED_EVENTS),
    REGISTER(SYSREG(3, 0, 9, 9, 2), pmsicr, BITS64(31, 0)),
    REGISTER(SYSREG(3, 0, 9, 9, 3), pmsirr, BITS64(31, 8) | BIT64(0)),
    REGISTER(SYSREG(3, 0, 9, 9, 4), pmsfcr, BITS64(3, 0) | BITS64(18, 16)),
    REGISTER(SYSREG(3, 0, 9, 9, 5), pmsevfr, FILTERED_EVENTS),
    REGISTER(SYSREG(3, 0, 9, 9, 6), pmslatfr, BITS64(11, 0)),
    REGISTER(PMBLIMITR_EL1, pmblimitr, PMBLIMITR_LIMIT | BITS64(2, 0)),
    REGISTER(SYSREG(3, 0, 9, 10, 1), pmbptr, UINT64_MAX),
    REGISTER(SYSREG(3, 0, 9, 10, 3), pmbsr, BITS64(31, 26) | BITS64(19, 0)),
};

static const struct spe_register *find(unsigned name)
{
    for (size_t i = 0; i < COUNT_OF(registers); i++) {
        if (registers[i].name == name)
            return &registers[i];
    }
    return NULL;
}

static uint64_t *storage(struct arm_cpu *cpu, const struct spe_register *which)
{
    return (uint64_t *)((char *)&cpu->spe + which->offset);
}

static const struct spe_register *reached_by(const struct arm_cpu *cpu, unsigned name)
{
    if (name == PMSCR_EL1 && cpu_redirects_el1_names(cpu))
        return find(PMSCR_EL2);
    return find(name == PMSCR_EL12 ? PMSCR_EL1 : name);
}

void spe_reset(struct arm_cpu *cpu)
{
    cpu->spe = (struct spe_state){.counted_to = cpu->retired,
                                  .random = random_stream(model_config.seed, cpu->index, "spe")};
    for (size_t i = 0; slowness.switches[SWITCH_JUNK] && i < COUNT_OF(registers); i++)
        *storage(cpu, &registers[i]) = random_next(&cpu->spe.random) & registers[i].valid;
    cpu->spe.pmblimitr &= ~PMBLIMITR_E;
    /* The GIC is not there yet to be told. */
    cpu->spe.pmbsr &= ~PMBSR_S;
}

static bool is_spe_register(unsigned name)
{
    return find(name) || name == PMSCR_EL12 || name == PMSIDR_EL1 || name == PMBIDR_EL1;
}

static enum verdict check_access(struct arm_cpu *cpu, const struct access *access)
{
    unsigned name = access->name;
    uint64_t mdcr = cpu->pmuv3.mdcr_el2;

    if (!arm_features.spe || cpu->el < (SYSREG_OP1(name) ? 2U : 1U) ||
        (name == PMSCR_EL12 && !cpu_redirects_el1_names(cpu)) ||
        (!access->is_read && (name == PMSIDR_EL1 || name == PMBIDR_EL1)))
        return ACCESS_UNDEFINED;
    if (name == PMBIDR_EL1)
        return ACCESS_ALLOWED;
    if (cpu->el == 1 && cpu->has_el2 &&
        (name >= PMBLIMITR_EL1 ? !(mdcr & MDCR_EL2_E2PB_UNTRAPPED)
                               : (mdcr & MDCR_EL2_TPMS) && !untrapped.active))
        return ACCESS_TRAP_EL2;
    return arm_features.el3 == EL3_LOCKED ? ACCESS_NEVER_RETURNS : ACCESS_ALLOWED;
}

static uint64_t read_register(struct arm_cpu *cpu, unsigned name)
{
    if (name == PMSIDR_EL1)
        return PMSIDR_VALUE;
    if (name == PMBIDR_EL1)
        return SPE_ALIGN_LOG2 | (cpu->el == 1 && spe_is_owned_by_el2(cpu) ? PMBIDR_P : 0);
    return *storage(cpu, reached_by(cpu, name));
}

static void write_register(struct arm_cpu *cpu, const struct access *access)
{
    const struct spe_register *which = reached_by(cpu, access->name);

    *storage(cpu, which) = access->value & which->valid;
}

static bool starts_nothing(const struct arm_cpu *cpu, const struct access *access)
{
    (void)cpu;
    return access->name != PMBLIMITR_EL1 || !(access->value & PMBLIMITR_E);
}

const struct register_group spe_registers = {
    .owns = is_spe_register,
    .check = check_access,
    .read = read_register,
    .write = write_register,
    .is_inert = starts_nothing,
};
