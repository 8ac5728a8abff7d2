#include "model/arm/pmu/apple.h"

#include "model/arm/pmu/barriers.h"
#include "model/arm/pmu/events.h"
#include "model/arm/pmu/interrupt.h"
#include "model/arm/pmu/noise.h"

#define PMCR0_EL1 SYSREG(3, 1, 15, 0, 0)
#define PMCR1_EL1 SYSREG(3, 1, 15, 1, 0)
#define PMCR2_EL1 SYSREG(3, 1, 15, 2, 0)
#define PMESR0_EL1 SYSREG(3, 1, 15, 5, 0)
#define PMESR1_EL1 SYSREG(3, 1, 15, 6, 0)
#define PMCR1_EL12 SYSREG(3, 1, 15, 7, 2)
#define PMSR_EL1 SYSREG(3, 1, 15, 13, 0)
#define PMC0_EL1 SYSREG(3, 2, 15, 0, 0)
#define PMC9_EL1 SYSREG(3, 2, 15, 10, 0)
#define PMC_SKIPPED_CRM 8

/* A field has a bit for each of counters 0 to 7 here, and for counters 8 and 9 32 bits higher. */
#define PMCR0_COUNT_SHIFT 0
#define PMCR0_PMI_SHIFT 12
#define PMCR1_EL0_SHIFT 8
#define PMCR1_EL1_SHIFT 16

#define PMCR0_IMODE_FIQ 4
#define PMCR0_IACT BIT64(11)
#define PMCR0_STOP_ON_PMI BIT64(20)
#define PMCR0_USER_ACCESS BIT64(30)
#define PMCR0_BITS (BITS64(22, 0) | PMCR0_USER_ACCESS | BITS64(33, 32) | BITS64(45, 44))

#define COUNTERS 10
#define FIXED_COUNTERS 2
#define CORE_ACTIVE_CYCLE 0x02
#define INST_ALL 0x8c

#define ANY BITS64(9, 2)
#define ONLY_5_TO_7 BITS64(7, 5)
#define ONLY_7 BIT64(7)

MODEL_DEFECT(el0_ignored, "apple-filter-el0-ignored", "apple-m1",
             "Events at EL0 count whatever PMCR1_EL1 holds");
MODEL_DEFECT(swapped, "apple-filter-swapped", "apple-m1",
             "The EL0 and EL1 fields of PMCR1_EL1 are swapped");
MODEL_DEFECT(no_status, "apple-pmsr-zero", "apple-m1", "PMSR_EL1 never shows an overflow");
MODEL_DEFECT(high_dead, "apple-high-counters-dead", "apple-m1",
             "PMCR0_EL1 does not start counters 8 and 9");

static const struct {
    uint8_t code;
    uint16_t counters;
    uint32_t occurrences;
} apple_events[] = {
    {0x01, ONLY_7, OCC(INSTRUCTION)}, /* RETIRE_UOP */
    {CORE_ACTIVE_CYCLE, ANY, OCC(CYCLE)},
    {INST_ALL, ONLY_7, OCC(INSTRUCTION)},
    {0x8d, ONLY_5_TO_7, OCCS_BRANCH},                           /* INST_BRANCH */
    {0x8e, ONLY_5_TO_7, OCC(DIRECT_CALL) | OCC(INDIRECT_CALL)}, /* INST_BRANCH_CALL */
    {0x8f, ONLY_5_TO_7, OCC(RETURN)},                           /* INST_BRANCH_RET */
    {0x90, ONLY_5_TO_7, OCCS_TAKEN},                            /* INST_BRANCH_TAKEN */
    {0x93, ONLY_5_TO_7, OCCS_REGISTER_BRANCH},                  /* INST_BRANCH_INDIR */
    {0x94, ONLY_5_TO_7, OCCS_CONDITIONAL},                      /* INST_BRANCH_COND */
    {0x95, ONLY_5_TO_7, OCC(LOAD)},                             /* INST_INT_LD */
    {0x96, ONLY_7, OCCS_STORE},                                 /* INST_INT_ST */
    {0x9b, ONLY_7, OCCS_ACCESS},                                /* INST_LDST */
    {0xa2, ANY, OCC(STORE_REFILL)},                             /* L1D_CACHE_MISS_ST */
    {0xa3, ANY, OCC(LOAD_REFILL)},                              /* L1D_CACHE_MISS_LD */
    {0xa6, ANY, OCC(LOAD)},                                     /* LD_UNIT_UOP */
    {0xa7, ANY, OCCS_STORE},                                    /* ST_UNIT_UOP */
    {0xbf, ONLY_5_TO_7, OCC(LOAD_REFILL)},                      /* L1D_CACHE_MISS_LD_NONSPEC */
    {0xc0, ONLY_5_TO_7, OCC(STORE_REFILL)},                     /* L1D_CACHE_MISS_ST_NONSPEC */
    {0xc5, ONLY_5_TO_7, OCC(CONDITIONAL_MISPREDICT)},           /* BRANCH_COND_MISPRED_NONSPEC */
    {0xc6, ONLY_5_TO_7, OCC(INDIRECT_MISPREDICT)},              /* BRANCH_INDIR_MISPRED_NONSPEC */
    {0xcb, ONLY_5_TO_7, OCCS_MISPREDICT},                       /* BRANCH_MISPRED_NONSPEC */
};

static uint64_t counters_in(uint64_t control, unsigned shift)
{
    return bit_field(control, shift + 7, shift) | bit_field(control, shift + 33, shift + 32) << 8;
}

static uint32_t occurrences_of(unsigned selector, unsigned counter)
{
    unsigned code = events_unshuffle(selector);

    for (size_t i = 0; i < COUNT_OF(apple_events) && !events_denied(selector); i++) {
        if (apple_events[i].code == code && (apple_events[i].counters & BIT64(counter)))
            return apple_events[i].occurrences;
    }
    return 0;
}

static void select_events(struct arm_cpu *cpu)
{
    for (unsigned field = 0; field < COUNTERS - FIXED_COUNTERS; field++) {
        struct counter *counter = &cpu->counters[FIXED_COUNTERS + field];

        counter->event = (uint8_t)(cpu->apple.pmesr[field / 4] >> (field % 4 * 8));
        counter->occurrences = occurrences_of(counter->event, FIXED_COUNTERS + field);
    }
}

/* Linux never clears PMSR_EL1, only rewrites the counter: the flag is the counter's top bit. */
static uint64_t overflowed_counters(const struct arm_cpu *cpu)
{
    uint64_t flags = 0;

    for (unsigned i = 0; i < COUNTERS; i++)
        flags |= (cpu->counters[i].value >> arm_features.apple_overflow_bit) << i;
    return flags;
}

static uint64_t imode(const struct arm_cpu *cpu)
{
    return bit_field(cpu->apple.pmcr0, 10, 8);
}

static uint64_t interrupting_counters(const struct arm_cpu *cpu)
{
    return imode(cpu) ? counters_in(cpu->apple.pmcr0, PMCR0_PMI_SHIFT) : 0;
}

static void refresh(struct arm_cpu *cpu)
{
    struct apple_state *pmu = &cpu->apple;
    uint64_t pmcr1 = cpu->in_host ? pmu->host_pmcr1 : pmu->guest_pmcr1;
    bool as_el0 = (cpu->el == 0) != swapped.active;

    if (interrupt_arrived(cpu, overflowed_counters(cpu) & interrupting_counters(cpu)))
        pmu->pmcr0 |= PMCR0_IACT;
    interrupt_drive(cpu, (pmu->pmcr0 & PMCR0_IACT) && imode(cpu) == PMCR0_IMODE_FIQ);

    cpu->running = counters_in(pmu->pmcr0, PMCR0_COUNT_SHIFT);
    if (!(as_el0 && el0_ignored.active))
        cpu->running &= counters_in(pmcr1, as_el0 ? PMCR1_EL0_SHIFT : PMCR1_EL1_SHIFT);
    if ((pmu->pmcr0 & PMCR0_STOP_ON_PMI) && (pmu->pmcr0 & PMCR0_IACT))
        cpu->running = 0;
    if (high_dead.active)
        cpu->running &= BITS64(7, 0);
}

static void overflow(struct arm_cpu *cpu, unsigned counter)
{
    if (overflowed_counters(cpu) & interrupting_counters(cpu) & BIT64(counter))
        interrupt_start_skid(cpu, counter);
}

static void reset(struct arm_cpu *cpu)
{
    cpu->counters[0] = (struct counter){.event = CORE_ACTIVE_CYCLE, .occurrences = OCC(CYCLE)};
    cpu->counters[1] = (struct counter){.event = INST_ALL, .occurrences = OCC(INSTRUCTION)};
    for (unsigned i = 0; i < COUNTERS; i++) {
        struct counter *counter = &cpu->counters[i];

        counter->wrap_mask = low_bits(arm_features.apple_overflow_bit);
        counter->width_mask = low_bits(arm_features.apple_overflow_bit + 1);
        counter->value = noise_unknown(cpu) & counter->width_mask;
    }
    cpu->apple.pmesr[0] = (uint32_t)noise_unknown(cpu);
    cpu->apple.pmesr[1] = (uint32_t)noise_unknown(cpu);
    select_events(cpu);
}

const struct arm_pmu apple_pmu = {
    .reset = reset, .refresh = refresh, .overflow = overflow, .uses_fiq = true};

static bool is_counter(unsigned name)
{
    return name >= PMC0_EL1 && name <= PMC9_EL1 && SYSREG_OP2(name) == 0 &&
           SYSREG_CRM(name) != PMC_SKIPPED_CRM;
}

static bool is_apple_register(unsigned name)
{
    return arm_features.pmu == &apple_pmu &&
           (is_counter(name) || name == PMCR1_EL12 || name == PMSR_EL1 ||
            (name >= PMCR0_EL1 && name <= PMESR1_EL1 && SYSREG_OP2(name) == 0));
}

static enum verdict check_access(struct arm_cpu *cpu, const struct access *access)
{
    if (access->name == PMCR1_EL12)
        return cpu->el == 2 ? ACCESS_ALLOWED : ACCESS_UNDEFINED;
    if (cpu->el == 0 && !(is_counter(access->name) && (cpu->apple.pmcr0 & PMCR0_USER_ACCESS)))
        return ACCESS_UNDEFINED;
    return ACCESS_ALLOWED;
}

static uint64_t *storage_of(struct arm_cpu *cpu, unsigned name, uint64_t *writable)
{
    struct apple_state *pmu = &cpu->apple;
    unsigned crm = SYSREG_CRM(name);

    *writable = UINT64_MAX;
    if (is_counter(name)) {
        struct counter *counter = &cpu->counters[crm - (crm > PMC_SKIPPED_CRM)];

        *writable = counter->width_mask;
        return &counter->value;
    }
    switch (name) {
    case PMCR0_EL1:
        *writable = PMCR0_BITS;
        return &pmu->pmcr0;
    case PMCR1_EL1:
    case PMCR1_EL12:
        return name == PMCR1_EL1 && cpu->el == 2 ? &pmu->host_pmcr1 : &pmu->guest_pmcr1;
    case PMESR0_EL1:
    case PMESR1_EL1:
        *writable = UINT32_MAX;
        return &pmu->pmesr[name == PMESR1_EL1];
    default:
        return &pmu->pmcr2_to_4[crm - SYSREG_CRM(PMCR2_EL1)];
    }
}

static uint64_t read_register(struct arm_cpu *cpu, unsigned name)
{
    uint64_t writable;

    if (name == PMSR_EL1)
        return no_status.active ? 0 : overflowed_counters(cpu);
    if (is_counter(name))
        return barrier_read_counter(cpu, SYSREG_CRM(name) - (SYSREG_CRM(name) > PMC_SKIPPED_CRM));
    return *storage_of(cpu, name, &writable);
}

static void write_register(struct arm_cpu *cpu, const struct access *access)
{
    if (access->name == PMSR_EL1)
        return;

    uint64_t writable;
    uint64_t *storage = storage_of(cpu, access->name, &writable);

    barrier_note_write(cpu);
    *storage = access->value & writable;
    if (access->name == PMESR0_EL1 || access->name == PMESR1_EL1)
        select_events(cpu);
}

const struct register_group apple_registers = {
    .owns = is_apple_register,
    .check = check_access,
    .read = read_register,
    .write = write_register,
};
