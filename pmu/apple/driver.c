/*
 * The PMU of Apple's M1 and M2. Apple does not document it: every register, and the meaning of
 * every event, is inferred from Linux's driver.
 *
 * A counter's top bit is its overflow flag. Like Linux, this presents the bits below it as the
 * counter, which then wraps as any other does.
 */
#include "arch/aarch64/apple.h"
#include "arch/fault.h"
#include "pmu/pmu.h"

#define FIRST_GENERAL 2
#define GENERAL_COUNTERS (low_bits(APPLE_COUNTERS) & ~low_bits(FIRST_GENERAL))
#define COUNTERS_5_TO_7 UINT64_C(0xe0)
#define SELECTORS_PER_PMESR 4
#define MIN_PERIOD 128

enum {
    CORE_ACTIVE_CYCLE = 0x02,
    INST_ALL = 0x8c,
    INST_BRANCH = 0x8d,
    BRANCH_MISPRED_NONSPEC = 0xcb,
};

enum {
    SAVED_PMCR0,
    SAVED_PMCR1,
    SAVED_PMCR1_EL12,
    SAVED_PMESR0,
    SAVED_PMESR1,
    SAVED_COUNTERS,
};

/* A counter's `control`: its event in the low byte, and this. */
#define CONTROL_INTERRUPT BIT(8)

static bool apple_probe(struct pmu *pmu)
{
    const struct apple_core *core = apple_core();

    if (!core)
        return false;
    /* A hypervisor passes the core's identity on, but not these registers. */
    access_faulted(NULL);
    (void)sysreg_read(PMCR0_EL1);
    if (access_faulted(NULL))
        return false;
    pmu->features =
        PMU_ADVERTISED | PMU_OVERFLOW_FLAGS | PMU_GLOBAL_CONTROL | PMU_FULL_WIDTH_WRITES;
    pmu->min_period = MIN_PERIOD;
    format(pmu->name, sizeof(pmu->name), "%s", core->pmu_name);
    format(pmu->description, sizeof(pmu->description),
           "Apple PMU, overflow into bit %u; event meanings are inferred", core->overflow_bit);
    for (uint32_t index = 0; index < APPLE_COUNTERS; index++) {
        enum counter_kind kind = index == APPLE_CYCLE_COUNTER         ? COUNTER_CYCLE
                                 : index == APPLE_INSTRUCTION_COUNTER ? COUNTER_FIXED
                                                                      : COUNTER_GENERAL;

        pmu_add_counter(pmu, index, kind, core->overflow_bit, phrase("PMC%u_EL1", index).text)
            ->reader = (uintptr_t)readers_apple[index];
    }
    pmu_add_event(pmu, EVENT_CYCLES, CORE_ACTIVE_CYCLE,
                  BIT(APPLE_CYCLE_COUNTER) | GENERAL_COUNTERS);
    pmu_add_event(pmu, EVENT_INSTRUCTIONS, INST_ALL, BIT(APPLE_INSTRUCTION_COUNTER) | BIT(7));
    pmu_add_event(pmu, EVENT_BRANCHES, INST_BRANCH, COUNTERS_5_TO_7);
    pmu_add_event(pmu, EVENT_BRANCH_MISSES, BRANCH_MISPRED_NONSPEC, COUNTERS_5_TO_7);
    return true;
}

static void apple_save(struct pmu *pmu)
{
    struct pmu_saved_register *saved = pmu->saved;

    saved[SAVED_PMCR0].value = sysreg_read(PMCR0_EL1);
    saved[SAVED_PMCR1].value = sysreg_read(PMCR1_EL1);
    saved[SAVED_PMCR1_EL12].value = cpu_level() == LEVEL_HYP ? sysreg_read(PMCR1_EL12) : 0;
    saved[SAVED_PMESR0].value = sysreg_read(PMESR0_EL1);
    saved[SAVED_PMESR1].value = sysreg_read(PMESR1_EL1);
    for_each_bit(counter, pmu->present)
        saved[SAVED_COUNTERS + counter].value = apple_count_read(counter);
}

/* PMCR0_EL1 comes last, because it starts the counters. */
static void load(const struct pmu *pmu, const struct pmu_saved_register *saved)
{
    sysreg_write(PMCR0_EL1, 0);
    for_each_bit(counter, pmu->present)
        apple_count_write(counter, saved[SAVED_COUNTERS + counter].value);
    sysreg_write(PMESR0_EL1, saved[SAVED_PMESR0].value);
    sysreg_write(PMESR1_EL1, saved[SAVED_PMESR1].value);
    sysreg_write(PMCR1_EL1, saved[SAVED_PMCR1].value);
    if (cpu_level() == LEVEL_HYP)
        sysreg_write(PMCR1_EL12, saved[SAVED_PMCR1_EL12].value);
    sysreg_write(PMCR0_EL1, saved[SAVED_PMCR0].value);
}

static void apple_restore(struct pmu *pmu)
{
    load(pmu, pmu->saved);
}

static void apple_reset(struct pmu *pmu)
{
    static const struct pmu_saved_register idle[SAVED_COUNTERS + APPLE_COUNTERS] = {
        [SAVED_PMCR0] = {.value = PMCR0_ALLOW_CNT_EN_EL0}};

    load(pmu, idle);
    for_each_bit(counter, pmu->present)
        pmu->counters[counter].control = 0;
}

static uint64_t pmcr0_when_stopped(const struct pmu *pmu)
{
    uint64_t interrupting = 0;

    for_each_bit(counter, pmu->present)
        interrupting |= pmu->counters[counter].control & CONTROL_INTERRUPT ? BIT(counter) : 0;
    return PMCR0_ALLOW_CNT_EN_EL0 | PMCR0_PMI_ENABLE(interrupting) |
           (interrupting ? PMCR0_IMODE_FIQ : 0);
}

static uint64_t filter_bits(uint32_t counter, bool user, bool privileged)
{
    return (user ? PMCR1_COUNT_A64_EL0(BIT(counter)) : 0) |
           (privileged ? PMCR1_COUNT_A64_EL1(BIT(counter)) : 0);
}

/* There is no bit for EL2: there the "EL1" bit means EL2, and the guests have their own copy. */
static void set_filter(uint32_t counter, uint32_t levels)
{
    uint64_t both = filter_bits(counter, true, true);
    bool user = levels & level_bit(LEVEL_USER);

    sysreg_update(PMCR1_EL1, both, filter_bits(counter, user, levels & level_bit(cpu_level())));
    if (cpu_level() == LEVEL_HYP)
        sysreg_update(PMCR1_EL12, both,
                      filter_bits(counter, user, levels & level_bit(LEVEL_KERNEL)));
}

static void select_event(uint32_t counter, uint64_t event)
{
    uint32_t shift = (counter - FIRST_GENERAL) % SELECTORS_PER_PMESR * 8;

    if (counter < FIRST_GENERAL + SELECTORS_PER_PMESR)
        sysreg_update(PMESR0_EL1, UINT64_C(0xff) << shift, event << shift);
    else
        sysreg_update(PMESR1_EL1, UINT64_C(0xff) << shift, event << shift);
}

static void apple_program(struct pmu *pmu, uint32_t counter, const struct pmu_setup *setup)
{
    uint64_t event = field(setup->event->config, 7, 0);

    pmu->counters[counter].control = event | (setup->interrupt ? CONTROL_INTERRUPT : 0);
    set_filter(counter, setup->levels);
    if (counter >= FIRST_GENERAL)
        select_event(counter, event);
    sysreg_update(PMCR0_EL1, PMCR0_IMODE | PMCR0_PMI_ENABLE(pmu->present), pmcr0_when_stopped(pmu));
}

static void apple_gate(const struct pmu *pmu, uint64_t counters, struct gate *gate)
{
    uint64_t stopped = pmcr0_when_stopped(pmu);

    *gate = (struct gate){GATE_APPLE_PMCR0, stopped | PMCR0_CNT_ENABLE(counters), stopped};
}

static uint64_t apple_read(const struct pmu *pmu, uint32_t counter)
{
    return apple_count_read(counter) & pmu->counters[counter].mask;
}

static void apple_write(struct pmu *pmu, uint32_t counter, uint64_t value)
{
    apple_count_write(counter, value & pmu->counters[counter].mask);
}

static uint64_t apple_overflowed(const struct pmu *pmu)
{
    __asm__ volatile("isb");
    return sysreg_read(PMSR_EL1) & pmu->present;
}

/* As in Linux: interrupts off, the counters rewritten, and interrupts on again without IACT. */
static void apple_acknowledge(struct pmu *pmu, uint64_t counters)
{
    uint64_t control = sysreg_read(PMCR0_EL1) & ~PMCR0_IACT;

    sysreg_write(PMCR0_EL1, control & ~PMCR0_IMODE);
    for_each_bit(counter, counters & pmu->present) {
        uint64_t value = apple_count_read(counter);

        if (value >> pmu->counters[counter].width)
            apple_write(pmu, counter, value);
    }
    sysreg_write(PMCR0_EL1, control);
}

static const char *apple_freeze_on_overflow(struct pmu *pmu)
{
    (void)pmu;
    return "Linux does not use PMCR0_EL1's stop-on-PMI bit, so nothing says what it promises";
}

static struct phrase apple_describe_control(const struct pmu *pmu, uint32_t counter)
{
    struct phrase text = phrase("PMCR1_EL1=0x%lx", sysreg_read(PMCR1_EL1));
    bool second = counter >= FIRST_GENERAL + SELECTORS_PER_PMESR;

    (void)pmu;
    if (cpu_level() == LEVEL_HYP)
        format_append(text.text, sizeof(text.text), ", PMCR1_EL12=0x%lx", sysreg_read(PMCR1_EL12));
    if (counter >= FIRST_GENERAL)
        format_append(text.text, sizeof(text.text), ", PMESR%u_EL1=0x%lx", second,
                      second ? sysreg_read(PMESR1_EL1) : sysreg_read(PMESR0_EL1));
    return text;
}

static struct phrase apple_describe_status(const struct pmu *pmu)
{
    (void)pmu;
    return phrase("PMSR_EL1=0x%lx, PMCR0_EL1=0x%lx", sysreg_read(PMSR_EL1), sysreg_read(PMCR0_EL1));
}

static const struct pmu_driver apple_driver = {
    .name = "apple",
    .family = FAMILY_APPLE,
    .probe = apple_probe,
    .save = apple_save,
    .restore = apple_restore,
    .reset = apple_reset,
    .program = apple_program,
    .gate = apple_gate,
    .read = apple_read,
    .write = apple_write,
    .overflowed = apple_overflowed,
    .acknowledge = apple_acknowledge,
    .freeze_on_overflow = apple_freeze_on_overflow,
    .describe_control = apple_describe_control,
    .describe_status = apple_describe_status,
};

PMU_DRIVER(apple_driver);
