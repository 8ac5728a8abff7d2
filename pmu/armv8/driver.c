#include "pmu/armv8/armv8.h"

#define MDCR_EL2_PMU_CONTROLS                                                                      \
    (MDCR_EL2_HPMN | MDCR_EL2_TPMCR | MDCR_EL2_TPM | MDCR_EL2_HPME | MDCR_EL2_HPMD |               \
     MDCR_EL2_HCCD | MDCR_EL2_HLP | MDCR_EL2_HPMFZO)

/* EL0 reaches it only through PMUACR_EL1, which EL3 traps together with it. */
static bool has_instruction_counter(const struct pmu *pmu)
{
    return pmu->present & BIT(ARMV8_INSTRUCTION_COUNTER);
}

static void armv8_save(struct pmu *pmu)
{
    struct pmu_saved_register *saved = pmu->saved;

    saved[SAVED_PMCR].value = sysreg_read(PMCR_EL0);
    saved[SAVED_PMCNTEN].value = sysreg_read(PMCNTENSET_EL0);
    saved[SAVED_PMINTEN].value = sysreg_read(PMINTENSET_EL1);
    saved[SAVED_PMOVS].value = sysreg_read(PMOVSSET_EL0);
    saved[SAVED_PMUSERENR].value = sysreg_read(PMUSERENR_EL0);
    saved[SAVED_PMSELR].value = sysreg_read(PMSELR_EL0);
    saved[SAVED_MDCR_EL2].value = cpu_level() == LEVEL_HYP ? sysreg_read(MDCR_EL2) : 0;
    saved[SAVED_PMUACR].value = has_instruction_counter(pmu) ? sysreg_read(PMUACR_EL1) : 0;
    for_each_bit(counter, pmu->present) {
        saved[SAVED_COUNTERS + 2 * counter].value = armv8_type_read(counter);
        saved[SAVED_COUNTERS + 2 * counter + 1].value = armv8_count_read(counter);
    }
}

static void armv8_restore(struct pmu *pmu)
{
    const struct pmu_saved_register *saved = pmu->saved;

    pmu_reset(pmu);
    for_each_bit(counter, pmu->present) {
        armv8_type_write(counter, saved[SAVED_COUNTERS + 2 * counter].value);
        armv8_count_write(counter, saved[SAVED_COUNTERS + 2 * counter + 1].value);
    }
    if (cpu_level() == LEVEL_HYP)
        sysreg_write(MDCR_EL2, saved[SAVED_MDCR_EL2].value);
    if (has_instruction_counter(pmu))
        sysreg_write(PMUACR_EL1, saved[SAVED_PMUACR].value);
    sysreg_write(PMSELR_EL0, saved[SAVED_PMSELR].value);
    sysreg_write(PMUSERENR_EL0, saved[SAVED_PMUSERENR].value);
    sysreg_write(PMCR_EL0, saved[SAVED_PMCR].value & ~(PMCR_P | PMCR_C));
    sysreg_write(PMOVSSET_EL0, saved[SAVED_PMOVS].value);
    sysreg_write(PMINTENSET_EL1, saved[SAVED_PMINTEN].value);
    sysreg_write(PMCNTENSET_EL0, saved[SAVED_PMCNTEN].value);
}

static void armv8_reset(struct pmu *pmu)
{
    /* PMICNTR_EL0's bits can hold junk before it is tried, and writing them never traps. */
    uint64_t counters =
        pmu->present | (pmu->firmware_may_trap ? BIT(ARMV8_INSTRUCTION_COUNTER) : 0);

    /* Every counter belongs to EL1's range, nothing traps, and EL2 may be counted. */
    if (cpu_level() == LEVEL_HYP)
        sysreg_update(MDCR_EL2, MDCR_EL2_PMU_CONTROLS, PMCR_N(sysreg_read(PMCR_EL0)));
    sysreg_write(PMCNTENCLR_EL0, counters);
    sysreg_write(PMINTENCLR_EL1, counters);
    sysreg_write(PMCR_EL0, PMCR_E | PMCR_LC | (pmu->version >= PMUV3P5 ? PMCR_LP : 0));
    /* Before the counts too, so that no reset depends on the flags that it finds. */
    sysreg_write(PMOVSCLR_EL0, counters);
    for_each_bit(counter, pmu->present) {
        pmu->counters[counter].control = 0;
        armv8_type_write(counter, 0);
        armv8_count_write(counter, 0);
    }
    sysreg_write(PMOVSCLR_EL0, counters);
    sysreg_write(PMSELR_EL0, 0);
    sysreg_write(PMUSERENR_EL0, PMUSERENR_CR | PMUSERENR_ER);
    if (has_instruction_counter(pmu)) {
        sysreg_write(PMUACR_EL1, pmu->present);
        sysreg_update(PMUSERENR_EL0, 0, PMUSERENR_UEN | PMUSERENR_IR);
    }
}

static void armv8_program(struct pmu *pmu, uint32_t counter, const struct pmu_setup *setup)
{
    uint32_t host = level_bit(LEVEL_HYP);
    uint32_t sides[] = {[SIDE_BOTH] = ALL_LEVELS, [SIDE_HOST] = host, [SIDE_GUEST] = ~host};
    uint32_t levels = setup->levels & cpu_levels() & sides[setup->side];
    struct pmu_counter *target = &pmu->counters[counter];

    target->control = (target->kind == COUNTER_GENERAL ? setup->event->config : 0) |
                      (levels & level_bit(LEVEL_USER) ? 0 : PMEVTYPER_U) |
                      (levels & level_bit(LEVEL_KERNEL) ? 0 : PMEVTYPER_P) |
                      (levels & level_bit(LEVEL_HYP) ? PMEVTYPER_NSH : 0);
    armv8_type_write(counter, target->control);
    if (setup->interrupt)
        sysreg_write(PMINTENSET_EL1, BIT(counter));
    else
        sysreg_write(PMINTENCLR_EL1, BIT(counter));
}

static void armv8_gate(const struct pmu *pmu, uint64_t counters, struct gate *gate)
{
    (void)pmu;
    *gate = (struct gate){GATE_PMCNTEN, counters, counters};
}

static uint64_t armv8_read(const struct pmu *pmu, uint32_t counter)
{
    (void)pmu;
    return armv8_count_read(counter);
}

static void armv8_write(struct pmu *pmu, uint32_t counter, uint64_t value)
{
    armv8_count_write(counter, value & pmu->counters[counter].mask);
}

static uint64_t armv8_overflowed(const struct pmu *pmu)
{
    __asm__ volatile("isb");
    return sysreg_read(PMOVSSET_EL0) & pmu->present;
}

static void armv8_acknowledge(struct pmu *pmu, uint64_t counters)
{
    (void)pmu;
    sysreg_write(PMOVSCLR_EL0, counters);
}

static const char *armv8_freeze_on_overflow(struct pmu *pmu)
{
    if (pmu->version < PMUV3P7)
        return "PMCR_EL0.FZO needs PMUv3p7";
    sysreg_update(PMCR_EL0, 0, PMCR_FZO);
    if (!(sysreg_read(PMCR_EL0) & PMCR_FZO))
        return "PMCR_EL0.FZO ignored the write";
    pmu->freezing = true;
    return NULL;
}

static struct phrase armv8_describe_control(const struct pmu *pmu, uint32_t counter)
{
    uint64_t value = armv8_type_read(counter);

    if (pmu->counters[counter].kind == COUNTER_GENERAL)
        return phrase("PMEVTYPER%u_EL0=0x%lx", counter, value);
    return phrase("%s=0x%lx", counter == ARMV8_CYCLE_COUNTER ? "PMCCFILTR_EL0" : "PMICFILTR_EL0",
                  value);
}

static struct phrase armv8_describe_status(const struct pmu *pmu)
{
    (void)pmu;
    return phrase("PMOVSSET_EL0=0x%lx, PMINTENSET_EL1=0x%lx", sysreg_read(PMOVSSET_EL0),
                  sysreg_read(PMINTENSET_EL1));
}

/* PMCEID covers only the first 64 common events, and the first 64 from 0x4000. */
static const char *armv8_event_denied_by(const struct pmu *pmu, uint32_t counter)
{
    uint32_t config = field(pmu->counters[counter].control, 15, 0);

    if ((config & ~UINT32_C(0x4000)) >= 64 || armv8_has_event(config))
        return NULL;
    return config & 32 ? "PMCEID1_EL0" : "PMCEID0_EL0";
}

const struct pmu_driver armv8_driver = {
    .name = "armv8",
    .family = FAMILY_ARM,
    .probe = armv8_enumerate,
    .save = armv8_save,
    .restore = armv8_restore,
    .reset = armv8_reset,
    .find_interrupt = armv8_adopt_wired_interrupt,
    .program = armv8_program,
    .gate = armv8_gate,
    .read = armv8_read,
    .write = armv8_write,
    .overflowed = armv8_overflowed,
    .acknowledge = armv8_acknowledge,
    .freeze_on_overflow = armv8_freeze_on_overflow,
    .event_denied_by = armv8_event_denied_by,
    .open_trapped = armv8_open_trapped,
    .describe_control = armv8_describe_control,
    .describe_status = armv8_describe_status,
};

PMU_DRIVER(armv8_driver);
