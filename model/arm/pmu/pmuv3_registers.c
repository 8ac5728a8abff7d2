#include "model/arm/pmu/pmuv3_registers.h"

#include "model/arm/pmu/barriers.h"
#include "model/arm/pmu/el2.h"
#include "model/arm/pmu/events.h"
#include "model/arm/pmu/firmware.h"
#include "model/arm/pmu/order_defects.h"
#include "model/arm/pmu/pmuv3.h"
#include "model/arm/pmu/threshold.h"

#define PMINTENSET_EL1 SYSREG(3, 0, 9, 14, 1)
#define PMINTENCLR_EL1 SYSREG(3, 0, 9, 14, 2)
#define PMUACR_EL1 SYSREG(3, 0, 9, 14, 4)
#define PMMIR_EL1 SYSREG(3, 0, 9, 14, 6)
#define PMICNTR_EL0 SYSREG(3, 3, 9, 4, 0)
#define PMICFILTR_EL0 SYSREG(3, 3, 9, 6, 0)
#define PMCR_EL0 SYSREG(3, 3, 9, 12, 0)
#define PMCNTENSET_EL0 SYSREG(3, 3, 9, 12, 1)
#define PMCNTENCLR_EL0 SYSREG(3, 3, 9, 12, 2)
#define PMOVSCLR_EL0 SYSREG(3, 3, 9, 12, 3)
#define PMSWINC_EL0 SYSREG(3, 3, 9, 12, 4)
#define PMSELR_EL0 SYSREG(3, 3, 9, 12, 5)
#define PMCEID0_EL0 SYSREG(3, 3, 9, 12, 6)
#define PMCEID1_EL0 SYSREG(3, 3, 9, 12, 7)
#define PMCCNTR_EL0 SYSREG(3, 3, 9, 13, 0)
#define PMXEVTYPER_EL0 SYSREG(3, 3, 9, 13, 1)
#define PMXEVCNTR_EL0 SYSREG(3, 3, 9, 13, 2)
#define PMZR_EL0 SYSREG(3, 3, 9, 13, 4)
#define PMUSERENR_EL0 SYSREG(3, 3, 9, 14, 0)
#define PMOVSSET_EL0 SYSREG(3, 3, 9, 14, 3)
#define PMEVCNTR0_EL0 SYSREG(3, 3, 14, 8, 0)
#define PMEVTYPER0_EL0 SYSREG(3, 3, 14, 12, 0)
#define PMCCFILTR_EL0 SYSREG(3, 3, 14, 15, 7)

#define PMUSERENR_EN BIT64(0)
#define PMUSERENR_SW BIT64(1)
#define PMUSERENR_CR BIT64(2)
#define PMUSERENR_ER BIT64(3)
#define PMUSERENR_UEN BIT64(4)
#define PMUSERENR_IR BIT64(5)
#define PMUSERENR_TID BIT64(6)

#define PMCR_N_SHIFT 11
#define PMCR_IMP_ARM (UINT64_C(0x41) << 24)
#define PMSELR_SEL BITS64(4, 0)

MODEL_DEFECT_WITH(pmuacr_ignored, "arm-pmuacr-ignored", "arm-brbe", "version=v3p9",
                  "With PMUv3p9, EL0 reaches every counter whatever PMUACR_EL1 holds");
MODEL_DEFECT_WITH(pmzr_zeroes_all, "arm-pmzr-zeroes-all", "arm-brbe", "version=v3p9",
                  "With PMUv3p9, any write to PMZR_EL0 zeroes every counter");
MODEL_DEFECT(p_clears_ccnt, "kvmarm-p-clears-ccnt", PMUV3_PROFILES,
             "PMCR_EL0.P zeroes the cycle counter too");
MODEL_DEFECT(p_ignored, "arm-pmcr-p-ignored", PMUV3_PROFILES,
             "PMCR_EL0.P does not zero the event counters");
MODEL_DEFECT(c_ignored, "arm-pmcr-c-ignored", PMUV3_PROFILES,
             "PMCR_EL0.C does not zero the cycle counter");
MODEL_DEFECT(pmcr_keeps_all, "arm-pmcr-reserved-writable", PMUV3_PROFILES,
             "The reserved and write-only bits of PMCR_EL0 read back as written");
MODEL_DEFECT(absent_bits, "arm-absent-counter-bits", PMUV3_PROFILES,
             "PMINTENSET_EL1 and PMOVSSET_EL0 keep the bits of counters that do not exist");
MODEL_DEFECT(absent_answers, "arm-absent-counter-no-fault", "arm-brbe",
             "Counters that do not exist read 0 and ignore writes, although FEAT_FGT is present");
MODEL_DEFECT(flag_stuck, "arm-overflow-flag-stuck", PMUV3_PROFILES,
             "PMOVSCLR_EL0 does not clear the flag of counter 1");
MODEL_DEFECT(clears_all_flags, "arm-overflow-clears-all", PMUV3_PROFILES,
             "Clearing one overflow flag clears them all");
MODEL_DEFECT(wont_stop, "arm-counter-wont-stop", PMUV3_PROFILES,
             "PMCNTENCLR_EL0 does not stop counter 2");
MODEL_DEFECT(enable_replaces, "arm-cntenset-replaces", PMUV3_PROFILES,
             "Zeros written to PMCNTENSET_EL0 stop their counters");
MODEL_DEFECT(running_write, "arm-write-running-ignored", PMUV3_PROFILES,
             "A write to a running counter is lost");
MODEL_DEFECT(retype_zeroes, "arm-reprogram-zeroes", PMUV3_PROFILES,
             "A write to PMEVTYPER<n>_EL0 zeroes the counter");
MODEL_DEFECT(selector_aliases, "arm-pmselr-aliases", PMUV3_PROFILES,
             "PMXEVCNTR_EL0 and PMXEVTYPER_EL0 reach counter 0 when PMSELR_EL0 selects 4");
MODEL_DEFECT(user_always, "arm-user-access-open", PMUV3_PROFILES,
             "EL0 reaches the PMU whatever PMUSERENR_EL0 holds");
MODEL_DEFECT(user_undefined, "kvmarm-user-access-undefined", PMUV3_PROFILES,
             "An access that PMUSERENR_EL0 forbids is UNDEFINED instead of trapped");
MODEL_DEFECT(user_read_writes, "arm-user-read-enable-writes", PMUV3_PROFILES,
             "PMUSERENR_EL0.ER and CR let EL0 write the counters too");

enum part {
    PART_CONTROL,
    PART_VALUE,
    PART_FILTER
};

struct target {
    enum part part;
    unsigned counter;
    bool is_event_counter;
};

static bool is_pmuv3p9_register(unsigned name)
{
    return name == PMUACR_EL1 || name == PMICNTR_EL0 || name == PMICFILTR_EL0;
}

static bool is_pmuv3_register(unsigned name)
{
    return (name >= PMCR_EL0 && name <= PMXEVCNTR_EL0) ||
           (name >= PMEVCNTR0_EL0 && name <= PMCCFILTR_EL0) || is_pmuv3p9_register(name) ||
           name == PMINTENSET_EL1 || name == PMINTENCLR_EL1 || name == PMMIR_EL1 ||
           name == PMZR_EL0 || name == PMUSERENR_EL0 || name == PMOVSSET_EL0;
}

static struct target target_of(const struct arm_cpu *cpu, unsigned name)
{
    unsigned selected = (unsigned)cpu->pmuv3.pmselr;

    if (selector_aliases.active && selected == 4)
        selected = 0;
    switch (name) {
    case PMCCNTR_EL0:
        return (struct target){PART_VALUE, CYCLE_COUNTER, false};
    case PMICNTR_EL0:
        return (struct target){PART_VALUE, INSTRUCTION_COUNTER, false};
    case PMICFILTR_EL0:
        return (struct target){PART_FILTER, INSTRUCTION_COUNTER, false};
    case PMXEVCNTR_EL0:
        return (struct target){PART_VALUE, selected, true};
    case PMXEVTYPER_EL0:
        return (struct target){PART_FILTER, selected, selected != CYCLE_COUNTER};
    default:
        if (name >= PMEVTYPER0_EL0)
            return (struct target){PART_FILTER, name - PMEVTYPER0_EL0, name != PMCCFILTR_EL0};
        if (name >= PMEVCNTR0_EL0)
            return (struct target){PART_VALUE, name - PMEVCNTR0_EL0, true};
        return (struct target){PART_CONTROL, 0, false};
    }
}

static bool is_absent(const struct arm_cpu *cpu, struct target target)
{
    return target.is_event_counter && target.counter >= cpu->type->counters;
}

static bool exists(const struct arm_cpu *cpu, const struct access *access)
{
    enum pmu_version version = cpu->type->version;
    unsigned name = access->name;

    if (version == PMU_NONE || (cpu->el == 0 && SYSREG_OP1(name) == 0))
        return false;
    switch (name) {
    case PMCEID0_EL0:
    case PMCEID1_EL0:
        return access->is_read;
    case PMSWINC_EL0:
        return !access->is_read;
    case PMMIR_EL1:
        return access->is_read && version >= PMU_V3P4;
    case PMZR_EL0:
        return !access->is_read && version >= PMU_V3P9;
    case PMUSERENR_EL0:
        return access->is_read || cpu->el > 0;
    default:
        return version >= PMU_V3P9 || !is_pmuv3p9_register(name);
    }
}

static bool user_may_access(const struct arm_cpu *cpu, const struct access *access,
                            struct target target)
{
    uint64_t enables = cpu->pmuv3.pmuserenr;
    uint64_t sufficient = PMUSERENR_EN | PMUSERENR_UEN;

    if (user_always.active || access->name == PMUSERENR_EL0)
        return true;
    if (target.counter == INSTRUCTION_COUNTER)
        return enables & PMUSERENR_UEN;
    if (access->name == PMCR_EL0 && (enables & PMUSERENR_UEN))
        return false;
    if ((access->name == PMCEID0_EL0 || access->name == PMCEID1_EL0) && (enables & PMUSERENR_TID))
        return false;
    if (access->name == PMSWINC_EL0)
        sufficient |= PMUSERENR_SW;
    if (access->name == PMSELR_EL0)
        sufficient |= PMUSERENR_ER;
    if (target.part == PART_VALUE && (access->is_read || user_read_writes.active))
        sufficient |= target.is_event_counter ? PMUSERENR_ER : PMUSERENR_CR;
    return enables & sufficient;
}

static enum verdict check_access(struct arm_cpu *cpu, const struct access *access)
{
    struct target target = target_of(cpu, access->name);

    if (!exists(cpu, access) || (is_absent(cpu, target) && !absent_answers.active))
        return ACCESS_UNDEFINED;
    if (cpu->el == 0 && !user_may_access(cpu, access, target))
        return user_undefined.active ? ACCESS_UNDEFINED : ACCESS_TRAP_EL1;
    if (el2_traps(cpu, access->name == PMCR_EL0,
                  target.is_event_counter ? BIT64(target.counter) : 0))
        return ACCESS_TRAP_EL2;
    return is_pmuv3p9_register(access->name) ? firmware_check_pmuv3p9() : ACCESS_ALLOWED;
}

static bool is_under_pmuacr(const struct arm_cpu *cpu)
{
    return cpu->el == 0 && (cpu->pmuv3.pmuserenr & PMUSERENR_UEN);
}

static uint64_t readable_counters(const struct arm_cpu *cpu)
{
    uint64_t counters = pmuv3_implemented(cpu) & ~el2_hidden_counters(cpu);

    if (!firmware_exposes_instruction_counter())
        counters &= ~BIT64(INSTRUCTION_COUNTER);
    if (is_under_pmuacr(cpu) && !pmuacr_ignored.active)
        return counters & cpu->pmuv3.pmuacr;
    return cpu->el == 0 ? counters & ~BIT64(INSTRUCTION_COUNTER) : counters;
}

static uint64_t writable_counters(const struct arm_cpu *cpu)
{
    uint64_t read_only = is_under_pmuacr(cpu) ? cpu->pmuv3.pmuserenr : 0;

    return readable_counters(cpu) & ~(read_only & PMUSERENR_ER ? EVENT_COUNTERS : 0) &
           ~(read_only & PMUSERENR_CR ? BIT64(CYCLE_COUNTER) : 0) &
           ~(read_only & PMUSERENR_IR ? BIT64(INSTRUCTION_COUNTER) : 0);
}

static uint64_t phantom_counters(const struct arm_cpu *cpu)
{
    return absent_bits.active ? EVENT_COUNTERS & ~pmuv3_implemented(cpu) : 0;
}

static uint64_t read_pmcr(const struct arm_cpu *cpu)
{
    uint64_t count = cpu->type->counters - (unsigned)__builtin_popcountll(el2_hidden_counters(cpu));

    return cpu->pmuv3.pmcr | count << PMCR_N_SHIFT |
           (cpu->type->version < PMU_V3P7 ? PMCR_IMP_ARM : 0);
}

static uint64_t read_register(struct arm_cpu *cpu, unsigned name)
{
    const struct pmuv3_state *pmu = &cpu->pmuv3;
    struct target target = target_of(cpu, name);
    uint64_t readable = readable_counters(cpu);

    if (target.part != PART_CONTROL) {
        if (is_absent(cpu, target) || !(readable & BIT64(target.counter)))
            return 0;
        return target.part == PART_VALUE ? barrier_read_counter(cpu, target.counter)
                                         : pmu->filter[target.counter];
    }
    readable |= phantom_counters(cpu);
    switch (name) {
    case PMCR_EL0:
        return read_pmcr(cpu);
    case PMCNTENSET_EL0:
    case PMCNTENCLR_EL0:
        return pmu->pmcnten & readable;
    case PMINTENSET_EL1:
    case PMINTENCLR_EL1:
        return pmu->pminten & readable;
    case PMOVSSET_EL0:
    case PMOVSCLR_EL0:
        return pmu->pmovs & readable & ~barrier_hidden_flags(cpu);
    case PMCEID0_EL0:
    case PMCEID1_EL0:
        return events_pmceid(cpu, name - PMCEID0_EL0);
    case PMSELR_EL0:
        return pmu->pmselr;
    case PMUSERENR_EL0:
        return pmu->pmuserenr;
    case PMUACR_EL1:
        return pmu->pmuacr & readable;
    default: /* PMMIR_EL1: no slots and no bus */
        return threshold_pmmir(cpu);
    }
}

static void zero_counters(struct arm_cpu *cpu, uint64_t counters)
{
    for_each_bit(counter, counters)
        cpu->counters[counter].value = cpu->counters[counter].unsynchronised = 0;
}

static void write_pmcr(struct arm_cpu *cpu, uint64_t value)
{
    uint64_t zeroed = 0;

    if ((value & PMCR_P) && !p_ignored.active)
        zeroed |= EVENT_COUNTERS | (p_clears_ccnt.active ? BIT64(CYCLE_COUNTER) : 0);
    if ((value & PMCR_C) && !c_ignored.active)
        zeroed |= BIT64(CYCLE_COUNTER);
    zero_counters(cpu, zeroed & writable_counters(cpu));
    cpu->pmuv3.pmcr = value & pmuv3_pmcr_bits(cpu);
    if (pmcr_keeps_all.active)
        cpu->pmuv3.pmcr |= value & (PMCR_P | PMCR_C | BIT64(8) | BIT64(10));
}

static void write_counter(struct arm_cpu *cpu, struct target target, uint64_t value)
{
    struct counter *counter = &cpu->counters[target.counter];

    if (is_absent(cpu, target) || !(writable_counters(cpu) & BIT64(target.counter)))
        return;
    if (target.part == PART_FILTER) {
        pmuv3_set_filter(cpu, target.counter, value);
        if (retype_zeroes.active && target.is_event_counter)
            counter->value = 0;
    } else if (!(running_write.active && (cpu->running & BIT64(target.counter)))) {
        counter->value = value & counter->width_mask;
        counter->unsynchronised = 0;
    }
}

static void write_pmswinc(struct arm_cpu *cpu, uint64_t value)
{
    if (is_under_pmuacr(cpu) && !(cpu->pmuv3.pmuserenr & PMUSERENR_SW))
        value &= cpu->pmuv3.pmuacr;
    pmuv3_software_increment(cpu, value & ~el2_hidden_counters(cpu));
}

static void write_counter_set(struct arm_cpu *cpu, unsigned name, uint64_t value)
{
    struct pmuv3_state *pmu = &cpu->pmuv3;
    uint64_t writable = writable_counters(cpu);
    uint64_t bits = value & (writable | phantom_counters(cpu));

    switch (name) {
    case PMCNTENSET_EL0:
        pmu->pmcnten =
            (pmu->pmcnten & ~(enable_replaces.active ? writable : 0)) | (bits & writable);
        break;
    case PMCNTENCLR_EL0:
        pmu->pmcnten &= ~bits | (wont_stop.active ? BIT64(2) : 0);
        break;
    case PMINTENSET_EL1:
        pmu->pminten |= bits;
        break;
    case PMINTENCLR_EL1:
        pmu->pminten &= ~bits;
        break;
    case PMOVSSET_EL0:
        pmu->pmovs |= bits;
        break;
    case PMOVSCLR_EL0:
        pmu->pmovs &= ~(clears_all_flags.active && bits ? writable : bits) |
                      (flag_stuck.active ? BIT64(1) : 0);
        break;
    case PMUACR_EL1:
        pmu->pmuacr = (pmu->pmuacr & ~writable) | (bits & writable);
        break;
    default: /* PMZR_EL0 */
        zero_counters(cpu, pmzr_zeroes_all.active ? writable : bits & writable);
    }
}

static void write_register(struct arm_cpu *cpu, const struct access *access)
{
    struct target target = target_of(cpu, access->name);
    uint64_t value = access->value;

    barrier_note_write(cpu);
    if (target.part != PART_CONTROL)
        write_counter(cpu, target, value);
    else if (access->name == PMCR_EL0)
        write_pmcr(cpu, value);
    else if (access->name == PMSWINC_EL0)
        write_pmswinc(cpu, value);
    else if (access->name == PMSELR_EL0)
        cpu->pmuv3.pmselr = value & PMSELR_SEL;
    else if (access->name == PMUSERENR_EL0)
        cpu->pmuv3.pmuserenr = value & low_bits(cpu->type->version >= PMU_V3P9 ? 7 : 4);
    else
        write_counter_set(cpu, access->name, value);
}

static void write_with_defects(struct arm_cpu *cpu, const struct access *access)
{
    order_defects_write(cpu, access, write_register);
}

const struct register_group pmuv3_registers = {
    .owns = is_pmuv3_register,
    .check = check_access,
    .read = read_register,
    .write = write_with_defects,
};
